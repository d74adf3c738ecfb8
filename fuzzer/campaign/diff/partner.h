/* partner.h: what --diff adds to a worker: a second worker on the other target, and a comparer. The
 * three share one thread. */
#pragma once
#include "campaign/diff/comparer.h"
#include "campaign/worker.h"

#define PARTNER_ADAPTER_NAME "second_adapter"

enum partner_task {
	TASK_SEARCH_FIRST,
	TASK_SEARCH_SECOND,
	TASK_TRY_FIRSTS,
	TASK_TRY_SECONDS,
	TASK_EXAMINE,
	TASKS,
};

/* It must not be moved. */
struct partner {
	struct worker *first;
	struct worker second;
	struct candidates candidates[SIDES];
	struct comparer comparer;
	struct search_options search;
	struct dictionary tokens;
	bool is_exhausted[SIDES];
	uint64_t spent[TASKS];
};

/* Starts the second target, straight after worker_init of the first and on the same core. Call
 * partner_finish whether or not this succeeds. */
bool partner_init(struct partner *partner, struct worker *first,
                  const struct oracle_options *options, struct error *err);

/* Accepts all zeros. */
void partner_finish(struct partner *partner);

/* Gives the second target the saved adapter, or else infers one and saves that. */
bool partner_settle_adapter(struct partner *partner, const struct bytes_list *samples,
                            bool has_prefix, struct error *err);

/* Saves the adapter, with what it has learned. */
bool partner_save_adapter(const struct partner *partner, struct error *err);

/* Makes the second search, like the first one. */
bool partner_prepare(struct partner *partner, const struct search_options *first,
                     const struct bytes_list *samples, struct error *err);

/* Take the place of worker_step and worker_end for the first worker. */
bool partner_step(struct partner *partner);
void partner_end(struct partner *partner);
