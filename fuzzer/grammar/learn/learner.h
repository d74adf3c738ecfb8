/* learner.h: learn a grammar from valid inputs and from questions to the target. */
#pragma once
#include "base/verdict.h"
#include "grammar/learn/learned.h"

struct learner;

/* Asks nothing yet. Borrows the words, which are guesses at keywords, the likeliest first. The same
 * seed, inputs and verdicts give the same grammar. */
struct learner *learner_create(struct validator validator, uint64_t seed,
                               const struct bytes_list *words);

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

/* Tests a round of random sentences. True if that has repaired something, so another may too. */
bool learner_repair(struct learner *learner);

/* Makes a grammar of what has been learned, and tests it unless the validator has ended the work.
 * That replaces `best` if it scores no worse, and then this is true. */
bool learner_conclude(struct learner *learner, struct learned *best);
