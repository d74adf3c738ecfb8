/* costs.h: tell the search which runs are slow, where a few kinds of input take nearly all the
 * time.
 *
 * On any other target no run is surcharged, so that the clock has no say in what is tried. */
#pragma once
#include "base/observation.h"

enum {
	COSTS_ORDERS = 33 /* by the bit length of a run's time */
};

/* All zeros has seen no run. */
struct costs {
	uint64_t runs[COSTS_ORDERS];
	bool has_seen_cut;
	unsigned quick_order; /* 0 until the times are known to be far apart */
	uint64_t slow_run_us; /* likewise; about the least that most slow runs take */
};

/* Learns from the runs, and if it `charges`, sets the surcharge of each. Returns their sum. */
uint64_t costs_weigh(struct costs *costs, struct observation *observations, size_t count,
                     bool charges);
