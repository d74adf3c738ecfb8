/* solutions.h: write the inputs that should make one comparison go another way. */
#pragma once
#include "search/solver/taint.h"

/* A comparison of a taint's trace, and what moves each of its operands. */
struct goal {
	const struct taint *taint;
	size_t place; /* in the trace */
	struct influences sides[2];
};

static inline const struct comparison *goal_comparison(const struct goal *goal)
{
	return &goal->taint->comparisons[goal->place];
}

/* Adds a few candidates, tagged with the goal's place. If `resizes`, a field that may be a length
 * also gets candidates in which what it measures grows or shrinks with it. */
void solutions_write(const struct goal *goal, bool resizes, struct batch *batch);

/* Whether trying every value of a byte would do what solutions_write cannot: the comparison guards
 * a table of jumps, or its operand has been looked up in a table. If so, sets *byte. */
bool solutions_need_sweep(const struct goal *goal, size_t *byte);
void solutions_write_sweep(const struct goal *goal, size_t byte, struct batch *batch);

/* The bytes that must stand in the input for the operands to be equal, if those are the target's
 * own and more than one. Otherwise empty. */
struct snippet solutions_constant(const struct goal *goal);

/* Adds the text cut or padded to each size that the target has compared its size with, up to
 * `room`. The candidates are tagged with the places of those comparisons. */
void solutions_write_sizes(const struct taint *taint, size_t room, struct batch *batch);
