#include "search/walk.h"

#include <math.h>

#include "base/alloc.h"
#include "base/shrinker.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"

#define MAX_STEPS 40
#define MAX_TRIED_STEPS 200000
#define CHECKS 4 /* of a state, as for states_identify */
#define TIERS 3
#define WAYS_TRIED 48
#define CELLS_PER_TIER 100
#define MAX_SPLITS 12
#define PRIOR_OF_KEYWORD 0.5F
#define COST_OF_DOUBT 3.0F
#define EFFORT_FOR_NEW_STATE 80
#define MAX_RETURNS 8
#define MOST_SPELLINGS 30
#define MOST_TRIES 63
#define MAX_REJECTIONS 2
#define SHORT_WALK 8
#define FEW_WAYS_ON 3
#define DEAD_END_REPEATS 6 /* that a dead end counts for */

/* Costs are in bits: a step that costs one more is taken to be half as likely to lead out. */
#define COST_OF_WAY_OUT (-2.0F)
#define COST_OF_COMPLAINT 3.0F
#define COST_OF_LIKE_NAME 2.0F
#define COST_OF_REPEAT 2.0F
#define COST_OF_GIVING_UP 12.0F

struct step {
	size_t start; /* in the text */
	const struct state *state;
	size_t token;
	bool was_stuck;
};

/* The cheapest step from a state. */
struct choice {
	size_t token; /* or TOKEN_NONE */
	float cost;
	size_t ways_on; /* how many there are, other than white space */
};

struct walker {
	const struct stage_context *context;
	const struct goal *goal;
	struct slot slot;
	struct hash_map *tries;
	struct stage_results *results;
	struct buffer text;
	struct step steps[MAX_STEPS];
	size_t depth;
	size_t rejections;       /* of prefixes that it has gone on from */
	size_t returns;          /* to a state with no way out */
	double end;              /* of the effort */
	struct hash_map repeats; /* of steps, in this walk */
	struct batch batch;
};

/* An answer from the cache counts too, as it takes some time. */
static double effort_so_far(const struct stage_context *context)
{
	return (tracing_spent(context->tracing) + (double)context->query->questions) / 2;
}

static uint64_t count_of(const struct hash_map *counts, uint64_t key)
{
	const uint64_t *count = hash_map_find(counts, key);
	return count ? *count : 0;
}

static uint64_t key_of(const struct state *state, size_t token)
{
	return hash_of_four(state->number, token, 0, 0);
}

static bool follows_operand(const struct walker *walker)
{
	size_t last = walker->depth > 0 ? walker->steps[walker->depth - 1].token : TOKEN_NONE;
	return is_name(last) || last == TOKEN_NUMBER;
}

/* Adds a candidate: the text so far, and two pieces. */
static void propose(struct walker *walker, struct bytes piece, struct bytes rest)
{
	struct batch *batch = &walker->batch;
	batch_write(batch, buffer_view(&walker->text));
	lexicon_join(walker->context->lexicon, &batch->text, batch->open, piece);
	lexicon_join(walker->context->lexicon, &batch->text, batch->open, rest);
	batch_end(batch, 0);
}

/* A word that is valid as it stands, or that fares as a name does so far, may well be a name. */
bool goal_is_met(const struct stage_context *context, const struct goal *goal, struct bytes text)
{
	struct bytes prefix = goal->slot.before;
	if (!goal->needs_keyword || text.size == prefix.size)
		return true;
	struct lexeme word = last_lexeme(context->lexicon, prefix);
	struct snippet wrong = misspell(context->lexicon, lexeme_text(prefix, word), 0);
	struct bytes before = bytes_slice(prefix, 0, word.start);
	return !is_valid(query_ask_one(context->query, before, snippet_view(&wrong),
	                               bytes_slice(text, word.end, text.size))) ||
	       answers_alike(query_ask_one(context->query, before, snippet_view(&wrong), NO_BYTES),
	                     query_ask_one(context->query, prefix, NO_BYTES, NO_BYTES));
}

static void take_text(struct walker *walker, struct bytes text)
{
	walker->text.size = 0;
	buffer_append(&walker->text, text);
}

static bool take_valid(struct walker *walker, const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		if (batch_is_valid(batch, i) &&
		    goal_is_met(walker->context, walker->goal, batch_text(batch, i))) {
			take_text(walker, batch_text(batch, i));
			return true;
		}
	}
	return false;
}

/* How many states' worth of trust a token starts with. */
static float prior_of(const struct lexicon *lexicon, size_t token)
{
	return token > TOKEN_NUMBER && lexicon->tokens[token].kind == TOKEN_IS_BASIC &&
	                       lexicon->name_bytes[token_text(lexicon, token).data[0]]
	               ? 0.1F
	       : token == TOKEN_NEWLINE                                 ? 0.5F
	       : prior_holds(PRIOR_CLOSING, token_text(lexicon, token)) ? 2
	       : prior_holds(PRIOR_OPENING, token_text(lexicon, token)) ? 0.5F
	       : lexicon->tokens[token].kind == TOKEN_IS_WORD
	               ? (lexicon->tokens[token].is_used || !lexicon->tokens[token].is_reserved
	                          ? 0.2F
	                          : 1)
	               : 0.1F;
}

/* A whole string is a step, and a comment never. Nor is an opener, unless it closes here or the
 * plain string is refused. */
static bool is_way_on(const struct lexicon *lexicon, const struct state *state, size_t token)
{
	const struct token *entry = &lexicon->tokens[token];
	if ((token == TOKEN_CAPITAL_NAME && state_takes(state, TOKEN_NAME)) ||
	    (token == TOKEN_TAB && state->row[TOKEN_SPACE] != CELL_DEAD))
		return false;
	return state_takes(state, token) && !entry->is_comment &&
	       (state->is_in_text ? entry->kind != TOKEN_IS_QUOTED
	                          : !entry->opens || state->row[entry->opens] == CELL_DEAD);
}

static struct choice choose_token(struct walker *walker, const struct state *state,
                                  const struct row *row)
{
	const struct states *states = walker->context->states;
	const struct lexicon *lexicon = states->lexicon;
	/* A name that draws a complaint of its own may have to be declared. */
	uint32_t after_name = row_answer(row, TOKEN_NAME).signature;
	bool doubts_names =
		after_name != row->own.signature && !states_have_passed(states, after_name);
	struct choice best = { TOKEN_NONE, COST_OF_GIVING_UP, 0 };
	for (size_t token = TOKEN_NAME; token < lexicon->count; token++) {
		if (!is_way_on(lexicon, state, token))
			continue;
		best.ways_on += !token_is_blank(lexicon, token);
		uint64_t key = key_of(state, token);
		float wear = COST_OF_REPEAT * (float)count_of(&walker->repeats, key) /
		                     (token <= TOKEN_NUMBER && !follows_operand(walker) ? 4 : 1) +
		             log2f(1 + (float)size_min(count_of(walker->tries, key), MOST_TRIES));
		/* A loop is seldom the fault of a step that is known to lead out. */
		float cost = token == state->next
		                     ? COST_OF_WAY_OUT + wear / 3
		                     : wear + log2f(((float)states->times_live[token] + 2) /
		                                    ((float)states->times_needed[token] +
		                                     prior_of(lexicon, token)));
		cost += (state->row[token] >= CELL_COMPLAINT ? COST_OF_COMPLAINT : 0) +
		        (state->row[token] == CELL_LIKE_NAME && token != state->next
		                 ? COST_OF_LIKE_NAME
		                 : 0) +
		        (token <= TOKEN_NUMBER &&
		                         (follows_operand(walker) || row_refuses_ended_names(row) ||
		                          answers_alike(row->name, row->stray))
		                 ? COST_OF_COMPLAINT
		                 : 0) +
		        (doubts_names && (is_name(token) || state->row[token] == CELL_LIKE_NAME)
		                 ? COST_OF_COMPLAINT
		                 : 0) +
		        (float)rng_below(walker->context->rng, 256) / 256;
		if (cost < best.cost)
			best = (struct choice){ token, cost, best.ways_on };
	}
	return best;
}

/* 0 for the usual ways out, 1 for keywords that still lack a valid input, and 2 for the rest. */
static size_t tier_of(const struct states *states, size_t token)
{
	const struct token *entry = &states->lexicon->tokens[token];
	if (states->times_needed[token] > 0 ||
	    (entry->kind != TOKEN_IS_WORD && prior_of(states->lexicon, token) >= PRIOR_OF_KEYWORD))
		return 0;
	return entry->kind != TOKEN_IS_BASIC && !entry->is_used ? 1 : 2;
}

/* Cells that the state has are asked too, as they may show that this is another state. */
static void want_tier(struct walker *walker, struct row *row, size_t tier)
{
	const struct states *states = walker->context->states;
	size_t end = row->count + CELLS_PER_TIER, count = states->lexicon->count;
	size_t first = rng_below(walker->context->rng, count);
	for (size_t i = 0; i < count && row->count < end; i++)
		if (tier_of(states, (first + i) % count) == tier)
			row_want(row, (first + i) % count);
}

static bool is_promising(const struct walker *walker, const struct state *state,
                         struct choice choice)
{
	uint64_t key = key_of(state, choice.token);
	size_t earlier = 0;
	while (earlier < walker->depth && walker->steps[earlier].state != state)
		earlier++;
	return choice.cost < COST_OF_DOUBT &&
	       (earlier == walker->depth ||
	        (choice.token <= TOKEN_NUMBER && !follows_operand(walker))) &&
	       !(walker->goal->is_retry && count_of(walker->tries, key) > 0);
}

/* An unknown token may be what is missing. States with few ways on look alike, so the last tokens
 * count too. */
static void offer_slot(struct walker *walker, const struct state *state, size_t ways_on)
{
	const struct lexicon *lexicon = walker->context->lexicon;
	struct bytes text = buffer_view(&walker->text);
	struct text_ends ends = lex_ends(lexicon, text);
	size_t goal = last_token(lexicon, walker->slot.before);
	bool is_stuck = ways_on <= FEW_WAYS_ON;
	if (ends.last && token_is_blank(lexicon, ends.last))
		return;
	results_add(walker->results,
	            (struct stage_result){
			    RESULT_SLOT, text,
			    .key = hash_of_four(state->number, is_stuck ? ends.keyword : 0,
	                                        is_stuck ? ends.last : 0, 1),
			    .is_strong = is_stuck,
			    .goal = lexicon->tokens[goal].is_used ? TOKEN_NONE : (uint16_t)goal });
}

/* Where no token will do, the text may be in the midst of one. This adds a viable byte, as the
 * paper does, or a closer of several marks. */
static bool spell(struct walker *walker, const struct row *row, bool is_parted)
{
	struct batch *batch = &walker->batch;
	struct bytes_list pieces = { 0 };
	list_closers(row->prefix, &pieces);
	for (uint8_t byte = '0'; byte <= 'z' && !row_is_in_text(row); byte++)
		if (is_word_byte(byte))
			bytes_list_add(&pieces, (struct bytes){ &byte, 1 });
	batch_clear(batch);
	for (size_t i = 0; i < pieces.count; i++)
		if (is_parted && is_word_byte(pieces.items[i].data[0]))
			propose(walker, pieces.items[i], NO_BYTES);
		else
			batch_add(batch, row->prefix, pieces.items[i], NO_BYTES, 0);
	size_t spellings = batch->count;
	for (size_t i = 0; i < pieces.count && row_is_in_text(row); i++)
		batch_add(batch, row->prefix, pieces.items[i], walker->slot.after, 0);
	bytes_list_finish(&pieces);
	query_explore(row->query, batch);
	size_t chosen = 0, viable = 0;
	for (size_t i = 0; i < spellings; i++) {
		struct bytes text = batch_text(batch, i);
		if (is_viable(batch_answer(batch, i)) && !is_space(text.data[text.size - 1]) &&
		    !(row_is_in_text(row) &&
		      is_viable(query_ask_one(row->query, text, JUNK, NO_BYTES))) &&
		    rng_one_in(walker->context->rng, ++viable))
			chosen = i;
	}
	if (take_valid(walker, batch))
		return true;
	/* If any letter will do, the target has only not judged the word yet. */
	if (viable == 0 || viable > MOST_SPELLINGS)
		return false;
	take_text(walker, batch_text(batch, chosen));
	return true;
}

/* Whether a known way out ends the input from here. */
static bool try_short_cuts(struct walker *walker, const struct state *state, const struct row *row)
{
	batch_clear(&walker->batch);
	for (size_t i = 0; i < row->count; i++)
		if (is_valid(row->cells[i].answer) && row->cells[i].value != CELL_DEAD)
			propose(walker, token_text(row->lexicon, row->cells[i].token), NO_BYTES);
	propose(walker, snippet_view(&state->way_out), NO_BYTES);
	propose(walker, NO_BYTES, walker->slot.after);
	propose(walker, snippet_view(&state->way_out), walker->slot.after);
	query_explore(row->query, &walker->batch);
	return take_valid(walker, &walker->batch);
}

/* The way out may be a token that is nothing special elsewhere, with what usually follows it. */
static bool try_each_way(struct walker *walker, const struct state *state)
{
	const struct lexicon *lexicon = walker->context->lexicon;
	struct batch *batch = &walker->batch;
	batch_clear(batch);
	size_t first = rng_below(walker->context->rng, lexicon->count);
	for (size_t i = 0; i < lexicon->count && batch->count < WAYS_TRIED; i++) {
		size_t token = (first + i) % lexicon->count;
		if (!is_way_on(lexicon, state, token) || state->row[token] == CELL_LIKE_NAME ||
		    !lexicon->tokens[token].is_used)
			continue;
		struct ending_list endings = endings_find(walker->context->endings,
		                                          ending_key(ENDING_AFTER_TOKEN, token));
		batch_write(batch, buffer_view(&walker->text));
		const struct bytes pieces[] = { token_text(lexicon, token),
			                        endings.count ? snippet_view(endings.items)
			                                      : NO_BYTES,
			                        walker->slot.after };
		for (size_t k = 0; k < COUNT_OF(pieces); k++)
			lexicon_join(lexicon, &batch->text, batch->open, pieces[k]);
		batch_end(batch, 0);
	}
	query_explore(walker->context->query, batch);
	return take_valid(walker, batch);
}

/* Whether white space has changed nothing. Where no token could follow without it, that is sure
 * only once the tokens have been asked again. */
static bool is_idle(const struct walker *walker, const struct state *state, bool is_sure)
{
	const struct step *last = &walker->steps[walker->depth > 0 ? walker->depth - 1 : 0];
	return walker->depth > 0 && last->state == state && (is_sure || !last->was_stuck) &&
	       token_is_blank(walker->context->lexicon, last->token);
}

/* Goes a token further, or to the end. False at a dead end. */
static bool go_on(struct walker *walker, struct row *row)
{
	struct states *states = walker->context->states;
	const struct lexicon *lexicon = row->lexicon;
	struct state *state = states_identify(states, row, CHECKS), *assumed;
	if (is_idle(walker, state, false))
		return false;
	/* If the chosen token fares otherwise than the row says, this is another state. */
	struct choice choice;
	size_t tier = 0;
	for (size_t rounds = 0; rounds < MAX_SPLITS; rounds++) {
		if (try_short_cuts(walker, state, row))
			return true;
		choice = choose_token(walker, state, row);
		bool needs_cells =
			tier < TIERS && effort_so_far(walker->context) < walker->end &&
			!is_promising(walker, state, choice) &&
			(tier > 0 ||
		         (*hash_map_at(
				 &walker->repeats,
				 key_of(state,
		                        MAX_TOKENS +
		                                2 * is_space(
							    row->prefix.size
								    ? row->prefix.data
									      [row->prefix.size - 1]
								    : 0))))++ < 2);
		if (needs_cells)
			want_tier(walker, row, tier++);
		row_want(row, choice.token);
		assumed = state;
		state = states_identify(states, row, 0);
		if (state == assumed && !needs_cells)
			break;
	}
	if (is_idle(walker, state, true))
		return false;
	size_t token = choice.token, ways_on = choice.ways_on;
	if (try_short_cuts(walker, state, row) || (tier == TIERS && try_each_way(walker, state)))
		return true;
	bool may_spell = !follows_operand(walker);
	bool takes_space = state_takes(state, TOKEN_SPACE);
	if (is_viable(row->own) && !state->is_in_text && (takes_space || ways_on > 0) &&
	    (!state->has_completion || ways_on == 0))
		offer_slot(walker, state, ways_on);
	walker->returns += token != state->next &&
	                   (*hash_map_at(&walker->repeats, key_of(state, MAX_TOKENS + 1)))++ > 0;
	walker->steps[walker->depth++] =
		(struct step){ walker->text.size, state, token, ways_on == 0 };
	++*hash_map_at(&walker->repeats, key_of(state, token));

	if ((ways_on == 0 || (state->is_in_text && walker->depth == 1 && !state->next)) &&
	    is_viable(row->own) && may_spell && spell(walker, row, takes_space))
		return true;
	if (token == TOKEN_NONE) {
		walker->depth--;
		return false;
	}
	lexicon_join(lexicon, &walker->text, 0, token_text(lexicon, token));
	return true;
}

/* A cut must not join a keyword to what follows, and make a mere name of it. */
static void test_completions(void *context, struct buffer *candidates, size_t count, bool *passes)
{
	struct walker *walker = context;
	const struct lexicon *lexicon = walker->context->lexicon;
	batch_clear(&walker->batch);
	for (size_t i = 0; i < count; i++) {
		struct bytes completion = buffer_view(&candidates[i]);
		if (lexicon_would_join(lexicon, walker->slot.before, completion) ==
		    lexicon_would_join(lexicon, walker->slot.before,
		                       bytes_slice(buffer_view(&walker->text),
		                                   walker->slot.before.size, walker->text.size)))
			batch_add(&walker->batch, walker->slot.before, completion, NO_BYTES, i);
	}
	query_explore(walker->context->query, &walker->batch);
	for (size_t i = 0; i < walker->batch.count; i++)
		passes[walker->batch.items[i].tag] =
			batch_is_valid(&walker->batch, i) &&
			goal_is_met(walker->context, walker->goal, batch_text(&walker->batch, i));
}

/* A line break that only parts two words must not pass for a way out. */
static void make_blanks_plain(struct walker *walker, struct buffer *completion)
{
	for (size_t i = 0; i < completion->size; i++) {
		uint8_t byte = completion->data[i];
		completion->data[i] = ' ';
		if (!is_space(byte) ||
		    !is_valid(query_ask_one(walker->context->query, walker->slot.before,
		                            buffer_view(completion), NO_BYTES)))
			completion->data[i] = byte;
	}
}

static void note_completions(struct walker *walker, struct bytes completion)
{
	struct states *states = walker->context->states;
	take_text(walker, walker->slot.before);
	buffer_append(&walker->text, completion);
	struct bytes text = buffer_view(&walker->text);
	for (size_t at = walker->slot.before.size; at < text.size;) {
		struct slot slot = { bytes_slice(text, 0, at), bytes_slice(text, at, text.size) };
		struct row row;
		states_init_row(states, &row, slot.before);
		states_note_completion(states, &row, slot.after, CHECKS);
		row_finish(&row);
		at += text.data[at] == ' ' && at + 1 < text.size;
		at = lex_one(states->lexicon, text, at).end;
	}
}

static bool search(struct walker *walker, size_t effort)
{
	const struct stage_context *context = walker->context;
	double start = effort_so_far(context);
	size_t known = context->states->count;
	while (!query_accepts(context->query, buffer_view(&walker->text)) ||
	       !goal_is_met(context, walker->goal, buffer_view(&walker->text))) {
		/* A new state is progress, and earns the walk as much again as its row costs. */
		walker->end = start + (double)(effort + size_min((context->states->count - known) *
		                                                         EFFORT_FOR_NEW_STATE,
		                                                 2 * effort));
		if (effort_so_far(context) > walker->end || context->query->stopped ||
		    walker->depth == MAX_STEPS || walker->returns > MAX_RETURNS)
			return false;
		struct buffer prefix = { 0 };
		buffer_append(&prefix, buffer_view(&walker->text));
		struct row row;
		states_init_row(context->states, &row, buffer_view(&prefix));
		/* A rejection may be of a token that is half typed, but hardly of several. */
		bool has_moved = (row.own.kind == VERDICT_INCOMPLETE ||
		                  (row.own.kind == VERDICT_INCORRECT &&
		                   walker->rejections++ < MAX_REJECTIONS)) &&
		                 go_on(walker, &row);
		row_finish(&row);
		buffer_finish(&prefix);
		if (has_moved)
			continue;
		if (walker->depth == 0)
			return false;
		const struct step *wrong = &walker->steps[--walker->depth];
		/* After a step that is known to be good, what is missing is an unknown token. */
		if (wrong->token == wrong->state->next &&
		    !token_is_blank(context->lexicon, wrong->token) &&
		    row.own.kind == VERDICT_INCOMPLETE)
			return false;
		*hash_map_at(&walker->repeats, key_of(wrong->state, wrong->token)) +=
			DEAD_END_REPEATS;
		*hash_map_at(walker->tries, key_of(wrong->state, wrong->token)) += DEAD_END_REPEATS;
		walker->text.size = wrong->start;
	}
	return true;
}

bool walk(const struct stage_context *context, const struct goal *goal, struct hash_map *tries,
          struct buffer *completion, struct stage_results *results)
{
	struct slot slot = goal->slot;
	struct walker walker = { context, goal, slot, tries, .results = results };
	if (tries->count > MAX_TRIED_STEPS)
		hash_map_finish(tries);
	take_text(&walker, slot.before);
	bool has_ended = search(&walker, goal->effort);
	/* A walk that was only cut short should go the same way again. */
	bool has_gone_astray = walker.returns > 0 || walker.depth > SHORT_WALK;
	for (size_t i = 0; i < walker.depth; i++) {
		uint64_t *count =
			hash_map_at(tries, key_of(walker.steps[i].state, walker.steps[i].token));
		*count = has_ended ? 0 : *count + has_gone_astray;
	}
	if (has_ended) {
		buffer_append(completion, bytes_slice(buffer_view(&walker.text), slot.before.size,
		                                      walker.text.size));
		shrink_fully(completion, (struct shrink_test){ test_completions, &walker });
		make_blanks_plain(&walker, completion);
		note_completions(&walker, buffer_view(completion));
	}
	buffer_finish(&walker.text);
	hash_map_finish(&walker.repeats);
	batch_finish(&walker.batch);
	return has_ended;
}
