/* learned.h: a grammar as the learner gives it, and how good it is. */
#pragma once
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

static inline void learned_finish(struct learned *learned)
{
	grammar_finish(&learned->full);
	grammar_finish(&learned->brief);
	buffer_finish(&learned->notes);
	*learned = (struct learned){ 0 };
}
