/* left_recursion.c: the left-corner transform, on each ring of rules that can begin with each
 * other. A rule of the ring becomes a base, which is an alternative that begins outside the ring,
 * and then a tail of steps. A step is what follows the first symbol in one of the other
 * alternatives. */
#include "grammar/cfg/left_recursion.h"

#include <stdlib.h>

#include "base/alloc.h"

struct ring {
	struct grammar *grammar;
	uint32_t *members;
	struct rule *old; /* by member: its alternatives as they were */
	struct symbol *bases;
	size_t count;
};

static void mark_corners(const struct grammar *grammar, size_t rule, bool *marked)
{
	for (size_t i = 0; i < grammar->rules[rule].count; i++) {
		struct symbol first = grammar->rules[rule].alternatives[i].symbols[0];
		if (first.kind == SYMBOL_RULE && !marked[first.id]) {
			marked[first.id] = true;
			mark_corners(grammar, first.id, marked);
		}
	}
}

/* The member that an alternative begins with, or the ring's size. */
static size_t first_member(const struct ring *ring, const struct alternative *alternative)
{
	size_t member = 0;
	while (member < ring->count &&
	       !symbol_equal(alternative->symbols[0], symbol_of_rule(ring->members[member])))
		member++;
	return member;
}

/* Marks the members that are a whole `member` by themselves. */
static void mark_wholes(const struct ring *ring, size_t member, bool *whole)
{
	whole[member] = true;
	for (size_t i = 0; i < ring->old[member].count; i++) {
		const struct alternative *alternative = &ring->old[member].alternatives[i];
		size_t inner = first_member(ring, alternative);
		if (alternative->count == 1 && inner < ring->count && !whole[inner])
			mark_wholes(ring, inner, whole);
	}
}

/* Adds `head` and then the tail; and `head` alone too, if nothing need follow. */
static void add_headed(struct grammar *grammar, size_t rule, struct symbol head, struct symbol tail,
                       bool whole)
{
	if (whole)
		grammar_add(grammar, rule, &head, 1);
	grammar_add(grammar, rule, (struct symbol[]){ head, tail }, 2);
}

/* The tail of a member is what can follow it to make up the goal. */
static void add_steps(const struct ring *ring, size_t outer, const struct symbol *tails, bool whole)
{
	struct grammar *grammar = ring->grammar;
	for (size_t inner = 0; inner < ring->count; inner++) {
		struct symbol steps = symbol_of_rule(GRAMMAR_START);
		for (size_t i = 0; i < ring->old[outer].count; i++) {
			const struct alternative *from = &ring->old[outer].alternatives[i];
			if (first_member(ring, from) != inner)
				continue;
			if (from->count == 1) {
				grammar_add(grammar, tails[inner].id, &tails[outer], 1);
				continue;
			}
			if (steps.id == GRAMMAR_START) {
				steps = grammar_add_rule(grammar, "step");
				add_headed(grammar, tails[inner].id, steps, tails[outer], whole);
			}
			grammar_add(grammar, steps.id, from->symbols + 1, from->count - 1);
		}
	}
}

static void rewrite_goal(const struct ring *ring, size_t goal)
{
	bool *whole = alloc_zeroed(ring->count, sizeof *whole);
	struct symbol *tails = alloc_zeroed(ring->count, sizeof *tails);
	mark_wholes(ring, goal, whole);
	for (size_t member = 0; member < ring->count; member++)
		tails[member] = grammar_add_rule(ring->grammar, "tail");
	for (size_t member = 0; member < ring->count; member++) {
		if (ring->grammar->rules[ring->bases[member].id].count > 0)
			add_headed(ring->grammar, ring->members[goal], ring->bases[member],
			           tails[member], whole[member]);
		add_steps(ring, member, tails, whole[member]);
	}
	free(tails);
	free(whole);
}

static void rewrite_ring(struct ring *ring)
{
	ring->old = alloc_zeroed(ring->count, sizeof *ring->old);
	ring->bases = alloc_zeroed(ring->count, sizeof *ring->bases);
	for (size_t member = 0; member < ring->count; member++) {
		ring->old[member] = grammar_take_alternatives(ring->grammar, ring->members[member]);
		ring->bases[member] = grammar_add_rule(ring->grammar, "rule");
		for (size_t i = 0; i < ring->old[member].count; i++) {
			const struct alternative *from = &ring->old[member].alternatives[i];
			if (first_member(ring, from) == ring->count)
				grammar_add(ring->grammar, ring->bases[member].id, from->symbols,
				            from->count);
		}
	}
	for (size_t goal = 0; goal < ring->count; goal++)
		rewrite_goal(ring, goal);
	for (size_t member = 0; member < ring->count; member++)
		rule_finish(&ring->old[member]);
	free(ring->old);
	free(ring->bases);
}

void grammar_remove_left_recursion(struct grammar *grammar)
{
	size_t size = grammar->rule_count, count;
	uint32_t *order = grammar_reachable(grammar, &count);
	bool *corners = alloc_zeroed(size * size, sizeof *corners); /* a row for each rule */
	bool *done = alloc_zeroed(size, sizeof *done);
	struct ring ring = { grammar, .members = alloc_zeroed(size, sizeof *ring.members) };
	for (size_t i = 0; i < count; i++)
		mark_corners(grammar, order[i], &corners[order[i] * size]);
	for (size_t i = 0; i < count; i++) {
		ring.count = 0;
		for (uint32_t other = 0; other < size; other++) {
			if (!done[other] && corners[order[i] * size + other] &&
			    corners[other * size + order[i]]) {
				done[other] = true;
				ring.members[ring.count++] = other;
			}
		}
		if (ring.count > 0)
			rewrite_ring(&ring);
	}
	free(ring.members);
	free(done);
	free(corners);
	free(order);
}
