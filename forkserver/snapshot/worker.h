/* worker.h: the loop of persistent mode.
 *
 * A worker never lets the target change the kernel's state in a way that it cannot take back.
 * Each system call is answered from memory, passed on because it changes nothing, or recorded to
 * be undone. On any other, and on any signal, the run is dropped and deferred to a real process. */
#pragma once
#include "forkserver/snapshot/gate.h"

/* Answers a system call of the target's that came by gate_emulate, and may change where it returns
 * to. */
long worker_emulate_patched(const struct call *call, uintptr_t *return_address);

/* These end the run in progress and start the next. Before the snapshot, where only the calls of
 * threads lead here, the first ends the process and the second refuses. */
_Noreturn void worker_exit_run(int status);
_Noreturn void worker_defer_run(void);
