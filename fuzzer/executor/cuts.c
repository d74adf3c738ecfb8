#include "executor/cuts.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/rng.h"

enum {
	RUNS_TO_TRUST = 24,
	SLOW_RUN_US = 50,
	/* About 100 us. The least of many runs is taken, which a busy machine does not raise. */
	MIN_TAIL = 256,
};

struct point_record {
	uint32_t point;
	int status;
	bool is_retired;
	uint64_t runs;
	uint32_t least_head; /* time before the point */
	uint32_t least_tail;
};

void cuts_finish(struct cuts *cuts)
{
	free(cuts->records);
	hash_map_finish(&cuts->places);
	*cuts = (struct cuts){ 0 };
}

static struct point_record *record_of(struct cuts *cuts, uint32_t point, int status)
{
	uint64_t *place = hash_map_at(&cuts->places, mix_bits(point + UINT64_C(1)));
	if (!*place) {
		cuts->records = alloc_reserve(cuts->records, &cuts->record_capacity,
		                              cuts->record_count + 1, sizeof *cuts->records);
		cuts->records[cuts->record_count] =
			(struct point_record){ point, status, .least_head = UINT32_MAX,
			                       .least_tail = UINT32_MAX };
		*place = ++cuts->record_count;
	}
	return &cuts->records[*place - 1];
}

void cuts_learn(struct cuts *cuts, const struct shim_trail *trail,
                const struct observation *observation)
{
	/* The working time limit is tight, and a busy machine may have been the cause. */
	if (observation->end == RUN_TIMED_OUT || observation->end == RUN_SKIPPED)
		return;
	/* Once a stream's capture is full, its size no longer shows what is added. */
	bool is_plain = observation->end == RUN_EXITED && !observation->carried_on &&
	                !observation->is_waiting;
	bool is_full =
		observation->out.size >= CAPTURE_BYTES || observation->err.size >= CAPTURE_BYTES;
	cuts->has_seen_success |= is_plain && observation->code == 0;
	for (size_t i = 0; i < size_min(trail->count, SHIM_MAX_STEPS); i++) {
		struct shim_step step = trail->steps[i];
		struct point_record *record = record_of(cuts, step.point, observation->code);
		record->is_retired |= !is_plain || record->status != observation->code ||
		                      step.printed != observation->out.size + observation->err.size;
		/* A deferred run has ended in another process, where it was not timed. */
		if (is_full || trail->length < step.time)
			continue;
		record->runs++;
		record->least_head = (uint32_t)size_min(record->least_head, step.time);
		record->least_tail =
			(uint32_t)size_min(record->least_tail, trail->length - step.time);
	}
}

static bool is_steady(const struct point_record *record)
{
	return !record->is_retired && record->runs >= RUNS_TO_TRUST;
}

/* A compiler's back end is silent too, and never fails, but it is what the user wants fuzzed. Only
 * what follows a complaint is teardown for sure, and so is as much after the same call elsewhere.
 */
static bool leads_to_teardown(const struct cuts *cuts, const struct point_record *record)
{
	const uint32_t printed = SHIM_AFTER_OUT | SHIM_AFTER_ERR;
	if (record->status != 0 && (record->point & printed))
		return true;
	for (const struct point_record *other = cuts->records;
	     other < cuts->records + cuts->record_count; other++)
		if (is_steady(other) && (other->status != 0) != (record->status != 0) &&
		    (other->point | printed) == (record->point | printed) &&
		    record->least_tail < other->least_tail + other->least_tail / 2)
			return true;
	return false;
}

static void trust(struct cuts *cuts, const struct point_record *record)
{
	if (cuts->trusted_count < SHIM_MAX_CUTS)
		cuts->trusted[cuts->trusted_count++] =
			(struct shim_cut){ record->point, record->status };
}

void cuts_review(struct cuts *cuts, uint64_t us_per_run)
{
	if (!cuts->is_studying && us_per_run < SLOW_RUN_US)
		return;
	cuts->trusted_count = 0;
	/* Until some input is accepted, the very first read seems to settle the status. */
	for (size_t i = 0; cuts->has_seen_success && i < cuts->record_count; i++) {
		const struct point_record *record = &cuts->records[i];
		if (is_steady(record) && record->least_tail >= MIN_TAIL &&
		    record->least_tail >= record->least_head / 2 && leads_to_teardown(cuts, record))
			trust(cuts, record);
	}
	cuts->is_studying = cuts->trusted_count > 0 || us_per_run >= SLOW_RUN_US;
}
