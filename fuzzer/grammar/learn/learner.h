/* learner.h: learn a grammar from valid inputs and from questions to the target. */
#pragma once
#include "base/verdict.h"
#include "grammar/cfg/grammar.h"

#define LEARNER_PRECISION_SAMPLES 1000

/* A share, as counted. `tried` is 0 if it could not be measured. */
struct score {
	size_t passed, tried;
};

/* All zeros is none yet. */
struct learned {
	struct grammar full;    /* exact, with no left recursion, and no mention of the root */
	struct grammar brief;   /* for people: it leaves out the blanks between tokens */
	struct buffer notes;    /* lines of comment on what else `brief` leaves out */
	struct score precision; /* fresh samples of `full` that the target accepts */
	struct score coverage;  /* the given inputs that `full` gives */
};

struct learner;

/* Asks nothing yet. The same seed, inputs and verdicts give the same grammar. */
struct learner *learner_create(struct validator validator, uint64_t seed);

/* Accepts NULL. */
void learner_destroy(struct learner *learner);

/* Hands over valid inputs, and tokens that the language may have. Both are copied, and may repeat
 * earlier ones. */
void learner_offer(struct learner *learner, const struct bytes_list *inputs,
                   const struct bytes_list *tokens);

/* Does a little work. False if nothing is left to do, or the validator has ended the work. */
bool learner_step(struct learner *learner);

/* Grows whenever something is learned. */
uint64_t learner_changes(const struct learner *learner);

/* Tests and repairs what has been learned, and makes a grammar of it; after the validator has ended
 * the work, it only does the last. That replaces `best` if it scores no worse, and then this is
 * true. */
bool learner_conclude(struct learner *learner, struct learned *best);

void learned_finish(struct learned *learned);
