/* walk.h: bring a prefix to a valid end, by a best-first search over what may follow it.
 *
 * It tries known endings first, then the tokens that endings are made of, then all tokens, and at
 * last every byte, as the paper does. */
#pragma once
#include "lexicon/token_tests.h"
#include "search/stage.h"

#define MAX_CLOSERS 24

/* What is known of how each token leads towards the end, as a closing bracket does, or away from
 * it.
 *  */
struct walk_statistics {
	uint32_t
		viable[MAX_TOKENS]; /* these two count the different tokens after which it was so */
	uint32_t needed[MAX_TOKENS];
	struct hash_map pairs;
	bool starts_input[MAX_TOKENS];
	/* By how many tokens it has made a completion longer, in sum, and over how many leads. */
	int32_t growth[MAX_TOKENS];
	int32_t leads[MAX_TOKENS];
	uint16_t closers[MAX_CLOSERS]; /* the most needed tokens */
	size_t closer_count;
	size_t prior_count; /* of the closers, at the front, which stay */
};

void walk_statistics_init(struct walk_statistics *statistics, const struct lexicon *lexicon);

/* Returns whether that was news. */
bool walk_note_viable(struct walk_statistics *statistics, size_t previous, size_t token);
void walk_note_needed(struct walk_statistics *statistics, size_t previous, size_t token);

struct walk_plan {
	struct slot slot; /* the prefix, and what ended the input before its last token was added */
	uint32_t signature; /* of the response that the prefix is known by */
	size_t effort;      /* about how many questions to ask */
};

/* Whether it has found a completion, which is then as short as cuts can make it. Where it gets
 * stuck, it finds a slot for a token that is still unknown. */
bool walk(struct walk_statistics *statistics, const struct stage_context *context,
          struct walk_plan plan, struct buffer *completion, struct stage_results *results);
