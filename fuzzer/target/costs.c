#include "target/costs.h"

#include "base/bits.h"

enum {
	/* A quick run is one of the quickest so many. */
	QUICK_PART = 8,
	/* A slow one takes 32 times as long, and over a millisecond. */
	ORDERS_APART = 5,
	LEAST_SLOW_ORDER = 11,
	/* A busy machine holds up some runs too, but not so many for so long. */
	LEAST_SLOW_RUNS = 24,
	RUNS_PER_SLOW_RUN = 20,
	SLOW_TIME_PER_OTHER = 8,
	GREATEST_SURCHARGE_BITS = 12,
};

static bool is_slow(unsigned order, unsigned quick_order)
{
	return order >= LEAST_SLOW_ORDER && order >= quick_order + ORDERS_APART;
}

/* Of the run that so many are no slower than. */
static unsigned order_of_rank(const struct costs *costs, uint64_t rank)
{
	unsigned order = 0;
	for (uint64_t quicker = costs->runs[0]; quicker < rank;)
		quicker += costs->runs[++order];
	return order;
}

static void review(struct costs *costs)
{
	uint64_t total = 0, slow_runs = 0, times[2] = { 0 };
	for (unsigned order = 0; order < COSTS_ORDERS; order++)
		total += costs->runs[order];
	unsigned quick = order_of_rank(costs, total / QUICK_PART);
	for (unsigned order = 0; order < COSTS_ORDERS; order++) {
		slow_runs += is_slow(order, quick) ? costs->runs[order] : 0;
		times[is_slow(order, quick)] += costs->runs[order] << order;
	}
	if (slow_runs < LEAST_SLOW_RUNS || slow_runs * RUNS_PER_SLOW_RUN < total ||
	    times[true] < times[false] * SLOW_TIME_PER_OTHER)
		return;
	costs->quick_order = quick;
	costs->slow_run_us = UINT64_C(1) << (order_of_rank(costs, total - slow_runs / 2) - 1);
}

uint64_t costs_weigh(struct costs *costs, struct observation *observations, size_t count,
                     bool charges)
{
	uint64_t surcharges = 0;
	for (struct observation *seen = observations; seen < observations + count; seen++) {
		/* From here on, a run is slow for being whole, whatever its input. */
		if (seen->is_cut && !costs->has_seen_cut)
			*costs = (struct costs){ .has_seen_cut = true };
		if (seen->end != RUN_EXITED || !seen->took_us ||
		    seen->is_cut != costs->has_seen_cut)
			continue;
		unsigned order = bit_length(seen->took_us);
		costs->runs[order]++;
		if (charges && costs->quick_order && is_slow(order, costs->quick_order))
			seen->surcharge =
				1U << size_min(order - costs->quick_order, GREATEST_SURCHARGE_BITS);
		surcharges += seen->surcharge;
	}
	if (!costs->quick_order)
		review(costs);
	return surcharges;
}
