/* comparisons.h: divert comparisons through the plan's trampolines, and log their operands. Runs
 * of such a process steer the search, and never give a verdict. */
#pragma once
#include "forkserver/observe/modules.h"

/* For modules_scan. */
enum shim_trouble comparisons_prepare(struct module *module);

/* Applies the patches that have been added since the last call. */
void comparisons_catch_up(void);

void comparisons_start_run(struct shim_run *starting);

/* Where a patch that is a breakpoint at this address leads, or 0. */
uintptr_t comparisons_trampoline_for(uintptr_t address);

/* What a trampoline has pushed, and log.S after it. */
struct pushed_operands {
	uint64_t length; /* rdx */
	uint64_t return_address;
	uint64_t site;
	uint64_t right;
	uint64_t left;
};

/* How many more of this run comparisons_entry passes over. */
extern uint32_t comparisons_to_skip;

/* Trampolines call the first, which saves the registers and calls the second. */
void comparisons_entry(void);
void comparisons_log(const struct pushed_operands *pushed);
