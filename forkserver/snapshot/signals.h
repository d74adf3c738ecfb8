/* signals.h: the signal state that the target believes it has. A worker delivers it no signal. */
#pragma once
#include "forkserver/snapshot/gate.h"

struct thread_signals {
	uint64_t mask;
	stack_t stack;
};

/* Those of the thread that is running. */
struct thread_signals *signals_of_thread(void);

/* Call before the worker installs its own handlers. */
void signals_init(const ucontext_t *snapshot, bool has_threads);
void signals_restore(void);

/* Whether a timer of the target's would go off if it ran for long. */
bool signals_timer_is_set(void);

/* The system calls. Each may defer the run. */
long signals_sigaction(const struct call *call);
long signals_sigprocmask(const struct call *call);
long signals_sigaltstack(const struct call *call);
long signals_alarm(const struct call *call);
long signals_timer_delete(const struct call *call);
