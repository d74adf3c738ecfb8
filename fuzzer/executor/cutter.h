/* cutter.h: run batches with their teardown cut off, and some of their inputs to the real end.
 *
 * Those run in a worker of their own. A teardown writes to most of the target's pages, and the main
 * worker would have to check them all after every run. */
#pragma once
#include "executor/persistent.h"

/* All zeros to begin with. */
struct cutter {
	struct cuts cuts;
	struct server whole;
	const struct shim_trail *trails[RUN_MAX_BATCH]; /* of the last batch */
	uint64_t cut_runs;
	uint64_t unsampled_runs; /* since the last that was run whole */
	uint64_t next_sample_us;
	uint64_t sample_us; /* what a whole run has lately taken */
	uint64_t us_per_run;
};

void cutter_finish(struct cutter *cutter);

/* As persistent_run. The outputs also end with the cutter's next batch. */
enum server_result cutter_run(struct cutter *cutter, struct server *server, struct run_batch *batch,
                              int *deferred_for, struct error *err);

/* Likewise, with no run cut. While runs can be, these go to the worker for whole ones. */
enum server_result cutter_run_whole(struct cutter *cutter, struct server *leader,
                                    const struct run_batch *batch, int *deferred_for,
                                    struct error *err);

/* Call once every run of that batch has its observation. */
void cutter_learn(struct cutter *cutter, const struct run_batch *batch);
