/* cuts.h: learn where a run's verdict is known, so that a slow teardown can be left out.
 *
 * A point is a system call, together with which streams have been printed on. Runs are cut at one
 * after which nothing has ever been printed, the status has never varied, and much time is spent.
 * One whole run that does otherwise retires the point for good. */
#pragma once
#include "base/hash_map.h"
#include "base/observation.h"
#include "forkserver/protocol.h"

/* All zeros has learned nothing. */
struct cuts {
	struct point_record *records;
	size_t record_count;
	size_t record_capacity;
	struct hash_map places; /* a point's place among the records, plus one */
	bool has_seen_success;
	bool is_studying; /* runs are slow enough for their trails to be worth reading */
	struct shim_cut trusted[SHIM_MAX_CUTS];
	size_t trusted_count;
};

void cuts_finish(struct cuts *cuts);

/* Takes the trail of a run that was not cut, and what that run came to. */
void cuts_learn(struct cuts *cuts, const struct shim_trail *trail,
                const struct observation *observation);

/* Call after each batch that was learned from, or could have been. */
void cuts_review(struct cuts *cuts, uint64_t us_per_run);
