#include "search/trail.h"

#include <math.h>

#include "lexicon/priors.h"

#define CELLS_PER_TIER 100
#define DEAD_END_REPEATS 6 /* that a dead end counts for */
#define MOST_TRIES 63      /* that count against a step */
#define MAX_TRIED_STEPS 200000
#define SHORT_WALK 8

/* Costs are in bits: a step that costs one more is taken to be half as likely to lead out. */
#define COST_OF_WAY_OUT (-2.0F)
#define COST_OF_DOUBT 3.0F
#define COST_OF_LIKE_NAME 2.0F
#define COST_OF_REPEAT 2.0F
#define COST_OF_GIVING_UP 12.0F

static uint64_t key_of(const struct state *state, size_t token)
{
	return hash_of_four(state->number, token, 0, 0);
}

/* In how many states the token is taken to be the way out, before it has been in any. */
static float prior_of(const struct lexicon *lexicon, size_t token)
{
	const struct token *entry = &lexicon->tokens[token];
	struct bytes text = token_text(lexicon, token);
	if (entry->kind == TOKEN_IS_WORD)
		return entry->is_reserved && !entry->is_used ? 0.5F : 0.2F;
	if (token > TOKEN_NUMBER && text.size == 1 && lexicon->name_bytes[text.data[0]])
		return 0.1F;
	if (token == TOKEN_NEWLINE || prior_holds(PRIOR_OPENING, text))
		return 0.5F;
	return prior_holds(PRIOR_CLOSING, text) ? 2 : 0.1F;
}

/* A whole string is a step, and a comment never. Nor is an opener, unless it closes here or the
 * plain string is refused. */
bool is_way_on(const struct lexicon *lexicon, const struct state *state, size_t token)
{
	const struct token *entry = &lexicon->tokens[token];
	if ((token == TOKEN_CAPITAL_NAME && state_takes(state, TOKEN_NAME)) ||
	    (token == TOKEN_TAB && state->row[TOKEN_SPACE] != CELL_DEAD))
		return false;
	return state_takes(state, token) && !entry->is_comment &&
	       (state->is_in_text ? entry->kind != TOKEN_IS_QUOTED
	                          : !entry->opens || state->row[entry->opens] == CELL_DEAD);
}

/* A loop is seldom the fault of a way out, or of an operand where one is due. */
static float cost_of(const struct trail *trail, const struct state *state, size_t token,
                     size_t closer)
{
	const struct states *states = trail->states;
	uint64_t key = key_of(state, token);
	bool is_due = is_operand(states->lexicon, token) && !trail_ends_in_operand(trail);
	float wear = COST_OF_REPEAT * (float)hash_map_get(&trail->repeats, key) /
	                     (is_due ? 4.0F : 1.0F) +
	             log2f(1 + (float)size_min(hash_map_get(trail->tries, key), MOST_TRIES));
	if (token == state->next)
		return COST_OF_WAY_OUT + wear / 3;
	if (token == closer)
		return wear;
	float needed = (float)states->times_needed[token] + prior_of(states->lexicon, token);
	return wear + log2f(((float)states->times_live[token] + 2) / needed) +
	       (state->row[token] == CELL_LIKE_NAME ? COST_OF_LIKE_NAME : 0);
}

/* Sets, for each token, how many signs there are that it is viable only in appearance. */
static void count_doubts(const struct trail *trail, const struct state *state,
                         const struct row *row, bool doubts_names, uint8_t *doubts)
{
	const struct lexicon *lexicon = row->lexicon;
	/* An operand may not have been judged yet. */
	bool doubts_operands = trail_ends_in_operand(trail) || row_refuses_ended_names(row) ||
	                       answers_alike(row->name, row->stray);
	for (size_t token = 0; token < lexicon->count; token++) {
		bool is_unmatched = is_bracket(token_text(lexicon, token).data[0], 1) &&
		                    token != row_closer(row) && token != state->next;
		/* An open string hides what is wrong with it. */
		bool opens = lexicon->tokens[token].opens && !state->is_in_text;
		doubts[token] =
			(uint8_t)((state->row[token] >= CELL_COMPLAINT) + is_unmatched + 2 * opens +
		                  (doubts_operands && is_operand(lexicon, token)) +
		                  (doubts_names &&
		                   (is_name(token) || state->row[token] == CELL_LIKE_NAME)));
	}
	/* Where some tokens put an end to the complaint, the others are hardly what it asks for. */
	const struct cell *end = row->cells + row->answered;
	bool has_cure = false;
	for (const struct cell *cell = row->cells; cell < end; cell++)
		has_cure |= cell->answer.signature != row->own.signature &&
		            is_way_on(lexicon, state, cell->token) &&
		            !lexicon->tokens[cell->token].opens &&
		            !token_is_blank(lexicon, cell->token);
	for (const struct cell *cell = row->cells; has_cure && cell < end; cell++)
		if (cell->answer.signature == row->own.signature && cell->token != state->next &&
		    cell->token != row_closer(row))
			doubts[cell->token]++;
}

struct step trail_choose(struct trail *trail, const struct state *state, const struct row *row)
{
	const struct lexicon *lexicon = row->lexicon;
	/* A name that draws a complaint of its own may have to be declared, or be a capital. */
	uint32_t named = row_answer(row, TOKEN_NAME).signature;
	bool is_name_odd = named != row->own.signature && !states_have_passed(trail->states, named);
	uint8_t doubts[MAX_TOKENS];
	count_doubts(trail, state, row, is_name_odd && state_takes(state, TOKEN_NUMBER), doubts);
	struct step best = { state, TOKEN_NONE, COST_OF_GIVING_UP, .start = row->prefix.size };
	for (size_t token = TOKEN_NAME; token < lexicon->count; token++) {
		if (!is_way_on(lexicon, state, token))
			continue;
		best.ways_on += !token_is_blank(lexicon, token) &&
		                (!lexicon->tokens[token].opens || state->is_in_text);
		float cost = cost_of(trail, state, token, row_closer(row)) +
		             COST_OF_DOUBT * (float)doubts[token] +
		             (float)rng_below(trail->rng, 256) / 256;
		if (cost < best.cost) {
			best.token = token;
			best.cost = cost;
		}
	}
	struct answer capital = row_answer(row, TOKEN_CAPITAL_NAME);
	if (best.token == TOKEN_NAME && is_name_odd && is_viable(capital) &&
	    states_have_passed(trail->states, capital.signature))
		best.token = TOKEN_CAPITAL_NAME;
	return best;
}

/* Coming back to a state suggests that it stands for two. */
bool trail_trusts(const struct trail *trail, struct step step, size_t tier, bool is_retry)
{
	bool is_back = false;
	for (size_t i = 0; i < trail->depth; i++)
		is_back |= trail->steps[i].state == step.state;
	return step.cost < COST_OF_DOUBT && (tier > 0 || step.token == step.state->next) &&
	       (!is_back || (is_operand(trail->states->lexicon, step.token) &&
	                     !trail_ends_in_operand(trail))) &&
	       !(is_retry && hash_map_get(trail->tries, key_of(step.state, step.token)) > 0);
}

static size_t tier_of(const struct states *states, size_t token)
{
	const struct token *entry = &states->lexicon->tokens[token];
	if (states->times_needed[token] > 0 ||
	    (entry->kind != TOKEN_IS_WORD && prior_of(states->lexicon, token) >= 0.5F))
		return 0;
	return entry->kind != TOKEN_IS_BASIC && !entry->is_used ? 1 : 2;
}

/* Cells that the state has are asked too, as they may show that this is another state. */
void trail_want_tier(struct trail *trail, struct row *row, size_t tier)
{
	size_t end = row->count + CELLS_PER_TIER, count = row->lexicon->count;
	for (size_t i = 0, first = rng_below(trail->rng, count); i < count && row->count < end; i++)
		if (tier >= TIERS || tier_of(trail->states, (first + i) % count) == tier)
			row_want(row, (first + i) % count);
}

void trail_push(struct trail *trail, struct step step)
{
	trail->returns += step.token != step.state->next &&
	                  !hash_map_add(&trail->repeats, key_of(step.state, MAX_TOKENS));
	++*hash_map_at(&trail->repeats, key_of(step.state, step.token));
	trail->steps[trail->depth++] = step;
}

struct step trail_retreat(struct trail *trail)
{
	struct step wrong = trail->steps[--trail->depth];
	*hash_map_at(&trail->repeats, key_of(wrong.state, wrong.token)) += DEAD_END_REPEATS;
	*hash_map_at(trail->tries, key_of(wrong.state, wrong.token)) += DEAD_END_REPEATS;
	return wrong;
}

void trail_finish(struct trail *trail, bool has_arrived)
{
	/* A walk that was only cut short should go the same way again. */
	bool has_strayed = trail->returns > 0 || trail->depth > SHORT_WALK;
	for (const struct step *step = trail->steps; step < trail->steps + trail->depth; step++) {
		uint64_t *tries = hash_map_at(trail->tries, key_of(step->state, step->token));
		*tries = has_arrived ? 0 : *tries + has_strayed;
	}
	if (trail->tries->count > MAX_TRIED_STEPS)
		hash_map_finish(trail->tries);
	hash_map_finish(&trail->repeats);
}
