/* crash_watch.h: follow every process and thread of a target under ptrace, and notice its crashes.
 *
 * A crash is a fatal fault or abort in any process, or an exit from within the handler of one. A
 * thread that returns from its handler, or jumps out of it, has carried on. */
#pragma once
#include "base/crash_site.h"
#include "executor/backtrace.h"

enum tracing {
	TRACE_NOTHING,
	TRACE_CRASHES, /* but spend no time on where they are */
	TRACE_SITES,
};

/* Shared with the controller, which clears the first three before each run. It is complete before
 * the thread that it tells of goes on. */
struct crash_notes {
	int signal; /* of the run's first crash; 0 if there has been none */
	bool has_site;
	bool carried_on; /* after a fault */
	bool is_traced;  /* the kernel has allowed it */
	struct crash_site site;
};

enum {
	MAX_CAUGHT_SIGNALS = 8
};

/* For one start of the target. Set the first four, and leave the rest zero. */
struct crash_watch {
	struct crash_notes *notes;
	enum tracing tracing;
	bool is_guarded;
	pid_t first_process; /* 0 if that is a fork server */
	struct unwinder unwinder;
	bool has_started;
	/* The latest signals that went to a handler, one for each thread. */
	struct caught_signal {
		pid_t thread;
		int signal;
		bool is_fault;
		bool is_overflow;
		bool is_wild;
		uintptr_t address;
	} caught[MAX_CAUGHT_SIGNALS];
	size_t caught_count;
};

/* Takes a thread that has stopped under ptrace, and lets it go on. */
void crash_watch_stop(struct crash_watch *watch, pid_t thread, int wait_status);

void crash_watch_finish(struct crash_watch *watch);
