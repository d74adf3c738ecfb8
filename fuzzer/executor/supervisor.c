#include "executor/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <seccomp.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"

/* A process can have only one listener. */
static struct {
	sem_t has_listener;
	int listener_fd;
	char *folders[2]; /* without links; NULL if absent */
} supervisor;

/* A filter binds only the thread that loads it, so this leaves no trace. */
static void *try_listening(void *succeeded)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	long fd = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
	                  &(struct sock_fprog){ 1, &allow });
	*(bool *)succeeded = fd >= 0 && close((int)fd) == 0;
	return NULL;
}

bool supervisor_is_available(void)
{
	/* A kernel with openat2 can also let a call that it has handed over go on. */
	if (syscall(SYS_openat2, AT_FDCWD, "", NULL, 0) < 0 && errno != EINVAL)
		return false;
	bool succeeded = false;
	pthread_t thread;
	if (pthread_create(&thread, NULL, try_listening, &succeeded) == 0)
		pthread_join(thread, NULL);
	return succeeded;
}

static int open_in_proc(pid_t pid, const char *name, int flags)
{
	char path[64];
	snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
	return open(path, flags | O_CLOEXEC);
}

/* Reads text up to the first gap in the file. False if there is none. */
static bool read_in_proc(pid_t pid, const char *name, uint64_t offset, char *text, size_t capacity)
{
	int fd = open_in_proc(pid, name, O_RDONLY);
	if (fd < 0)
		return false;
	ssize_t size = pread(fd, text, capacity - 1, (off_t)offset);
	close(fd);
	text[size > 0 ? size : 0] = '\0';
	return size > 0;
}

/* The judges give 0 to let a call go on, or else the error that it is to fail with. */
static int judge_process(pid_t pid)
{
	for (char status[512]; pid > 1;) {
		if (!read_in_proc(pid, "stat", 0, status, sizeof status))
			return ESRCH;
		/* "pid (name) S ppid", where the name may hold anything. */
		const char *name_end = strrchr(status, ')');
		pid = name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
		if (pid == getpid())
			return 0;
	}
	return EPERM;
}

/* A group lies within one session, and the target has its own. So one member speaks for all. */
static int judge_group(pid_t group)
{
	int error = ESRCH;
	DIR *processes = opendir("/proc");
	if (!processes)
		return EPERM;
	for (const struct dirent *entry; error == ESRCH && (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		if (pid > 0 && getpgid(pid) == group)
			error = judge_process(pid);
	}
	closedir(processes);
	return error;
}

static int judge_signal(pid_t receiver, bool takes_groups)
{
	if (receiver > 0)
		return judge_process(receiver);
	if (!takes_groups)
		return EINVAL;
	if (receiver == 0)
		return 0;
	return receiver == -1 || receiver == INT_MIN ? EPERM : judge_group(-receiver);
}

static bool lies_beneath(const char *path, const char *folder)
{
	if (!folder)
		return false;
	size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
	return strncmp(path, folder, length) == 0 && path[length] == '/';
}

static int judge_truncation(pid_t caller, uint64_t address)
{
	char path[PATH_MAX], link[32];
	if (!read_in_proc(caller, "mem", address, path, sizeof path))
		return EFAULT;
	int start_fd = open_in_proc(caller, "cwd", O_PATH);
	/* The links under /proc/self would lead to this process's files, not the caller's. */
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_MAGICLINKS };
	int fd = (int)syscall(SYS_openat2, start_fd, path, &how, sizeof how);
	int error = errno == ELOOP ? EACCES : errno;
	close(start_fd);
	if (fd < 0)
		return error;
	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	ssize_t size = readlink(link, path, sizeof path - 1);
	close(fd);
	path[size > 0 ? size : 0] = '\0';
	for (size_t i = 0; i < COUNT_OF(supervisor.folders); i++)
		if (lies_beneath(path, supervisor.folders[i]))
			return 0;
	return EACCES;
}

static int judge_call(const struct seccomp_notif *request)
{
	const struct seccomp_data *call = &request->data;
	char *name = seccomp_syscall_resolve_num_arch(call->arch, call->nr);
	if (!name)
		return EPERM;
	int error = strstr(name, "truncate")
	                    ? judge_truncation((pid_t)request->pid, call->args[0])
	                    : judge_signal((pid_t)call->args[0], strcmp(name, "kill") == 0);
	free(name);
	return error;
}

static void *serve(void *unused)
{
	while (sem_wait(&supervisor.has_listener) != 0)
		;
	for (;;) {
		struct seccomp_notif request = { 0 };
		if (ioctl(supervisor.listener_fd, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) {
			/* ENOENT is for a caller that was killed while it waited. */
			if (errno == ENOENT || errno == EINTR)
				continue;
			break;
		}
		int error = judge_call(&request);
		struct seccomp_notif_resp response = {
			.id = request.id,
			.error = -error,
			.flags = error ? 0U : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE,
		};
		ioctl(supervisor.listener_fd, SECCOMP_IOCTL_NOTIF_SEND, &response);
	}
	/* Calls then fail, where they would wait for ever. */
	close(supervisor.listener_fd);
	return unused;
}

bool supervisor_start(const char *work_folder, const char *writable_folder)
{
	supervisor.folders[0] = realpath(work_folder, NULL);
	supervisor.folders[1] = writable_folder ? realpath(writable_folder, NULL) : NULL;
	pthread_t thread;
	return sem_init(&supervisor.has_listener, 0, 0) == 0 &&
	       pthread_create(&thread, NULL, serve, NULL) == 0;
}

void supervisor_listen(int listener_fd)
{
	supervisor.listener_fd = listener_fd;
	sem_post(&supervisor.has_listener);
}
