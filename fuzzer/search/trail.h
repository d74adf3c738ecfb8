/* trail.h: the steps that a walk has taken, and the choice of its next.
 *
 * That is the state's way out. Where none is known yet, it is the bracket that the text lacks, or
 * the live token that has been a way out most often elsewhere, and has been tried least here. */
#pragma once
#include "search/states.h"

#define MAX_STEPS 40
#define TIERS 3

struct step {
	const struct state *state;
	size_t token; /* or TOKEN_NONE */
	float cost;
	size_t ways_on; /* how many tokens might have been taken, other than white space */
	size_t start;   /* in the text */
};

/* Set the first three members, and leave the rest zero. */
struct trail {
	const struct states *states;
	struct rng *rng;
	struct hash_map *tries; /* of steps that were taken in vain, from walk to walk */
	struct hash_map repeats;
	struct step steps[MAX_STEPS];
	size_t depth;
	size_t returns; /* to a state with no way out */
};

bool is_way_on(const struct lexicon *lexicon, const struct state *state, size_t token);

static inline bool trail_ends_in_operand(const struct trail *trail)
{
	return trail->depth > 0 &&
	       is_operand(trail->states->lexicon, trail->steps[trail->depth - 1].token);
}

/* The row is of the text so far, which is in the state. */
struct step trail_choose(struct trail *trail, const struct state *state, const struct row *row);

/* Whether the step is good enough to be taken without asking about the tokens of that tier. */
bool trail_trusts(const struct trail *trail, struct step step, size_t tier, bool is_retry);

/* Adds cells to the row: of the usual ways out in tier 0, of the keywords that still lack a valid
 * input in tier 1, of the rest in tier 2, and of any in later ones. */
void trail_want_tier(struct trail *trail, struct row *row, size_t tier);

void trail_push(struct trail *trail, struct step step);

/* Takes back the last step, which has led to a dead end. */
struct step trail_retreat(struct trail *trail);

/* Updates the tries. */
void trail_finish(struct trail *trail, bool has_arrived);
