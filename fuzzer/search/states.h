/* states.h: the table of the parser's states.
 *
 * A state is a prefix of a valid input, and a row with the target's response to each token after
 * it. Two prefixes are one state until some token shows otherwise. That token then becomes a probe,
 * which is asked after every later prefix, as in Angluin's algorithm. */
#pragma once
#include "lexicon/token_tests.h"

#define MAX_STATES 1024
#define MAX_PROBES 48

/* The response to one token, as a number that is never 0. */
struct cell {
	uint16_t token;
	uint8_t value;
	/* These are not part of the row. */
	bool is_live; /* the prefix may go on with the token */
	bool is_like_name;
	uint32_t signature;
};

struct state {
	struct buffer prefix;
	struct buffer completion;
	uint32_t signature; /* of the response to the prefix itself */
	size_t asked;       /* tokens, from the first on */
	uint8_t row[MAX_TOKENS];
};

/* All zeros is an empty table. */
struct states {
	struct state *items[MAX_STATES];
	size_t count;
	uint16_t probes[MAX_PROBES];
	size_t probe_count;
};

/* A state that none of the cells disagrees with, nor the signature unless it is 0; or NULL. */
struct state *states_find(const struct states *states, uint32_t signature, const struct cell *cells,
                          size_t count);

/* Adds a state with these cells, and the probes that tell it from the others. NULL if the table is
 * full. */
struct state *states_add(struct states *states, struct slot slot, uint32_t signature,
                         const struct cell *cells, size_t count);

void state_fill(struct state *state, const struct cell *cells, size_t count);

void states_finish(struct states *states);
