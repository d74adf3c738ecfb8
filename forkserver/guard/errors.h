/* errors.h: notice faults in the arena, and report heap errors. */
#pragma once
#include <stdbool.h>

#include "forkserver/guard.h"

#define EXPORTED __attribute__((visibility("default")))

/* Takes SIGSEGV. The target's own handler, now or later, gets the faults outside the arena. */
void errors_watch_faults(void);

/* Prints the error, leaves it where a tracer finds it, and aborts. */
_Noreturn void errors_report(enum guard_error error, const void *address,
                             const struct guard_block *block, bool is_late);
