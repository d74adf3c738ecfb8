/* batch.h: run inputs inside an adapter's prefix and suffix, each with some text of its own added.
 */
#pragma once
#include "adapters/rules/adapter.h"
#include "base/observation.h"

/* Set adapter and runner, and leave the rest zero. */
struct batch {
	const struct adapter *adapter;
	struct runner runner;
	size_t count;
	/* After batch_run: the bytes that were run, and the responses. */
	struct bytes runs[RUN_MAX_BATCH];
	struct observation observations[RUN_MAX_BATCH];
	struct buffer text; /* holds the runs that are more than their input */
};

void batch_clear(struct batch *batch);

/* Whether it is time to run, for the count or for the size. */
bool batch_is_full(const struct batch *batch);

/* Borrows input until batch_clear. Needs count < RUN_MAX_BATCH. */
void batch_add(struct batch *batch, struct bytes input, struct bytes addition);

/* As struct runner's run. Call it once for each batch_clear. */
bool batch_run(struct batch *batch, enum run_mode mode);

void batch_finish(struct batch *batch);
