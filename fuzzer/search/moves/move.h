/* move.h: one way of spending runs. Moves share a struct knowledge, and otherwise stand alone. */
#pragma once
#include "search/knowledge/knowledge.h"

struct move {
	const char *name;
	unsigned share;               /* of the budget, before its yield is taken into account */
	unsigned share_until_valid;   /* if not 0, its share while the others have got nowhere */
	unsigned share_when_observed; /* if not 0, its share while blocks are seen */
	bool is_cheap;  /* it works on prefixes, which a target seldom spends long on */
	bool is_steady; /* its share does not follow its yield, as it ends by itself */
	unsigned delay; /* runs that it leaves to the others at the start, as it builds on them */
	size_t state_size; /* its state starts as zeros */
	/* Asks a slate or a few. `slate` is empty, and the move's to use. False if it has no work.
	 */
	bool (*play)(struct knowledge *knowledge, void *state, struct slate *slate);
	/* Whether it goes next, out of turn. May be NULL. */
	bool (*is_urgent)(const struct knowledge *knowledge);
	void (*finish)(void *state); /* may be NULL */
};

extern const struct move survey_move;
extern const struct move close_move;
extern const struct move delve_move;
extern const struct move screen_move;
extern const struct move branch_move;
extern const struct move splice_move;
extern const struct move nest_move;
extern const struct move literals_move;
extern const struct move calls_move;
extern const struct move havoc_move;
extern const struct move stress_move;
extern const struct move fill_move;
extern const struct move substitute_move;
extern const struct move solve_move;
extern const struct move mutate_move;
extern const struct move evolve_move;
extern const struct move vary_move;
