/* worker.h: one search on one running copy of the target, exchanging what it learns with the other
 * workers through the hub. */
#pragma once
#include "campaign/cores.h"
#include "campaign/findings/triage.h"
#include "campaign/pending_inputs.h"
#include "campaign/responses.h"
#include "campaign/store/peers.h"
#include "search/search.h"
#include "target/observing.h"

struct candidates;
struct partner;

/* It must not be moved. */
struct worker {
	struct hub *hub;
	struct core_claim core;
	struct oracle oracle;
	struct observing observing;
	struct pending_inputs pending;
	struct guarding guarding;
	struct triage triage;
	struct responses responses;
	struct near_misses misses;
	struct buffer whole; /* an input as the target takes it */
	struct search *search;
	struct bytes_list new_tokens; /* not yet shared */
	size_t queue_seen;            /* how much of the hub's inputs and tokens the search has */
	size_t rejected_seen;
	size_t tokens_seen;
	struct peers peers; /* only one worker imports; all zeros in the others */
	uint64_t next_import_us;
	size_t unguarded; /* so many of the queue's first inputs are an earlier run's, and not
	                     checked yet */
	uint64_t next_inherited_us;
	bool saw_dead_end;
	bool saw_way_on;
	struct stats published; /* this worker's part of the hub's figures */

	/* For --diff; see diff/partner.h. */
	struct partner *partner;
	struct candidates *candidates; /* for the other target */
	bool is_second;                /* of its results, only tokens and findings are saved */
};

/* Starts the target on the worker's core, which is claimed beforehand or all zeros. The target has
 * no adapter yet. Call worker_finish whether or not this succeeds. */
bool worker_init(struct worker *worker, struct hub *hub, const struct oracle_options *options,
                 struct error *err);

/* Accepts all zeros. */
void worker_finish(struct worker *worker);

/* Begins to observe the target and makes the search, once the target has its adapter. */
bool worker_prepare(struct worker *worker, const struct search_options *options, struct error *err);

/* Hands the search an input as the target takes it, with the adapter's prefix and suffix. */
void worker_offer(struct worker *worker, struct bytes whole, bool already_kept);

/* Judges inputs, and records the valid ones. */
struct validator worker_validator(struct worker *worker);

/* Saves what it has found, and hands its search what the others have. Steps do this often. */
void worker_exchange_news(struct worker *worker);

/* Searches a little. False once this worker has nothing more to do. */
bool worker_step(struct worker *worker);

/* Saves everything that it still holds, and reports any failure to the hub. */
void worker_end(struct worker *worker);
