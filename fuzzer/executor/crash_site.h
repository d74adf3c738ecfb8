/* crash_site.h: find where a traced target crashed. */
#pragma once
#include <sys/types.h>

#include "executor/executor.h"

/* All zeros before the first signal. */
struct crash_watch {
	struct crash_site site;
	int fault_signal; /* of the last fault that the processor raised */
	bool overflowed;  /* that fault was the stack running out */
};

/* Takes a thread that has stopped under ptrace, notes its place if a signal that may be fatal
 * stopped it, and lets it go on. */
void crash_watch_stop(struct crash_watch *watch, pid_t process, pid_t thread, int wait_status);
