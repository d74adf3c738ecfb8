#include "search/states.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "lexicon/lexer.h"

#define SPLITS_PER_ROUND 6
#define WEIGHT_IF_VALID 3
#define DRAWS_PER_CHECK 8

/* The states that no cell of a row has ruled out so far. */
struct rivals {
	struct state *items[MAX_STATES];
	size_t count;
};

void states_init_row(const struct states *states, struct row *row, struct bytes prefix)
{
	row_init(row, states->query, states->lexicon, prefix, states->terminator);
}

static bool do_values_differ(uint8_t a, uint8_t b)
{
	return a != b && a != CELL_UNKNOWN && b != CELL_UNKNOWN;
}

static void rule_out(struct rivals *rivals, struct row *row)
{
	row_ask(row);
	size_t kept = 0;
	for (size_t i = 0; i < rivals->count; i++) {
		const struct cell *cell = row->cells, *end = cell + row->count;
		while (cell < end &&
		       !do_values_differ(rivals->items[i]->row[cell->token], cell->value))
			cell++;
		if (cell == end)
			rivals->items[kept++] = rivals->items[i];
	}
	rivals->count = kept;
}

/* Asks tokens that pairs of rivals answer differently. False if there is none. */
static bool split(struct rivals *rivals, struct row *row)
{
	size_t count = row->count;
	for (size_t i = 1; i < rivals->count && row->count < count + SPLITS_PER_ROUND;
	     i += 1 + i / 2) {
		const struct state *a = rivals->items[i / 2], *b = rivals->items[i];
		size_t token = 0;
		while (token < row->lexicon->count &&
		       !do_values_differ(a->row[token], b->row[token]))
			token++;
		if (token < row->lexicon->count)
			row_want(row, token);
	}
	rule_out(rivals, row);
	return row->count > count;
}

/* An unknown state is likeliest to show in a token that few states take, or in a way out. The draws
 * depend on the prefix alone, so the cache answers them when it comes again. */
static void want_checks(const struct states *states, struct row *row, size_t checks)
{
	struct rng rng = { bytes_hash(row->prefix, 0) };
	size_t tokens = states->lexicon->count, token = rng_below(&rng, tokens);
	size_t end = row->count + checks;
	for (size_t draw = 0; draw < checks * DRAWS_PER_CHECK && row->count < end; draw++) {
		token = (token + 1) % tokens;
		size_t odds =
			(states->times_live[token] + 2) / (states->times_needed[token] + 1) / 2;
		if (rng_one_in(&rng, size_min(odds, DRAWS_PER_CHECK) +
		                             states->lexicon->tokens[token].is_used + (odds == 0)))
			row_want(row, token);
	}
}

static struct state *add_state(struct states *states, const struct row *row, uint32_t signature)
{
	if (states->count < MAX_STATES)
		states->items[states->count++] = alloc_zeroed(1, sizeof(struct state));
	struct state *state = states->items[states->count - 1];
	*state = (struct state){ (uint32_t)states->count - 1, signature, row_is_in_text(row),
		                 .prefix = state->prefix, .completion = state->completion };
	state->prefix.size = state->completion.size = 0;
	return state;
}

static void take_prefix(struct state *state, struct bytes prefix, struct bytes completion)
{
	buffer_set(&state->prefix, prefix);
	buffer_set(&state->completion, completion);
}

struct state *states_identify(struct states *states, struct row *row, size_t checks)
{
	uint32_t signature = is_valid(row->own) ? 0 : row->own.signature;
	/* White space often changes the wording of a message, and nothing else. */
	bool ends_blank = ends_in_space(row->prefix);
	struct rivals rivals;
	rivals.count = 0;
	for (size_t i = 0; i < states->count; i++)
		if ((ends_blank || states->items[i]->signature == signature) &&
		    states->items[i]->is_in_text == row_is_in_text(row))
			rivals.items[rivals.count++] = states->items[i];
	row_want(row, TOKEN_NAME);
	want_checks(states, row, checks);
	do
		rule_out(&rivals, row);
	while (split(&rivals, row));
	for (size_t i = 0; i < rivals.count; i++)
		row_want(row, rivals.items[i]->next);
	rule_out(&rivals, row);
	struct state *state =
		rivals.count > 0 ? rivals.items[0] : add_state(states, row, signature);
	states_fill(states, state, row);
	if (!state->has_completion && is_viable(row->own) && state->number > 0 &&
	    (state->prefix.size == 0 || row->prefix.size < state->prefix.size))
		take_prefix(state, row->prefix, NO_BYTES);
	return state;
}

/* What may follow a valid input is hardly what finishes one. */
static uint32_t weight_of(const struct state *state, size_t token)
{
	return state->row[token] < CELL_LIVE ? 0 : state->signature ? 1 : WEIGHT_IF_VALID;
}

void states_forget(struct states *states, struct state *state, size_t token)
{
	states->times_live[token] -= weight_of(state, token);
	state->row[token] = CELL_UNKNOWN;
}

/* With a terminator, every word has to be asked again. */
static void seek_terminator(struct states *states, struct row *row)
{
	if (states->terminator.size > 0 || row->word_end.size > 0 || is_valid(row->name) ||
	    row_is_in_text(row) || (is_viable(row->own) && !is_viable(row->name)))
		return;
	states->terminator = row_seek_terminator(row);
	for (size_t i = 0; i < states->count && states->terminator.size > 0; i++) {
		states->items[i]->expanded = 0;
		for (size_t token = 0; token < states->lexicon->count; token++)
			if (states->lexicon->tokens[token].kind == TOKEN_IS_WORD)
				states_forget(states, states->items[i], token);
	}
}

void states_fill(struct states *states, struct state *state, struct row *row)
{
	row_ask(row);
	bool is_lenient = row_treats_words_as(row, row->name, 7);
	state->takes_any_word |= is_lenient;
	for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
		if (state->row[cell->token] != CELL_UNKNOWN)
			continue;
		state->row[cell->token] = cell->value;
		states->times_live[cell->token] += weight_of(state, cell->token);
	}
	if (is_lenient && row->prefix.size == 0)
		seek_terminator(states, row);
}

/* The completion's first token, unless a space would do in its place. */
static size_t first_needed(const struct states *states, struct bytes prefix,
                           struct bytes completion)
{
	struct lexeme lexemes[MAX_LEXEMES];
	if (lex(states->lexicon, completion, lexemes) == 0 ||
	    query_is_valid(states->query, prefix, bytes_of_string(" "),
	                   bytes_from(completion, lexemes[0].end)))
		return TOKEN_NONE;
	return lexemes[0].token;
}

struct state *states_note_completion(struct states *states, struct row *row,
                                     struct bytes completion, size_t checks)
{
	size_t next = first_needed(states, row->prefix, completion);
	row_want(row, next);
	struct state *state = states_identify(states, row, checks);
	if (lexicon_would_join(states->lexicon, row->prefix, completion))
		return state;
	/* The start keeps the empty prefix. */
	if (state->has_completion ? row->prefix.size <= state->prefix.size &&
	                                    completion.size < state->completion.size
	                          : state->number > 0 || row->prefix.size == 0) {
		take_prefix(state, row->prefix, completion);
		state->expanded *= state->has_completion;
		state->has_completion = true;
	}
	/* A valid prefix is finished, but others in its state may need a token more. */
	if (next && state->row[next] != CELL_DEAD &&
	    (!state->next || completion.size < state->way_out.size)) {
		states->times_needed[state->next] -= state->next != TOKEN_NONE;
		states->times_needed[next]++;
		state->next = (uint16_t)next;
		state->way_out = snippet_of(completion);
	}
	return state;
}

bool states_have_passed(const struct states *states, uint32_t signature)
{
	bool knows_any = false;
	for (size_t i = 0; i < states->count; i++) {
		const struct state *state = states->items[i];
		if (state->has_completion && state->signature == signature)
			return true;
		knows_any |= state->has_completion && state->signature && !state->is_in_text;
	}
	return !knows_any;
}

void states_finish(struct states *states)
{
	for (size_t i = 0; i < states->count; i++) {
		buffer_finish(&states->items[i]->prefix);
		buffer_finish(&states->items[i]->completion);
		free(states->items[i]);
	}
}
