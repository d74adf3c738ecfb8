/* asker.h: answers for a slate, from memory where possible and otherwise from the validator.
 *
 * Candidates leave out the user's prefix, which is added here. One that breaks the length limit or
 * the alphabet is called incorrect without a run, and so is every one once the work is over; so
 * callers need no checks of their own. */
#pragma once
#include "search/knowledge/slate.h"
#include "search/knowledge/snippet.h"
#include "search/strategy.h"

#define MAX_SHUNNED 32

/* Hears of each real run. The verdict's expected tokens are borrowed for the call. */
struct run_observer {
	void (*observe)(void *context, struct bytes text, struct answer answer,
	                const struct verdict *verdict);
	void *context;
};

struct asker {
	const struct search_setup *setup;
	struct run_observer observer;
	struct memory_slot *memory;
	struct buffer scratch;
	bool forbidden[256];
	bool has_forbidden;
	size_t room; /* the longest candidate */

	/* Texts that lead to hangs. While hangs are over their allowance, a candidate that holds
	 * one is taken for a hang without a run. */
	struct snippet shunned[MAX_SHUNNED];
	size_t shunned_count;

	uint64_t questions;
	uint64_t runs;
	uint64_t long_bytes; /* by which the inputs of runs were longer than most */
	uint64_t hangs;
	uint64_t crashes;
	bool has_slow_runs;
	bool quiet;
	bool stopped;
};

void asker_init(struct asker *asker, const struct search_setup *setup,
                struct run_observer observer);
void asker_finish(struct asker *asker);

/* Whether the text keeps to the length limit and the alphabet. */
bool asker_allows(const struct asker *asker, struct bytes text);

/* Whether it is allowed and not shunned, and the work is not over. */
bool asker_would_run(const struct asker *asker, struct bytes text);

/* Replaces each text by one with the user's prefix, which `storage` holds. */
void asker_add_prefix(const struct asker *asker, struct bytes *texts, size_t count,
                      struct buffer *storage);

/* Fills every candidate's answer. */
void asker_ask(struct asker *asker, struct slate *slate);

/* Likewise, for experiments that the observer has nothing to learn from. */
void asker_ask_quietly(struct asker *asker, struct slate *slate);

struct answer asker_ask_one(struct asker *asker, struct bytes before, struct bytes middle,
                            struct bytes after);

/* The remembered answer to the two pieces together; "incorrect" if there is none. Runs nothing. */
struct answer asker_recall(struct asker *asker, struct bytes start, struct bytes end);

/* Adds to the shunned texts, in place of the oldest if need be. */
void asker_shun(struct asker *asker, struct bytes text);
