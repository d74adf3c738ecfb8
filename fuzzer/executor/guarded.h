/* guarded.h: run inputs under the guarding allocator, as fast as the ladder runs them without. */
#pragma once
#include "executor/observe/lane.h"

/* A block's layout is fixed when it is allocated, which may be before the snapshot. So each end
 * has servers of its own. */
struct guarded_lanes {
	struct lane at_end;
	struct lane at_start;
	struct output_store outputs;
};

/* Starts no target yet. Call guarded_finish whether or not this succeeds. */
bool guarded_init(struct guarded_lanes *lanes, struct ladder *ladder, struct error *err);

/* Accepts all zeros. */
void guarded_finish(struct guarded_lanes *lanes);

/* As executor_run_guarded. */
bool guarded_run(struct guarded_lanes *lanes, struct ladder *ladder, enum guard_layout layout,
                 const struct bytes *inputs, size_t count, struct observation *observations,
                 struct error *err);
