/* setup.h: what a search is given, and what it reports. */
#pragma once
#include "base/error.h"
#include "base/observer.h"
#include "base/verdict.h"
#include "lexicon/guesses.h"

/* Of the valid samples, so many are kept whatever they show, which leaves the queue room. */
#define SEARCH_MAX_WHOLE_SAMPLES 2000
#define SEARCH_SAMPLE_REASON "sample" /* that the listener is given for those */

enum strategy {
	STRATEGY_AUTO,
	STRATEGY_PAPER,
	STRATEGY_RANDOM,
};

/* Borrowed until search_destroy. */
struct search_options {
	enum strategy strategy;
	uint64_t seed;
	struct bytes alphabet;    /* the single bytes to use; empty for the strategy's default */
	struct bytes_list tokens; /* from the user and the adapter */
	struct words words;       /* guesses at tokens, from the target's files */
	struct bytes prefix;      /* every input starts with it */
	size_t max_len;
	unsigned overapprox;
	const char *disabled_moves; /* names with commas between them, or NULL */
	struct observer observer;   /* all zeros if the validator is all there is */
};

/* What the search finds out. The bytes are borrowed for the call. */
struct search_listener {
	/* A valid input that is worth keeping. reason is one lower-case word. */
	void (*keep)(void *context, struct bytes input, const char *reason);
	/* A token that the target treats as special, reported once. */
	void (*token)(void *context, struct bytes token);
	void *context;
	/* A rejected input that was the first to reach a block. Needed only with an observer. */
	void (*keep_rejected)(void *context, struct bytes input);
};

enum search_state {
	SEARCH_GOING,
	SEARCH_STOPPED,   /* the validator said that the work is over */
	SEARCH_EXHAUSTED, /* nothing is left to try */
};
