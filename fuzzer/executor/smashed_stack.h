/* smashed_stack.h: recognise a fault that comes of a return address having been written over.
 *
 * Where such a run ends depends on the bytes that were written, so that place must not name it. */
#pragma once
#include "executor/backtrace.h"

/* The trace is of the stopped thread, which faulted on `address` in frame `first`. If the stack is
 * smashed and the function whose frame was written over is known, appends that to place. Only on
 * x86-64. */
bool stack_is_smashed(pid_t thread, const struct backtrace *trace, size_t first, uint64_t address,
                      struct buffer *place);
