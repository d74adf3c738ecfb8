/* grouping.h: tell one disagreement of two targets from another, and minimise an input without
 * sliding from one into another.
 *
 * The lenient target often has code for just the case in question, which no input that both accept
 * runs. That code is then the cause, whatever the other target says. If it merely lacks a check,
 * the cause is the strict target's message and the turn at which that one leaves the usual path.
 * Where the targets cannot be observed, the message and the look of the input must do. */
#pragma once
#include "campaign/diff/side.h"

#define SIDES 2

/* It depends on which turns are usual so far, so compare only those that were taken together. */
struct disagreement {
	bool is_one;    /* or else the rest means nothing */
	size_t lenient; /* the side that accepts */
	uint64_t message;
	uint64_t look;  /* equal for inputs that differ only in spacing, numbers and short names */
	uint64_t stray; /* 0, unless the caller has set it by disagreement_find_stray */
	bool is_observed;
	struct turns lenient_turns;
	uint64_t strict_turn;
};

/* In these, false means that the work is over. */

/* Fills in a disagreement, given both replies to the input. */
bool disagreement_describe(struct side sides[SIDES], struct bytes input,
                           const struct reply replies[SIDES], struct disagreement *disagreement);

/* Likewise, and asks for the replies. */
bool disagreement_find(struct side sides[SIDES], struct bytes input,
                       struct disagreement *disagreement);

/* The kind of an unprintable byte without which both targets accept the input, or 0. Such a byte
 * draws another message in each place where it may stand. */
uint64_t disagreement_find_stray(struct side sides[SIDES], struct bytes input);

/* Shrinks an input for as long as it shows the same disagreement, until the deadline at most. Says
 * whether it got as far as it could. */
bool disagreement_minimise(struct side sides[SIDES], struct buffer *input, uint64_t deadline_us);

/* One fault draws another message in each place where it can stand, as 07 does in [07]. Given a
 * minimised input and its disagreement with the stray set, this looks for a smaller one that still
 * disagrees, and that leaving out the same byte puts right. False if there is none. */
bool disagreement_find_core(struct side sides[SIDES], struct bytes input,
                            const struct disagreement *disagreement, uint64_t deadline_us,
                            struct buffer *core);

/* Equal for inputs of which it is enough to examine one. */
uint64_t disagreement_key(const struct disagreement *disagreement);

/* Both are of minimised inputs. */
bool disagreement_explains(const struct disagreement *known, const struct disagreement *new);

bool disagreements_share_message(const struct disagreement *a, const struct disagreement *b);
