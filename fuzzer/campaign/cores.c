#include "campaign/cores.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* Kernel threads are bound to every core, and have no memory of their own. */
static bool is_user_process(pid_t pid)
{
	char path[64];
	snprintf(path, sizeof path, "/proc/%d/statm", pid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	char first_digit;
	bool has_memory = read(fd, &first_digit, 1) == 1 && first_digit != '0';
	close(fd);
	return has_memory;
}

/* The cores that some process has to itself, as afl-fuzz and taskset arrange. */
static void find_taken_cores(cpu_set_t *taken)
{
	CPU_ZERO(taken);
	DIR *processes = opendir("/proc");
	if (!processes)
		return;
	for (const struct dirent *entry; (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		cpu_set_t cores;
		if (pid > 0 && sched_getaffinity(pid, sizeof cores, &cores) == 0 &&
		    CPU_COUNT(&cores) == 1 && is_user_process(pid))
			CPU_OR(taken, taken, &cores);
	}
	closedir(processes);
}

/* Instances that start together would all see the same core as free. A lock on the core's folder
 * in sysfs decides between them, leaves no file behind, and ends with its holder. */
static int lock_core(size_t core)
{
	char path[64];
	snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%zu", core);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

void core_claim_init(struct core_claim *claim)
{
	*claim = (struct core_claim){ 0 };
	if (sched_getaffinity(0, sizeof claim->cores, &claim->cores) < 0 ||
	    CPU_COUNT(&claim->cores) < 2)
		return;
	cpu_set_t taken;
	find_taken_cores(&taken);
	/* From the top, since the first core tends to serve the most interrupts. */
	for (size_t core = CPU_SETSIZE; core-- > 0;) {
		if (!CPU_ISSET(core, &claim->cores) || CPU_ISSET(core, &taken))
			continue;
		claim->lock_fd = lock_core(core);
		if (claim->lock_fd >= 0) {
			claim->held = true;
			CPU_ZERO(&claim->cores);
			CPU_SET(core, &claim->cores);
			return;
		}
	}
}

void core_claim_enter(const struct core_claim *claim)
{
	/* Failing to bind costs speed only. */
	if (CPU_COUNT(&claim->cores) > 0)
		sched_setaffinity(0, sizeof claim->cores, &claim->cores);
}

void core_claim_finish(struct core_claim *claim)
{
	if (claim->held)
		close(claim->lock_fd);
	*claim = (struct core_claim){ 0 };
}
