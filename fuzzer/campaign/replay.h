/* replay.h: run given inputs on an observed target, and mark the blocks that they reach. The judge
 * makes no runs of its own here, so nothing else counts. */
#pragma once
#include "campaign/oracle.h"

/* Counts of inputs. */
struct replay_counts {
	uint64_t valid;
	uint64_t adding; /* valid, and the first such to reach a block beyond the empty input's */
	uint64_t crashing;
	uint64_t hanging;
	uint64_t skipped; /* they cannot be passed to the target */
};

/* Runs one whole input, and again if it is valid. The oracle needs an adapter and an active
 * watcher, which may have given up by the end. False as for executor_run. */
bool replay_input(struct oracle *oracle, struct bytes whole, struct replay_counts *counts,
                  struct error *err);
