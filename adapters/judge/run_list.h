/* run_list.h: run inputs inside an adapter's prefix and suffix, each with some text of its own
 * added.
 */
#pragma once
#include "adapters/rules/adapter.h"
#include "base/observation.h"

/* Set adapter and runner, and leave the rest zero. */
struct run_list {
	const struct adapter *adapter;
	struct runner runner;
	size_t count;
	/* After run_list_run: the bytes that were run, and the responses. */
	struct bytes runs[RUN_MAX_BATCH];
	struct observation observations[RUN_MAX_BATCH];
	struct buffer text; /* holds the runs that are more than their input */
};

void run_list_clear(struct run_list *list);

/* Whether it is time to run, for the count or for the size. */
bool run_list_is_full(const struct run_list *list);

/* Borrows input until run_list_clear. Needs count < RUN_MAX_BATCH. */
void run_list_add(struct run_list *list, struct bytes input, struct bytes addition);

/* As struct runner's run. Call it once for each run_list_clear. */
bool run_list_run(struct run_list *list, enum run_mode mode);

void run_list_finish(struct run_list *list);
