/* rebuild.h: replay what a campaign has stored on a new build of its target, and record what has
 * changed in rebuilds/N/. No input is moved or removed. */
#pragma once
#include "campaign/worker.h"

/* All zeros is a campaign that replayed nothing. */
struct rebuild {
	bool has_replayed;
	size_t valid_inputs; /* stored ones that the new build accepts */
	struct buffer news;  /* lines for the summary */
};

/* Call it before the search is made, on a worker whose target has its adapter. Findings that are
 * mended no longer count as the store's. New crashes go to the worker's triage. */
bool rebuild_replay(struct rebuild *rebuild, struct worker *worker, struct error *err);

void rebuild_finish(struct rebuild *rebuild);
