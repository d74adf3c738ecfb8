/* trace_threads.h: take a target that starts threads on to its snapshot. See threads.h.
 *
 * From its first thread on, the target gets no signal but for its own faults. A timer raises
 * SIGSYS, which ends a turn, and also any call that the kernel would keep waiting. What cannot be
 * done in this way refuses the snapshot. */
#pragma once
#include "forkserver/snapshot/gate.h"

/* Call in the handler of SIGSYS, for the call that makes the first thread. mask is the target's. */
void trace_threads_start(ucontext_t *context, uint64_t mask);

/* For the timer's SIGSYS. */
void trace_threads_tick(ucontext_t *context);

/* Makes a call, by `pass` if it is not about threads, and lets the right thread go on. */
void trace_threads_call(const struct call *call, ucontext_t *context,
                        long (*pass)(const struct call *call, ucontext_t *context));

/* For a thread that is at the snapshot's call. False if another goes on first, as it would have by
 * now in a real process. True once the snapshot can be taken. */
bool trace_threads_settle(ucontext_t *context);
