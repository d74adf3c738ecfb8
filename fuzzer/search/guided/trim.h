/* trim.h: shorten an input while it keeps what it was found for. */
#pragma once
#include "base/rng.h"
#include "search/knowledge/slate.h"

#define TRIM_BATCH 8

struct trim_test {
	/* Sets keeps[i] for each of at most TRIM_BATCH candidates that will do. */
	void (*test)(void *context, struct slate *slate, bool *keeps);
	void *context;
};

/* Cuts out random spans, and in a binary text also makes spans plainer, until that stops paying.
 * The text never becomes empty. */
void trim(struct buffer *text, struct trim_test test, struct rng *rng);
