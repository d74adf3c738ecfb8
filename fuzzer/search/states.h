/* states.h: the table of the parser's states, which is the search's one model of the syntax.
 *
 * A state is a row: the response to each token after some prefix. Two prefixes are in one state
 * until a token shows otherwise, as in Angluin's algorithm. A row knows the innermost open
 * construct, as its closer is viable, but not the outer ones; so the table stays finite, and one
 * way out for each state will finish constructs at any depth.
 *
 * Like the query's cache, the table only remembers responses, and grows as it is consulted. */
#pragma once
#include "base/rng.h"
#include "search/row.h"

#define MAX_STATES 2048

struct state {
	uint32_t number;
	uint32_t signature; /* of the response to the prefix itself, unless that is valid */
	bool is_in_text;
	bool takes_any_word;
	struct buffer prefix; /* a short one that is viable, if any is known */
	/* The rest is set once a valid input has passed through the state. */
	bool has_completion;
	struct buffer completion; /* of `prefix` */
	struct snippet way_out;   /* the shortest completion of any prefix, or its start */
	uint16_t next;            /* the first token of that */
	size_t expanded;          /* tokens, from the first on, that have been tried as leads */
	uint64_t expanded_at;     /* the runs when that began */
	uint8_t row[MAX_TOKENS];
};

/* Set the first two members, and leave the rest zero. */
struct states {
	struct query *query;
	const struct lexicon *lexicon;
	struct state *items[MAX_STATES];
	size_t count;
	struct bytes terminator; /* as for a row */

	/* In how many states each token is live, by their weights, and in how many it is the way
	 * out. */
	uint32_t times_live[MAX_TOKENS];
	uint32_t times_needed[MAX_TOKENS];
};

/* That of the empty prefix, which comes first. */
static inline const struct state *states_start(const struct states *states)
{
	return states->items[0];
}

/* Whether the token may follow, other than as a mere name. */
static inline bool state_takes(const struct state *state, size_t token)
{
	return state->row[token] >= (state->takes_any_word ? CELL_LIVE : CELL_LIKE_NAME);
}

void states_init_row(const struct states *states, struct row *row, struct bytes prefix);

/* The state of the row's prefix, which is added if it is new. It asks what tells the known states
 * apart, and then about so many tokens more. In a full table, a new state replaces the last. */
struct state *states_identify(struct states *states, struct row *row, size_t checks);

/* Makes the cell unknown again. */
void states_forget(struct states *states, struct state *state, size_t token);

/* Asks the row's new cells, and takes over those that the state lacks. */
void states_fill(struct states *states, struct state *state, struct row *row);

/* As states_identify, for a prefix that the completion makes valid. */
struct state *states_note_completion(struct states *states, struct row *row,
                                     struct bytes completion, size_t checks);

/* Whether a valid input has passed through a prefix that drew such a response, or else through none
 * that was rejected. */
bool states_have_passed(const struct states *states, uint32_t signature);

void states_finish(struct states *states);
