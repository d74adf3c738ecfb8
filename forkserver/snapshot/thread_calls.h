/* thread_calls.h: the system calls that start threads, end them and make them wait. Each may defer
 * the run, and may leave threads_must_switch true. */
#pragma once
#include "forkserver/snapshot/gate.h"

typedef long call_handler(const struct call *call);

/* NULL if the call is none of those. */
call_handler *thread_handler_for(long number);

/* Whether it is a clone that makes a thread. */
bool thread_is_made_by(const struct call *call);
