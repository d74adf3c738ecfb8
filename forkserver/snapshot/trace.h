/* trace.h: the traced target, as it was when it was stopped. */
#pragma once
#include <ucontext.h>

/* Its registers, signal mask and alternate stack, at a system call that has yet to be made. This
 * lies on the target's stack, so a worker copies it before the first run. */
extern const ucontext_t *trace_snapshot;
