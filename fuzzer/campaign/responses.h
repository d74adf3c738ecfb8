/* responses.h: count the target's responses by kind, and keep an example of each.
 *
 * Counting looks only at verdicts. The target's words come from one more run of the example. */
#pragma once
#include "campaign/near_misses.h"
#include "campaign/store/response_table.h"
#include "target/oracle.h"
#include "target/quote.h"

/* All zeros is empty. */
struct responses {
	struct response_kind *kinds;
	size_t count;
	size_t capacity;
	struct hash_map places; /* by key, counted from 1 */
	uint64_t unsorted;      /* inputs of kinds that there was no room for */
	uint64_t judged;
	uint64_t second_looks;
	size_t split_kinds;
	size_t fresh_runs;
	struct refusals usual; /* what garbage is refused too; set by the first fresh run */
	bool has_accepted;
	bool is_empty_promising;    /* it was foreseen to end with status 0 */
	struct near_misses *misses; /* told until an input is accepted; borrowed, and may be NULL */
	struct banners banners;     /* of a total */
};

void responses_finish(struct responses *responses);

/* Takes the responses to garbage and to the empty input, with no adapter, so that there is advice
 * while a slow target is still being studied. They give way to those of judged inputs. */
void responses_foresee(struct responses *responses, struct oracle *oracle);

/* Call it between batches. The runs that it makes are not counted, and depend on nothing but the
 * verdicts. False means that the work is over. */
bool responses_count(struct responses *responses, struct oracle *oracle, const struct bytes *inputs,
                     const struct verdict *verdicts, size_t count);

/* Moves one worker's counts into a total, and copies its better examples. */
void responses_add_to(struct responses *total, struct responses *part);

/* Replaces the table with the commonest kinds of a total, and that of the furthest inputs. */
void responses_tabulate(const struct responses *total, struct response_table *table);
