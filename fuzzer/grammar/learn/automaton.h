/* automaton.h: a deterministic finite automaton over bytes, and how to learn one. */
#pragma once
#include "base/rng.h"
#include "grammar/cfg/byte_set.h"
#include "query/batch.h"

#define AUTOMATON_MAX_STATES 40
#define AUTOMATON_DEAD 0
#define AUTOMATON_START 1

/* All zeros accepts nothing. Every state but the dead one leads to an accepting one. */
struct automaton {
	uint8_t next[AUTOMATON_MAX_STATES][BYTE_VALUES];
	bool accepting[AUTOMATON_MAX_STATES];
	size_t state_count;
};

struct teacher {
	/* Sets the tag of each text to whether it belongs to the language. */
	void (*classify)(void *context, struct batch *texts);
	void *context;
};

/* The size of the longest prefix of the text that it accepts, or 0. */
size_t automaton_match(const struct automaton *automaton, struct bytes text);

/* Appends a random text that it accepts, choosing uniformly among the states to go to. */
void automaton_sample(const struct automaton *automaton, struct rng *rng, struct buffer *text);

/* Appends a shortest text that it accepts, of the plainest bytes. */
void automaton_plainest(const struct automaton *automaton, struct buffer *text);

/* Angluin's algorithm, with random tests for the equivalence queries. A state is only found if one
 * of the endings leads from it to a member. The automaton may accept nothing in the end. */
void automaton_learn(struct automaton *automaton, struct teacher teacher,
                     const struct bytes_list *endings, struct rng *rng);
