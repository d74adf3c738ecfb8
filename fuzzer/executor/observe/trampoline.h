/* trampoline.h: write the patches that log a function's comparisons.
 *
 * A jump needs five bytes, and most comparisons are shorter. So a patch takes a window of
 * instructions around one, which control enters only at its start, and moves them to a trampoline.
 * That costs nanoseconds, where a breakpoint costs microseconds. */
#pragma once
#include "executor/observe/sites.h"

/* All zeros has none. */
struct trampolines {
	struct site *sites; /* by number */
	size_t site_count;
	size_t site_capacity;
	size_t code_used;
	struct listing listing;
};

/* Adds a function's patches to the plan, as far as there is room. index is the module's in the
 * plan. Needs the coverage's lock. */
void trampolines_add(struct trampolines *trampolines, struct plan *plan,
                     const struct code_module *module, uint16_t index,
                     const struct code_function *function);

void trampolines_finish(struct trampolines *trampolines);
