/* ladder.h: the three ways to run a target. What one cannot answer falls to the next below it. */
#pragma once
#include "executor/cutter.h"
#include "executor/fork.h"

/* After so many in a row, a server is given up. */
#define LADDER_MAX_FAILED_STARTS 3

struct ladder {
	struct launch launch;
	struct process_tree plain;
	struct server fork;
	struct server persistent;
	uint32_t timeout_ms;
	uint32_t full_timeout_ms; /* timeout_ms may be shorter, for speed */
	uint32_t start_up_ms; /* what a fresh process takes whatever the input; not held against it
	                       */
	uint64_t deferred_runs;
	int deferred_for; /* as in persistent_run */
	bool has_mentioned_slowness;
	bool is_observed; /* its servers have breakpoints */
	/* Forked runs that only breakpoints can have spoiled: a fresh process has ended well. */
	uint64_t disturbed_runs;
	struct cutter cutter;
	enum {
		LADDER_WHOLE,
		LADDER_WHOLE_ANYWHERE, /* they need no breakpoints, so any worker will do */
		LADDER_MAY_CUT,
	} runs; /* of ladder_run, in persistent mode */
};

/* Holds the outputs of one batch. All zeros is empty. */
struct output_store {
	uint8_t *data;
	size_t used;
};

/* Runs a batch by `kind`, emptying store first. Outputs stay valid until store is next used, or,
 * from EXECUTOR_PERSISTENT, until that next runs. False as for executor_run. */
bool ladder_run(struct ladder *ladder, enum executor_kind kind, const struct bytes *inputs,
                size_t count, enum run_mode mode, struct observation *observations,
                struct output_store *store, struct error *err);

/* One run in a fresh process. Its outputs are added to store. */
bool ladder_spawn(struct ladder *ladder, struct run_request request,
                  struct observation *observation, struct output_store *store, struct error *err);

/* Likewise, in a process that differs as the setting says. */
bool ladder_spawn_with(struct ladder *ladder, struct run_request request,
                       const struct run_setting *setting, struct observation *observation,
                       struct output_store *store, struct error *err);

/* Moves the observation's outputs and site into store, which has room for RUN_MAX_BATCH of them. */
void output_store_keep(struct output_store *store, struct observation *observation);

void output_store_finish(struct output_store *store);
