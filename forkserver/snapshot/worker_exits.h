/* worker_exits.h: leave a run from any depth of the shim, without returning. */
#pragma once

/* Where the two functions below lead. */
struct worker_exits {
	__attribute__((noreturn)) void (*exit_run)(int status);
	__attribute__((noreturn)) void (*defer_run)(void);
};

/* A worker calls this before its first run. */
void worker_exits_set(struct worker_exits given);

/* These end the run in progress and start the next. Before the snapshot, where only the calls of
 * threads lead here, the first ends the process and the second refuses. */
_Noreturn void worker_exit_run(int status);
_Noreturn void worker_defer_run(void);
