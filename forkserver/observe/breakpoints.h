/* breakpoints.h: a breakpoint on each block that is not retired. It is lifted when it is hit, so a
 * block costs one signal and then runs at full speed. */
#pragma once
#include "forkserver/observe/modules.h"

/* For modules_scan. */
enum shim_trouble breakpoints_prepare(struct module *module);

/* Lifts those that have been retired since the last call. */
void breakpoints_catch_up(void);

/* Sets or lifts breakpoints on the given blocks. */
void breakpoints_change(const uint32_t *blocks, size_t count, bool set);

/* Whether a block starts in the range, be its breakpoint set or not. */
bool breakpoints_lie_within(uintptr_t start, size_t size);

/* If a block starts at the address, lifts its breakpoint and adds it to the run's log. False
 * too if the log is full, so that the run ends and no hit is lost. */
bool breakpoints_hit(uintptr_t address, struct shim_run *run);
