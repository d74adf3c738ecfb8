/* shrinker.h: shorten a text while it passes a test. */
#pragma once
#include "base/bytes.h"
#include "base/rng.h"

#define SHRINK_BATCH 8

struct shrink_test {
	/* Sets passes[i] for each of at most SHRINK_BATCH candidates that will do. It may mend a
	 * candidate in place. */
	void (*test)(void *context, struct buffer *candidates, size_t count, bool *passes);
	void *context;
};

/* Cuts out random spans, and in a binary text also makes spans plainer, until that stops paying.
 * The text never becomes empty. */
void shrink_roughly(struct buffer *text, struct shrink_test test, struct rng *rng);

/* Cuts whole words and single other bytes, until no end of the text can go, nor any run of a few of
 * them. Its tests grow with the length, so a long text is best shrunk roughly first. */
void shrink_fully(struct buffer *text, struct shrink_test test);

enum shrink_answer {
	SHRINK_KEEPS,
	SHRINK_LOSES,
	SHRINK_STOP, /* out of time, or broken */
};

typedef enum shrink_answer shrink_check(void *context, struct bytes candidate);

/* For a test that is dear, or where the least text is wanted: one candidate at a time, it removes
 * blocks, then any stretch, then pairs of bytes such as brackets, until nothing helps. False if the
 * check said to stop. */
bool shrink_minimally(struct buffer *text, shrink_check *check, void *context);
