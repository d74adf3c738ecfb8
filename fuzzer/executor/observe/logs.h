/* logs.h: take what a run has logged out of shared memory. The target can write there by accident,
 * so nothing in it is trusted. */
#pragma once
#include "executor/observe/planner.h"

/* Blocks that one input of a batch has reached. */
struct hits {
	size_t input; /* its place in the batch */
	size_t start; /* in the log's blocks */
	size_t count;
};

/* All zeros is empty. An input may have more than one item. */
struct hit_log {
	struct hits *items;
	size_t count;
	size_t capacity;
	uint32_t *blocks;
	size_t block_count;
	size_t block_capacity;
};

/* Adds a run's hits. If `retire`, only those that this retires for the server's watch. */
void hit_log_add(struct hit_log *log, struct planner *planner, const struct shim_shared *shared,
                 const struct shim_run *run, size_t input, bool retire);
void hit_log_clear(struct hit_log *log);
void hit_log_finish(struct hit_log *log);

/* All zeros is empty. */
struct trace_log {
	struct trace traces[SHIM_MAX_TRACED_RUNS]; /* apart from how they ended */
	struct comparison *comparisons;
	struct operand_text *texts;
	size_t comparison_count;
	size_t text_count;
};

/* Fills in the trace of that input. Call it at most once for each between clears. */
void trace_log_add(struct trace_log *log, const struct planner *planner,
                   const struct shim_shared *shared, const struct shim_run *run, size_t input);
void trace_log_clear(struct trace_log *log);
void trace_log_finish(struct trace_log *log);
