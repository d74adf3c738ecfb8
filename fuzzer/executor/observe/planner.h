/* planner.h: keep one executor's plan (forkserver/plan.h) in step with what has been reached. */
#pragma once
#include "executor/observe/trampoline.h"

struct planner {
	struct coverage *coverage;
	int fd; /* of the plan's memory */
	struct plan *plan;
	size_t module_count; /* the plan shows none while it is suspended */
	struct planned_module {
		const struct code_module *code; /* NULL if it is not observed */
		bool *is_entered;               /* for each function */
	} modules[PLAN_MAX_MODULES];
	/* Functions that have been entered, and whose comparisons are not yet in the plan. */
	struct entered_function {
		uint16_t module;
		size_t function;
	} * entered;
	size_t entered_count;
	size_t entered_capacity;
	struct trampolines trampolines;
};

/* Call planner_finish whether or not this succeeds. */
bool planner_init(struct planner *planner, struct coverage *coverage, struct error *err);
void planner_finish(struct planner *planner);

/* Adds a file that the target has loaded, unless it is there. True if that adds blocks. `notice` is
 * as coverage_module's err. */
bool planner_add_module(struct planner *planner, const char *path, struct shim_file_id id,
                        struct error *notice);

/* Takes a module's blocks out. Servers must start again to see this, or the next. */
void planner_drop_module(struct planner *planner, size_t index);
void planner_suspend(struct planner *planner, bool suspended);

bool planner_has_blocks(const struct planner *planner);

/* Whether a number from the target's process names a block of the plan. */
bool planner_knows(const struct planner *planner, uint32_t block);

/* Notes that a known block's function has been entered. */
void planner_enter(struct planner *planner, uint32_t block);

/* Also retires it for a watch. False if it was retired already. */
bool planner_retire(struct planner *planner, enum shim_watch watch, uint32_t block);

/* Adds the comparisons of each function that has been entered. */
void planner_add_comparisons(struct planner *planner);
