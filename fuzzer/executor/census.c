#include "executor/census.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/file.h"

enum {
	MAX_PROC_FILE_BYTES = 16 << 10,
	CALL_ARGUMENTS = 6,
};

enum limit {
	LIMIT_NONE,
	LIMIT_ALWAYS,
	LIMIT_POINTER, /* an argument, unless it is NULL */
	LIMIT_MS,      /* an argument, unless it is negative */
};

/* The calls in which a thread waits. Writing is not among them: that is work held up. */
static const struct {
	long number;
	enum limit limit;
	int argument;
	bool takes_descriptors;
} waits[] = {
#ifdef SYS_pause
	{ SYS_pause, LIMIT_NONE, 0, false },
	{ SYS_poll, LIMIT_MS, 2, true },
	{ SYS_select, LIMIT_POINTER, 4, true },
	{ SYS_epoll_wait, LIMIT_MS, 3, true },
#endif
	{ SYS_rt_sigsuspend, LIMIT_NONE, 0, false },
	{ SYS_rt_sigtimedwait, LIMIT_POINTER, 2, false },
	{ SYS_futex, LIMIT_POINTER, 3, false },
	{ SYS_wait4, LIMIT_NONE, 0, false },
	{ SYS_waitid, LIMIT_NONE, 0, false },
	{ SYS_ppoll, LIMIT_POINTER, 2, true },
	{ SYS_pselect6, LIMIT_POINTER, 4, true },
	{ SYS_epoll_pwait, LIMIT_MS, 3, true },
	{ SYS_read, LIMIT_NONE, 0, true },
	{ SYS_readv, LIMIT_NONE, 0, true },
	{ SYS_recvfrom, LIMIT_NONE, 0, true },
	{ SYS_recvmsg, LIMIT_NONE, 0, true },
	{ SYS_accept, LIMIT_NONE, 0, false },
	{ SYS_accept4, LIMIT_NONE, 0, false },
	{ SYS_nanosleep, LIMIT_ALWAYS, 0, false },
	{ SYS_clock_nanosleep, LIMIT_ALWAYS, 0, false },
	{ SYS_restart_syscall, LIMIT_ALWAYS, 0, false },
};

/* The text is as in /proc/PID/syscall: the number, then the arguments. */
static enum activity activity_in_call(const char *text, bool has_network)
{
	char *rest;
	long number = strtol(text, &rest, 10);
	if (rest == text)
		return ACTIVITY_BUSY;
	uint64_t arguments[CALL_ARGUMENTS];
	for (size_t i = 0; i < CALL_ARGUMENTS; i++)
		arguments[i] = strtoull(rest, &rest, 16);
	for (size_t i = 0; i < COUNT_OF(waits); i++) {
		if (waits[i].number != number)
			continue;
		uint64_t limit = arguments[waits[i].argument];
		bool may_end = waits[i].limit == LIMIT_ALWAYS ||
		               (waits[i].limit == LIMIT_POINTER && limit) ||
		               (waits[i].limit == LIMIT_MS && (int)limit >= 0) ||
		               (waits[i].takes_descriptors && has_network);
		return may_end ? ACTIVITY_DOZING : ACTIVITY_BLOCKED;
	}
	return ACTIVITY_BUSY;
}

/* Empty if it cannot be read. */
static const char *read_of(const char *thread, const char *name, struct buffer *text)
{
	char *path = alloc_format("%s/%s", thread, name);
	struct error ignored;
	if (!file_read(path, MAX_PROC_FILE_BYTES, text, &ignored))
		text->size = 0;
	free(path);
	return buffer_string(text);
}

static void count_thread(struct census *census, const char *thread, bool has_network,
                         struct buffer *text)
{
	static const char sleeps_label[] = "\nvoluntary_ctxt_switches:";
	const char *status = read_of(thread, "status", text);
	const char *sleeps = strstr(status, sleeps_label);
	census->sleeps += sleeps ? strtoull(sleeps + strlen(sleeps_label), NULL, 10) : 0;
	if (strstr(status, "\nState:\tZ"))
		return;
	enum activity activity =
		strstr(status, "\nState:\tS")
			? activity_in_call(read_of(thread, "syscall", text), has_network)
			: ACTIVITY_BUSY;
	census->activity = activity > census->activity ? activity : census->activity;
}

static void add_children(struct census *census, const char *thread, struct buffer *text)
{
	char *rest = (char *)read_of(thread, "children", text);
	for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 1;) {
		if (census->count < CENSUS_MAX_PROCESSES)
			census->processes[census->count++] = child;
		else
			census->activity = ACTIVITY_BUSY;
	}
}

static void visit(struct census *census, pid_t process, bool counts, bool has_network)
{
	char *folder = alloc_format("/proc/%d/task", process);
	struct buffer text = { 0 };
	DIR *threads = opendir(folder);
	if (!threads)
		census->activity = ACTIVITY_BUSY;
	for (const struct dirent *entry; threads && (entry = readdir(threads));) {
		if (entry->d_name[0] == '.')
			continue;
		char *thread = alloc_format("%s/%s", folder, entry->d_name);
		if (counts)
			count_thread(census, thread, has_network, &text);
		add_children(census, thread, &text);
		free(thread);
	}
	if (threads)
		closedir(threads);
	buffer_finish(&text);
	free(folder);
}

struct census census_take(pid_t ancestor, bool has_network)
{
	struct census census = { .activity = ACTIVITY_BLOCKED };
	visit(&census, ancestor, false, has_network);
	for (size_t i = 0; i < census.count && census.activity != ACTIVITY_BUSY; i++)
		visit(&census, census.processes[i], true, has_network);
	if (census.count == 0)
		census.activity = ACTIVITY_BUSY;
	return census;
}
