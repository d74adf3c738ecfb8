#include "search/walk.h"

#include "base/shrinker.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "search/trail.h"

#define CHECKS 4 /* of a state, as for states_identify */
#define MAX_SPLITS 12
#define SEARCHES_PER_STATE 2 /* through the tiers, in one walk */
#define WAYS_TRIED 48
#define EFFORT_FOR_NEW_STATE 80
#define MAX_RETURNS 8
#define MAX_REJECTIONS 2
#define MAX_REPEATS 2U /* of a complaint that no valid input has passed through */
#define MOST_SPELLINGS 30
#define FEW_WAYS_ON 3
#define COST_IF_STUCK 5 /* of the best step */

struct walker {
	const struct stage_context *context;
	const struct lead *lead;
	struct stage_results *results;
	struct buffer *completion;
	struct trail trail;
	struct buffer text;
	struct hash_map searches; /* of each state, and sightings of each complaint */
	struct batch batch;
	double end; /* of the effort */
	bool has_arrived;
};

/* An answer from the cache counts too, as it takes some time. */
static double effort_so_far(const struct stage_context *context)
{
	return (tracing_spent(context->tracing) + (double)context->query->questions) / 2;
}

static void propose(struct walker *walker, struct bytes piece, struct bytes rest)
{
	batch_join(&walker->batch, walker->context->lexicon, buffer_view(&walker->text), piece,
	           rest);
}

static bool arrives(struct walker *walker)
{
	walker->has_arrived =
		lead_try(walker->context, walker->lead, &walker->batch, walker->completion);
	return walker->has_arrived;
}

/* Whether a known way out ends the input from here. */
static bool try_short_cuts(struct walker *walker, const struct state *state, const struct row *row)
{
	batch_clear(&walker->batch);
	for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++)
		if (is_valid(cell->answer) && cell->value != CELL_DEAD)
			propose(walker, token_text(row->lexicon, cell->token), NO_BYTES);
	propose(walker, snippet_view(&state->way_out), NO_BYTES);
	propose(walker, snippet_view(&row->closers), NO_BYTES);
	propose(walker, NO_BYTES, walker->lead->slot.after);
	propose(walker, snippet_view(&state->way_out), walker->lead->slot.after);
	return arrives(walker);
}

/* The way out may be a token that is nothing special elsewhere, with what usually follows it. */
static bool try_each_way(struct walker *walker, const struct state *state)
{
	const struct lexicon *lexicon = walker->context->lexicon;
	struct buffer piece = { 0 };
	batch_clear(&walker->batch);
	size_t first = rng_below(walker->context->rng, lexicon->count);
	for (size_t i = 0; i < lexicon->count && walker->batch.count < WAYS_TRIED; i++) {
		size_t token = (first + i) % lexicon->count;
		if (!is_way_on(lexicon, state, token) || state->row[token] == CELL_LIKE_NAME ||
		    !lexicon->tokens[token].is_used)
			continue;
		struct ending_list endings = endings_find(walker->context->endings,
		                                          ending_key(ENDING_AFTER_TOKEN, token));
		buffer_set(&piece, token_text(lexicon, token));
		lexicon_join(lexicon, &piece, 0,
		             endings.count ? snippet_view(endings.items) : NO_BYTES);
		propose(walker, buffer_view(&piece), walker->lead->slot.after);
	}
	buffer_finish(&piece);
	return arrives(walker);
}

/* Where no token will do, the text may be in the midst of one. This adds a viable byte, as the
 * paper does, or a closer of several marks. */
static bool spell(struct walker *walker, const struct row *row, bool is_parted)
{
	struct batch *batch = &walker->batch;
	struct bytes_list pieces = { 0 };
	bool is_in_text = row_is_in_text(row);
	list_closers(row->prefix, &pieces);
	for (uint8_t byte = '0'; byte <= 'z' && !is_in_text; byte++)
		if (is_word_byte(byte))
			bytes_list_add(&pieces, (struct bytes){ &byte, 1 });
	batch_clear(batch);
	for (size_t i = 0; i < pieces.count; i++)
		if (is_parted && is_word_byte(pieces.items[i].data[0]))
			propose(walker, pieces.items[i], NO_BYTES);
		else
			batch_add(batch, row->prefix, pieces.items[i], NO_BYTES, 0);
	size_t count = batch->count, chosen = 0, viable = 0;
	for (size_t i = 0; i < pieces.count && is_in_text; i++)
		batch_add(batch, row->prefix, pieces.items[i], walker->lead->slot.after, 0);
	bytes_list_finish(&pieces);
	query_explore(row->query, batch); /* exactly, which arrives would not do */
	if (arrives(walker))
		return true;
	for (size_t i = 0; i < count; i++) {
		struct bytes text = batch_text(batch, i);
		if (is_viable(batch_answer(batch, i)) && !ends_in_space(text) &&
		    !(is_in_text && query_is_viable(row->query, text, JUNK, NO_BYTES)) &&
		    rng_one_in(walker->context->rng, ++viable))
			chosen = i;
	}
	/* If any letter will do, the target has only not judged the word yet. */
	if (viable == 0 || viable > MOST_SPELLINGS)
		return false;
	buffer_set(&walker->text, batch_text(batch, chosen));
	return true;
}

/* An unknown token may be what is missing. States with few ways on look alike, so the last tokens
 * count too. */
static void offer_slot(struct walker *walker, struct bytes text, struct step step)
{
	const struct lexicon *lexicon = walker->context->lexicon;
	struct text_ends ends = lex_ends(lexicon, text);
	size_t opener = last_token(lexicon, walker->lead->slot.before);
	bool is_stuck = step.ways_on <= FEW_WAYS_ON;
	uint64_t key =
		hash_of_four(step.state->number, is_stuck * ends.keyword, is_stuck * ends.last, 1);
	if (!ends_in_space(text))
		ADD_RESULT(walker->results, RESULT_SLOT, text, .key = key, .is_strong = is_stuck,
		           .construct =
		                   lexicon->tokens[opener].is_used ? TOKEN_NONE : (uint16_t)opener);
}

/* Whether white space has changed nothing. Where no token could follow without it, that is sure
 * only once the tokens have been asked again. */
static bool is_idle(const struct trail *trail, const struct state *state, bool is_sure)
{
	const struct step *last = &trail->steps[trail->depth > 0 ? trail->depth - 1 : 0];
	return trail->depth > 0 && last->state == state && (is_sure || last->ways_on > 0) &&
	       token_is_blank(trail->states->lexicon, last->token);
}

/* Asks about tokens until there is a good step, and about that step's own. If one fares otherwise
 * than the table says, this is another state. The walk may arrive meanwhile. */
static struct step find_step(struct walker *walker, struct state *state, struct row *row)
{
	struct step step = { state, .token = TOKEN_NONE };
	size_t tier = 0;
	for (size_t round = 0; round < MAX_SPLITS && !try_short_cuts(walker, state, row); round++) {
		step = trail_choose(&walker->trail, state, row);
		uint64_t key = hash_of_four(state->number, ends_in_space(row->prefix), 0, 0);
		/* Where a keyword needs one certain token, nothing but asking them all will find
		 * it. */
		bool is_stuck = step.cost > COST_IF_STUCK && walker->lead->needs_keyword &&
		                is_viable(row->own) && state_takes(state, TOKEN_SPACE) &&
		                row->count + 1 < size_min(row->lexicon->count, MAX_CELLS);
		bool needs_cells =
			(is_stuck ||
		         (tier < TIERS && effort_so_far(walker->context) < walker->end &&
		          !trail_trusts(&walker->trail, step, tier, walker->lead->is_retry))) &&
			(tier > 0 || (*hash_map_at(&walker->searches, key))++ < SEARCHES_PER_STATE);
		if (needs_cells)
			trail_want_tier(&walker->trail, row, tier++);
		row_want(row, step.token);
		state = states_identify(walker->context->states, row, 0);
		if (state == step.state && !needs_cells)
			break;
	}
	if (!walker->has_arrived && !try_short_cuts(walker, state, row) && tier >= TIERS)
		try_each_way(walker, state);
	return step;
}

/* Goes a token further, or to the end. False at a dead end. */
static bool go_on(struct walker *walker, struct row *row)
{
	struct trail *trail = &walker->trail;
	row_want(row, row_closer(row));
	row_want(row, TOKEN_CAPITAL_NAME);
	row_want(row, TOKEN_SPACE);
	struct state *first = states_identify(walker->context->states, row, CHECKS);
	if (is_idle(trail, first, false))
		return false;
	struct step step = find_step(walker, first, row);
	const struct state *state = step.state;
	if (walker->has_arrived || is_idle(trail, state, true))
		return walker->has_arrived;
	bool is_stuck = step.ways_on == 0, takes_space = state_takes(state, TOKEN_SPACE);
	if (is_viable(row->own) && !state->is_in_text &&
	    (is_stuck ? takes_space : !state->has_completion))
		offer_slot(walker, row->prefix, step);
	bool may_be_half_typed =
		is_viable(row->own) && !trail_ends_in_operand(trail) &&
		(is_stuck || (state->is_in_text && trail->depth == 0 && !state->next));
	trail_push(trail, step);
	if (may_be_half_typed && spell(walker, row, takes_space))
		return true;
	trail->depth -= step.token == TOKEN_NONE;
	lexicon_join(row->lexicon, &walker->text, 0, token_text(row->lexicon, step.token));
	return step.token != TOKEN_NONE;
}

/* False if there is nothing to go back to. After a step that is known to be good, what is missing
 * is an unknown token. */
static bool go_back(struct walker *walker, struct answer dead_end)
{
	struct trail *trail = &walker->trail;
	if (trail->depth == 0)
		return false;
	const struct step *last = &trail->steps[trail->depth - 1];
	if (last->token == last->state->next && dead_end.kind == VERDICT_INCOMPLETE &&
	    !token_is_blank(trail->states->lexicon, last->token))
		return false;
	walker->text.size = trail_retreat(trail).start;
	return true;
}

/* A complaint that junk would put an end to may come from a pass after the parser. If it comes
 * again after further tokens, it is about an earlier one. */
static bool is_too_late(struct walker *walker, const struct row *row)
{
	uint32_t complaint = row->own.signature;
	if (complaint == row->junk.signature || row_is_in_text(row) ||
	    states_have_passed(walker->context->states, complaint))
		return false;
	/* One that has been late in an earlier walk is taken to be so at once. */
	uint64_t *lateness = hash_map_at(walker->trail.tries, mix_bits(complaint));
	uint64_t sightings = ++*hash_map_at(&walker->searches, mix_bits(complaint));
	*lateness += sightings > MAX_REPEATS;
	return sightings + (*lateness ? MAX_REPEATS : 0) > MAX_REPEATS + 2 * walker->lead->is_retry;
}

static void search(struct walker *walker)
{
	const struct stage_context *context = walker->context;
	double start = effort_so_far(context);
	size_t known = context->states->count, effort = walker->lead->effort, rejections = 0;
	struct buffer prefix = { 0 };
	for (bool goes_on = true; goes_on && !walker->has_arrived;) {
		/* A new state is progress, and earns the walk as much again as its row costs. */
		size_t earned = (context->states->count - known) *
		                size_max(EFFORT_FOR_NEW_STATE, context->lexicon->count / 2);
		walker->end =
			start +
			(double)(effort +
		                 size_min(earned,
		                          2 * size_max(effort, walker->lead->needs_keyword *
		                                                       context->lexicon->count)));
		batch_clear(&walker->batch);
		propose(walker, NO_BYTES, NO_BYTES);
		if (arrives(walker) || effort_so_far(context) > walker->end ||
		    context->query->stopped || walker->trail.depth == MAX_STEPS ||
		    walker->trail.returns > MAX_RETURNS)
			break;
		struct row row;
		buffer_set(&prefix, buffer_view(&walker->text));
		states_init_row(context->states, &row, buffer_view(&prefix));
		/* A rejection may be of a token that is half typed, but hardly of several. */
		bool may_go_on =
			row.own.kind == VERDICT_INCOMPLETE ||
			(row.own.kind == VERDICT_INCORRECT && rejections++ < MAX_REJECTIONS);
		goes_on = !is_too_late(walker, &row) &&
		          ((may_go_on && go_on(walker, &row)) || go_back(walker, row.own));
		row_finish(&row);
	}
	buffer_finish(&prefix);
}

/* A cut must not join a keyword to what follows, and make a mere name of it. The walker's text is
 * the completion before any cuts. */
static void test_completions(void *context, struct buffer *candidates, size_t count, bool *passes)
{
	struct walker *walker = context;
	const struct lexicon *lexicon = walker->context->lexicon;
	struct batch *batch = &walker->batch;
	struct bytes start = walker->lead->slot.before;
	bool joins = lexicon_would_join(lexicon, start, buffer_view(&walker->text));
	batch_clear(batch);
	for (size_t i = 0; i < count; i++)
		if (lexicon_would_join(lexicon, start, buffer_view(&candidates[i])) == joins)
			batch_add(batch, start, buffer_view(&candidates[i]), NO_BYTES, i);
	query_seek_valid(walker->context->query, batch);
	for (size_t i = 0; i < batch->count; i++)
		passes[batch->items[i].tag] =
			batch_is_valid(batch, i) &&
			lead_is_finished(walker->context, walker->lead, batch_text(batch, i));
}

static void tidy(struct walker *walker, struct buffer *completion)
{
	buffer_set(&walker->text, buffer_view(completion));
	shrink_fully(completion, (struct shrink_test){ test_completions, walker });
	/* A line break that only parts two words must not pass for a way out. */
	for (size_t i = 0; i < completion->size; i++) {
		uint8_t byte = completion->data[i];
		completion->data[i] = ' ';
		if (!is_space(byte) ||
		    !query_is_valid(walker->context->query, walker->lead->slot.before,
		                    buffer_view(completion), NO_BYTES))
			completion->data[i] = byte;
	}
}

static void note_completions(struct states *states, struct bytes text, size_t at)
{
	while (at < text.size) {
		struct row row;
		states_init_row(states, &row, bytes_slice(text, 0, at));
		states_note_completion(states, &row, bytes_from(text, at), CHECKS);
		row_finish(&row);
		at += text.data[at] == ' ' && at + 1 < text.size;
		at = lex_one(states->lexicon, text, at).end;
	}
}

bool walk(const struct stage_context *context, const struct lead *lead, struct hash_map *tries,
          struct buffer *completion, struct stage_results *results)
{
	struct walker walker = { context, lead, results, completion,
		                 .trail = { context->states, context->rng, .tries = tries } };
	buffer_set(&walker.text, lead->slot.before);
	search(&walker);
	trail_finish(&walker.trail, walker.has_arrived);
	if (walker.has_arrived) {
		tidy(&walker, completion);
		buffer_set(&walker.text, lead->slot.before);
		buffer_append(&walker.text, buffer_view(completion));
		note_completions(context->states, buffer_view(&walker.text),
		                 lead->slot.before.size);
	}
	buffer_finish(&walker.text);
	hash_map_finish(&walker.searches);
	batch_finish(&walker.batch);
	return walker.has_arrived;
}
