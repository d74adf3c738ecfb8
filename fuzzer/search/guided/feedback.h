/* feedback.h: decide, by what is seen inside the target, which inputs become seeds and which go to
 * the queue. */
#pragma once
#include "search/guided/seeds.h"
#include "search/guided/tracing.h"

struct knowledge;

/* Set tracing.asker, and leave the rest zero. */
struct feedback {
	struct tracing tracing;
	struct seeds seeds;
	struct slate considered;
	/* What the target has compared the input with, for mutations to insert. */
	struct bytes_list constants;
	struct hash_map constant_set;
	uint64_t gain; /* what the finds so far are worth, for sharing out the budget */
	uint64_t reach_runs;
	double feature_trimming_cost;
	double block_trimming_cost;
};

void feedback_finish(struct feedback *feedback);

bool feedback_sees_blocks(const struct knowledge *knowledge);

/* All that has been spent on running the target, in plain runs. */
double feedback_spent(const struct knowledge *knowledge);

/* Takes up the observer's discoveries and the tracing's finds. It may add to the corpus, so earlier
 * cuts are void. Once the work is over, it still has new valid blocks' inputs kept, untrimmed. */
void feedback_review(struct knowledge *knowledge);

/* Has a valid sample of the user's kept, and makes it a seed, both untrimmed. */
void feedback_add_sample(struct knowledge *knowledge, struct bytes text, struct answer answer);

/* Has the next review trace an input, which may show a new feature. */
void feedback_consider(struct knowledge *knowledge, struct bytes text);

/* Something that the target has compared the input with. */
void feedback_add_constant(struct knowledge *knowledge, struct bytes constant);

/* Likewise, once writing it into the input has made the comparison pass. In a binary format, the
 * listener hears of it. */
void feedback_add_token(struct knowledge *knowledge, struct bytes token);

/* Takes what was matched a byte at a time, and empties the list. Only a word is surely a token. */
void feedback_add_words(struct knowledge *knowledge, struct bytes_list *words);
