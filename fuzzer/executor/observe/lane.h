/* lane.h: a persistent server and a fork server that only observe. They follow the ladder's, but
 * never fall back to a fresh process, where there would be nothing to see. */
#pragma once
#include "executor/ladder.h"

struct lane {
	struct server persistent;
	struct server fork;
	bool is_whole; /* its runs are never cut */
	struct output_store outputs;
};

/* Call lane_finish whether or not this succeeds. */
bool lane_init(struct lane *lane, struct ladder *ladder, enum shim_watch watch,
               struct server_listener listener, struct error *err);

/* Accepts all zeros. */
void lane_finish(struct lane *lane);

/* An input that gets no answer ends in RUN_SKIPPED. The outputs are valid until the next call.
 * False as for executor_run. */
bool lane_run(struct lane *lane, const struct ladder *ladder, const struct bytes *inputs,
              size_t count, struct observation *observations, struct error *err);

/* Runs the empty input from before `main`, only for the listener to hear of. */
bool lane_run_start_up(struct lane *lane, const struct ladder *ladder, struct error *err);
