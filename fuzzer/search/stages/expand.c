/* expand.c: find the states that valid inputs pass through, and make a lead of each token that may
 * follow in each of them. */
#include <stdlib.h>

#include "base/bits.h"
#include "base/shrinker.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "search/agenda.h"
#include "search/plain.h"
#include "search/stage.h"

#define TOKENS_PER_TURN 160
#define STRAYS_PER_VISIT 24
#define TOKENS_REPLACED 8
#define SHORT_INNER_BYTES 12
#define GROWTH_TO_GO_STALE 4 /* of the runs */
#define CHECKS 12            /* of a state, as for states_identify */
#define OPENER_TESTS 4       /* for each token */

struct expanding {
	struct agenda prefixes;
	struct hash_map charges;
	uint8_t opener_tests[MAX_TOKENS];
	size_t next_stray;
	double balance; /* in favour of states, in runs */
};

/* The work on one prefix of a valid input. */
struct visit {
	struct expanding *expanding;
	const struct stage_context *context;
	struct stage_results *results;
	struct slot slot;
	struct row row;
};

/* The text ends in the token. */
static void test_as_opener(struct visit *visit, struct bytes text, size_t token)
{
	struct query *query = visit->context->query;
	const struct token *entry = &visit->context->lexicon->tokens[token];
	struct bytes opener = snippet_view(&entry->text);
	if (entry->opens || entry->kind == TOKEN_IS_QUOTED || row_is_in_text(&visit->row) ||
	    !is_punctuation(opener.data[opener.size - 1]) ||
	    visit->expanding->opener_tests[token] == OPENER_TESTS)
		return;
	visit->expanding->opener_tests[token]++;
	/* Some comments are allowed only on the first line. */
	struct bytes before = text.size > opener.size
	                              ? bytes_slice(text, 0, text.size - opener.size)
	                              : token_text(visit->context->lexicon, TOKEN_NEWLINE);
	struct snippet closer;
	uint8_t escape;
	/* After another mark, it may only be the second half of an opener. */
	if (is_punctuation(before.data[before.size - 1]) ||
	    !test_opener(query, before, opener, &closer, &escape))
		return;
	/* A comment may also stand at the very start, and twice. */
	struct snippet whole = snippet_of(opener);
	snippet_append_byte(&whole, ' ');
	snippet_append(&whole, snippet_view(&closer));
	bool is_comment =
		query_ask_one(query, snippet_view(&whole), snippet_view(&whole), before).kind ==
		query_ask_text(query, before).kind;
	ADD_RESULT(visit->results, RESULT_QUOTED, opener, snippet_view(&closer), escape,
	           .is_strong = is_comment);
}

/* A mark that draws a complaint of its own may be the start of something. */
static bool has_own_complaint(const struct row *row, const struct cell *cell)
{
	const struct token *token = &row->lexicon->tokens[cell->token];
	if (cell->answer.kind != VERDICT_INCORRECT || token->kind != TOKEN_IS_BASIC ||
	    token->opens || cell->answer.index < row->prefix.size + 1)
		return false;
	for (const struct cell *other = row->cells; other < row->cells + row->count; other++)
		if (other != cell && answers_alike(other->answer, cell->answer))
			return false;
	return true;
}

/* Strings, comments and white space are much the same in every state. */
static bool is_well_known(const struct visit *visit, size_t token)
{
	const struct token *entry = &visit->context->lexicon->tokens[token];
	if (row_is_in_text(&visit->row))
		return entry->kind == TOKEN_IS_QUOTED;
	return (entry->opens || entry->is_comment) && visit->context->states->times_live[token] > 2;
}

/* Away from a state's own prefix, only the tokens that still need a valid input are leads. */
static void offer_leads(struct visit *visit, const struct state *state, bool offers_all)
{
	const struct lexicon *lexicon = visit->context->lexicon;
	const struct row *row = &visit->row;
	struct buffer text = { 0 };
	for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
		if ((cell->value == CELL_DEAD && !(offers_all && has_own_complaint(row, cell))) ||
		    is_well_known(visit, cell->token))
			continue;
		bool is_like_name = (cell->value == CELL_LIKE_NAME && state->takes_any_word) ||
		                    (row->prefix.size > 0 &&
		                     lexicon->tokens[cell->token].kind == TOKEN_IS_WORD &&
		                     row_treats_words_as(row, cell->answer, 6));
		if (!offers_all && (lexicon->tokens[cell->token].is_used || is_like_name))
			continue;
		/* Many prefixes are in one state. */
		uint64_t offers = ++*agenda_charge(&visit->expanding->charges,
		                                   hash_of_four(5, state->number, cell->token, 0));
		if (!offers_all && (offers & (offers - 1)) != 0)
			continue;
		buffer_set(&text, row->prefix);
		lexicon_join(lexicon, &text, 0, token_text(lexicon, cell->token));
		ADD_RESULT(visit->results, RESULT_LEAD, buffer_view(&text), visit->slot.after,
		           cell->answer.signature, .is_like_name = is_like_name);
		test_as_opener(visit, buffer_view(&text), cell->token);
	}
	buffer_finish(&text);
}

/* An unknown token may follow in one construct alone, which the table cannot show until the token
 * is known. And where a name stands in a valid input, a reserved word shows by spoiling it. */
static void offer_slots(struct visit *visit, const struct state *state)
{
	struct slot slot = visit->slot;
	struct lexeme name = last_lexeme(visit->context->lexicon, slot.before);
	size_t first = lex_ends(visit->context->lexicon, slot.before).first;
	if (!state->is_in_text && !token_is_blank(visit->context->lexicon, name.token))
		ADD_RESULT(visit->results, RESULT_SLOT, slot.before,
		           .key = hash_of_four(state->number, first, 0, 2));
	if (!is_name(name.token) ||
	    query_is_valid(visit->context->query, slot.before, JUNK, slot.after))
		return;
	slot.before.size = name.start;
	ADD_RESULT(visit->results, RESULT_SLOT, slot.before, slot.after,
	           .key = hash_of_four(state->number, first,
	                               slot.after.size ? slot.after.data[0] : 0, 3));
}

/* A keyword that no valid input has used may belong here, as `else` does after an `if` statement.
 */
static void want_strays(struct visit *visit)
{
	const struct states *states = visit->context->states;
	const struct lexicon *lexicon = states->lexicon;
	for (size_t i = 0; i < lexicon->count && visit->row.count < STRAYS_PER_VISIT; i++) {
		size_t token = ++visit->expanding->next_stray % lexicon->count;
		if (lexicon->tokens[token].kind != TOKEN_IS_BASIC &&
		    !lexicon->tokens[token].is_used &&
		    rng_one_in(visit->context->rng, 1 + states->times_live[token] / 4))
			row_want(&visit->row, token);
	}
}

/* Where a whole input may stand within another, the two halves of that nest to any depth. It may
 * have to take the place of a few tokens. */
static void offer_frame(struct visit *visit, const struct state *state)
{
	const struct stage_context *context = visit->context;
	struct slot slot = visit->slot;
	struct bytes inner = corpus_pick_donor(context->corpus, context->rng);
	for (size_t draw = 0; draw < TOKENS_REPLACED && inner.size > SHORT_INNER_BYTES; draw++)
		inner = corpus_pick_donor(context->corpus, context->rng);
	struct text_ends inner_ends = lex_ends(context->lexicon, inner),
			 ends = lex_ends(context->lexicon, slot.before);
	if (state->is_in_text || is_valid(visit->row.own) || !ends.first ||
	    token_is_blank(context->lexicon, ends.first) || inner_ends.count < 2 ||
	    slot.before.size + slot.after.size > SNIPPET_MAX ||
	    state->row[inner_ends.first] == CELL_DEAD || !query_accepts(context->query, inner))
		return;
	struct batch batch = { 0 };
	struct lexeme lexemes[MAX_LEXEMES];
	size_t count = size_min(lex(context->lexicon, slot.after, lexemes), TOKENS_REPLACED);
	for (size_t i = 0; i < count; i++)
		batch_join(&batch, context->lexicon, slot.before, inner,
		           bytes_from(slot.after, lexemes[i].start));
	query_seek_valid(context->query, &batch);
	while (count > 0 && !batch_is_valid(&batch, count - 1))
		count--;
	if (count > 0) {
		struct bytes rest = bytes_from(slot.after, lexemes[count - 1].start);
		ADD_RESULT(visit->results, RESULT_FRAME, slot.before, rest,
		           .key = hash_of_four(ends.first, ends.keyword,
		                               token_is_blank(context->lexicon, ends.last)
		                                       ? ends.previous
		                                       : ends.last,
		                               3));
	}
	batch_finish(&batch);
}

static bool visit_prefix(struct visit *visit)
{
	struct hash_map *charges = &visit->expanding->charges;
	struct states *states = visit->context->states;
	struct task *task = agenda_take(&visit->expanding->prefixes, charges);
	if (!task)
		return false;
	for (size_t i = 0; i < TASK_KEYS && task->keys[i]; i++)
		++*agenda_charge(charges, task->keys[i]);
	struct buffer prefix = buffer_of(task->slot.before), rest = buffer_of(task->slot.after);
	make_plain(states->query, states->lexicon, &prefix, &rest);
	visit->slot = (struct slot){ buffer_view(&prefix), buffer_view(&rest) };
	states_init_row(states, &visit->row, visit->slot.before);
	if (visit->row.own.kind <= VERDICT_INCORRECT) {
		want_strays(visit);
		struct state *state =
			states_note_completion(states, &visit->row, visit->slot.after, CHECKS);
		if (state->expanded > 0)
			offer_leads(visit, state, false);
		else
			*agenda_charge(charges, task->keys[0]) /= 2;
		offer_slots(visit, state);
		offer_frame(visit, state);
	}
	row_finish(&visit->row);
	buffer_finish(&prefix);
	buffer_finish(&rest);
	free(task);
	return true;
}

struct tidying {
	struct states *states;
	struct state *state;
};

/* A shorter prefix must end in the same way, and be in the same state. */
static void test_prefixes(void *context, struct buffer *candidates, size_t count, bool *passes)
{
	const struct tidying *tidying = context;
	struct bytes old = buffer_view(&tidying->state->prefix);
	for (size_t i = 0; i < count; i++) {
		struct bytes prefix = buffer_view(&candidates[i]);
		if (prefix.size == 0 || prefix.data[prefix.size - 1] != old.data[old.size - 1] ||
		    !query_is_valid(tidying->states->query, prefix,
		                    buffer_view(&tidying->state->completion), NO_BYTES))
			continue;
		struct row row;
		states_init_row(tidying->states, &row, prefix);
		passes[i] = tidying->states->count < MAX_STATES &&
		            states_identify(tidying->states, &row, 0) == tidying->state;
		row_finish(&row);
	}
}

/* Whatever is built on a state inherits its clutter. */
static void tidy(struct states *states, struct state *state)
{
	struct buffer prefix = buffer_of(buffer_view(&state->prefix));
	shrink_fully(&prefix,
	             (struct shrink_test){ test_prefixes, &(struct tidying){ states, state } });
	buffer_finish(&state->prefix);
	state->prefix = prefix;
	make_plain(states->query, states->lexicon, &state->prefix, &state->completion);
}

/* The judge learns as it goes, and may no longer reject what it did. */
static bool is_stale(const struct states *states, const struct state *state)
{
	return states->query->runs > GROWTH_TO_GO_STALE * (state->expanded_at + QUERY_ROUND);
}

/* Of the states that have not been asked the newest tokens, older ones are asked more of them. */
static struct state *pick_state(const struct states *states)
{
	struct state *best = NULL;
	size_t least = SIZE_MAX;
	for (size_t i = 0; i < states->count; i++) {
		struct state *state = states->items[i];
		size_t wear = (state->expanded + TOKENS_PER_TURN / 2) * (i + 1);
		/* Until something is valid, all states may lead to it. */
		bool is_open = i == 0 || state->has_completion ||
		               (!states_start(states)->has_completion && state->prefix.size > 0 &&
		                !state->is_in_text);
		if (is_open &&
		    (state->expanded < states->lexicon->count || is_stale(states, state)) &&
		    wear < least) {
			best = state;
			least = wear;
		}
	}
	return best;
}

static bool expand_state(struct visit *visit)
{
	struct states *states = visit->context->states;
	struct state *state = pick_state(states);
	if (!state)
		return false;
	size_t first = state->expanded % states->lexicon->count;
	if (state->expanded == 0 && state->has_completion)
		tidy(states, state);
	state->expanded_at = first ? state->expanded_at : states->query->runs;
	visit->slot = (struct slot){ buffer_view(&state->prefix), buffer_view(&state->completion) };
	states_init_row(states, &visit->row, visit->slot.before);
	state->expanded = size_min(first + TOKENS_PER_TURN, states->lexicon->count);
	for (size_t token = first; token < state->expanded; token++) {
		row_want(&visit->row, token);
		states_forget(states, state, token);
	}
	states_fill(states, state, &visit->row);
	offer_leads(visit, state, true);
	if (first == 0)
		ADD_RESULT(visit->results, RESULT_SLOT, visit->slot.before,
		           .rest = state->is_in_text ? JUNK : NO_BYTES);
	row_finish(&visit->row);
	return true;
}

/* States get twice the share of prefixes, and work with nothing to do saves none up. */
static bool expand_run(void *opaque, const struct stage_context *context,
                       struct stage_results *results)
{
	struct expanding *expanding = opaque;
	struct visit visit = { expanding, context, results, .slot.before.size = 0 };
	/* The start is a state even before anything is valid. */
	if (context->states->count == 0) {
		states_init_row(context->states, &visit.row, NO_BYTES);
		states_identify(context->states, &visit.row, 0);
		row_finish(&visit.row);
	}
	uint64_t runs = context->query->runs;
	bool is_for_states = expanding->balance >= 0;
	if (!(is_for_states ? expand_state : visit_prefix)(&visit))
		return (is_for_states ? visit_prefix : expand_state)(&visit);
	expanding->balance += (double)(context->query->runs - runs + 1) * (is_for_states ? -1 : 2);
	return true;
}

static bool expand_hear(void *opaque, const struct stage_context *context,
                        const struct stage_result *result)
{
	struct expanding *expanding = opaque;
	const struct lexicon *lexicon = context->lexicon;
	if (result->kind != RESULT_PREFIX)
		return false;
	struct bytes text = result->text;
	struct text_ends ends = lex_ends(lexicon, text);
	size_t last = ends.last, previous = ends.previous, keyword = ends.keyword;
	uint64_t rest = bytes_hash(result->rest, 0);
	if ((*agenda_charge(&expanding->charges, hash_of_four(rest, last, previous, keyword)))++)
		return false;
	bool is_dull = token_is_blank(lexicon, last) || lexicon->tokens[last].opens;
	agenda_add(&expanding->prefixes, &expanding->charges,
	           (struct task){
			   .keys = { hash_of_four(rest, result->key, lexicon->tokens[last].kind, 1),
	                             hash_of_four(1, keyword ? keyword : last, 0, 0),
	                             hash_of_four(2, last, previous, 0),
	                             hash_of_four(3, last, keyword, 0),
	                             hash_of_four(4, ends.first, 0, 0) },
			   .level = (uint8_t)(bit_length(ends.count) +
	                                      bit_length(result->rest.size) + (is_dull ? 3 : 0)),
			   .slot = { text, result->rest },
		   });
	return false;
}

static void expand_finish(void *opaque)
{
	struct expanding *expanding = opaque;
	agenda_finish(&expanding->prefixes);
	hash_map_finish(&expanding->charges);
}

const struct stage expand_stage = {
	.name = "expand",
	.shares = { 70, 70 },
	.is_steady = true,
	.is_for_text = true,
	.state_size = sizeof(struct expanding),
	.run = expand_run,
	.hear = expand_hear,
	.finish = expand_finish,
};
