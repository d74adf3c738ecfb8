/* spell.h: finish a word that the target compares a byte at a time.
 *
 * Once one byte has been made to match, the next comparison that fails is most likely about the
 * byte after it. That needs no taint, so each further byte costs one trace. */
#pragma once
#include "search/results.h"
#include "search/solver/tracing.h"

#define MAX_SPELLINGS 64

/* All zeros is empty. */
struct speller {
	struct spelling {
		size_t start; /* of the bytes that have been matched */
		size_t end;
		size_t place; /* in the trace, of the comparison that is to match the last of them
		               */
	} items[MAX_SPELLINGS];
	struct batch batch; /* their texts, tagged with their places in items */
	struct batch next;
	size_t count;
	struct stage_results *results;
};

/* The comparison at `place` in the text's trace has just been made to match its byte `at`. */
void speller_add(struct speller *speller, struct bytes text, size_t at, const struct trace *trace,
                 size_t place);

/* Spells all that have been added. What comes of it is among the tracing's finds, and each word is
 * a match. */
void speller_run(struct speller *speller, struct tracing *tracing, struct stage_results *results);

void speller_finish(struct speller *speller);
