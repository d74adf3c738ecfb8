/* auto.c: the default strategy. It shares the runs among its stages by their recent finds. */
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "search/feedback/feedback.h"
#include "search/stages/operators.h"

#define OFFERS_PER_STEP 64
#define MAX_OFFERED_BYTES ((size_t)16 << 20)
#define YIELD_MEMORY 20000.0 /* runs of a stage, over which its yield is averaged */
#define WEIGHT_OF_TEXT 6.0   /* of its gain beside that of blocks, times the number of tokens */
#define WORDS_OF_TEXT 3
#define RUNS_TO_BE_LOST 5000
#define FRUITLESS_STEPS 20000 /* without one new question, after which none is taken to be left */
/* One turn may meet inputs that are far slower than expected. It is charged no more than so many
 * runs and this share of all so far, or its stage would have no further turn in a short campaign.
 */
#define FULLY_CHARGED 2000
#define CHARGED_SHARE 0.03
/* These are in runs. */
#define COST_OF_RECALL 0.25
#define COST_OF_HANG 2000.0
#define COST_OF_CRASH 50.0
#define COST_OF_TURN 4.0

/* By how much its yield may scale a stage's share. In a black box, yields are less sure, and only
 * raise it. */
#define LEAST_FACTOR 0.1
#define LEAST_FACTOR_IN_TEXT 0.5
#define GREATEST_FACTOR 4
#define GREATEST_BLACK_BOX_FACTOR 3

static const struct stage *const stages[] = {
	&expand_stage, &discover_stage,   &complete_stage, &mutate_stage, &fill_stage,
	&solve_stage,  &substitute_stage, &evolve_stage,   &vary_stage,
};

#define STAGE_COUNT COUNT_OF(stages)

/* Further names that --disable-moves takes. The last has nothing of its own to switch off. */
static const char *const aliases[][2] = {
	{ "survey", "expand" },
	{ "screen", "discover" },
	{ "close", "complete" },
	{ "delve", "" },
};

struct account {
	void *state;
	bool is_disabled;
	bool is_urgent;
	double due;  /* the stage that is due soonest goes next */
	double gain; /* these two fade */
	double cost;
};

struct auto_search {
	struct feedback feedback;
	struct states states;
	struct stage_context context;
	struct account accounts[STAGE_COUNT];
	struct batch offered; /* tagged with an enum offer */
	size_t offers_taken;
	size_t fruitless_steps;
};

static bool disable(struct auto_search *search, struct bytes name, struct error *err)
{
	uint32_t operators = operators_named(name);
	bool is_known = operators != 0;
	search->context.disabled_operators |= operators;
	for (size_t i = 0; i < COUNT_OF(aliases); i++) {
		if (bytes_equal(name, bytes_of_string(aliases[i][0]))) {
			name = bytes_of_string(aliases[i][1]);
			is_known = true;
		}
	}
	struct buffer names = { 0 };
	for (size_t i = 0; i < STAGE_COUNT; i++) {
		buffer_append_format(&names, "%s, ", stages[i]->name);
		if (bytes_equal(name, bytes_of_string(stages[i]->name)))
			is_known = search->accounts[i].is_disabled = true;
	}
	operators_list_names(&names);
	if (!is_known)
		error_set(err, 0, "there is no move called \"%.*s\"; the moves are %s",
		          (int)name.size, (const char *)name.data, buffer_string(&names));
	buffer_finish(&names);
	return is_known;
}

static void *auto_create(const struct search_setup *setup, struct error *err)
{
	struct auto_search *search = alloc_zeroed(1, sizeof *search);
	struct feedback *feedback = &search->feedback;
	search->context = (struct stage_context){
		&feedback->query,   &feedback->tracing,
		&search->states,    &feedback->rng,
		&feedback->lexicon, &feedback->endings,
		&feedback->corpus,  .words = &setup->options.words,
	};
	for (const char *names = setup->options.disabled_moves;
	     names && *(names += strspn(names, ", ")); names += strcspn(names, ", ")) {
		if (!disable(search, (struct bytes){ (const uint8_t *)names, strcspn(names, ", ") },
		             err)) {
			free(search);
			return NULL;
		}
	}
	feedback_init(feedback, setup);
	search->states.query = &feedback->query;
	search->states.lexicon = &feedback->lexicon;
	for (size_t i = 0; i < STAGE_COUNT; i++)
		search->accounts[i].state = alloc_zeroed(1, stages[i]->state_size);
	return search;
}

static void auto_destroy(void *state)
{
	struct auto_search *search = state;
	for (size_t i = 0; i < STAGE_COUNT; i++) {
		stages[i]->finish(search->accounts[i].state);
		free(search->accounts[i].state);
	}
	feedback_finish(&search->feedback);
	states_finish(&search->states);
	batch_finish(&search->offered);
	free(search);
}

static void auto_offer_input(void *state, struct bytes input, enum offer offer)
{
	struct auto_search *search = state;
	const struct query *query = &search->feedback.query;
	if (bytes_common_start(input, query->prefix) == query->prefix.size)
		input = bytes_from(input, query->prefix.size);
	if (offer != OFFER_SAMPLE)
		input.size = size_min(input.size, size_max(query->room + 1, SHORT_INPUT_BYTES));
	if (offer == OFFER_SAMPLE || search->offered.text.size < MAX_OFFERED_BYTES)
		batch_add_text(&search->offered, input, offer);
}

static void auto_offer_token(void *state, struct bytes token)
{
	ADD_RESULT(&((struct auto_search *)state)->feedback.results, RESULT_TOKEN, .text = token);
}

static void review(struct auto_search *search)
{
	struct stage_results *results = &search->feedback.results;
	feedback_review(&search->feedback);
	for (size_t i = 0; i < STAGE_COUNT; i++) {
		struct account *account = &search->accounts[i];
		for (size_t k = 0; stages[i]->hear && k < results->count; k++)
			account->is_urgent |= stages[i]->hear(account->state, &search->context,
			                                      &results->items[k]);
	}
	results_finish(results);
}

static void take_offers(struct auto_search *search)
{
	struct batch batch = { 0 };
	for (; search->offers_taken < search->offered.count && batch.count < OFFERS_PER_STEP;
	     search->offers_taken++)
		batch_add_text(&batch, batch_text(&search->offered, search->offers_taken),
		               search->offered.items[search->offers_taken].tag);
	query_explore(&search->feedback.query, &batch);
	for (size_t i = 0; i < batch.count; i++)
		feedback_take_offer(&search->feedback, batch_text(&batch, i),
		                    batch_answer(&batch, i), (enum offer)batch.items[i].tag);
	batch_finish(&batch);
	if (search->offers_taken == search->offered.count) {
		batch_finish(&search->offered);
		search->offers_taken = 0;
	}
	review(search);
}

static double yield_of(const struct account *account)
{
	return (account->gain + GAIN_MINOR) / (account->cost + QUERY_ROUND);
}

/* Until something is valid, a few keywords are the only sign. */
static bool seems_text(const struct feedback *feedback)
{
	size_t words = 0;
	for (size_t token = 0; token < feedback->lexicon.count && words < WORDS_OF_TEXT; token++)
		words += feedback->lexicon.tokens[token].kind == TOKEN_IS_WORD;
	return feedback->corpus.valid.count > 0 ? corpus_is_text(&feedback->corpus)
	                                        : words == WORDS_OF_TEXT;
}

/* Its usual share, scaled by its recent yield against the mean of those that have any. */
static double share_of(const struct auto_search *search, size_t index)
{
	const struct feedback *feedback = &search->feedback;
	const struct stage *stage = stages[index];
	bool sees_blocks = tracing_sees_blocks(&feedback->tracing), is_text = seems_text(feedback);
	if (stage->share_when_lost && !sees_blocks && !is_text &&
	    feedback->corpus.valid.count == 0 && feedback->query.runs > RUNS_TO_BE_LOST)
		return stage->share_when_lost;
	double yields = 0, shares = 0;
	for (size_t i = 0; i < STAGE_COUNT; i++) {
		if (search->accounts[i].gain > 0) {
			yields += stages[i]->shares[sees_blocks] * yield_of(&search->accounts[i]);
			shares += stages[i]->shares[sees_blocks];
		}
	}
	double least = !sees_blocks                    ? 1
	               : stage->is_for_text && is_text ? LEAST_FACTOR_IN_TEXT
	                                               : LEAST_FACTOR;
	double most = sees_blocks        ? GREATEST_FACTOR
	              : stage->is_steady ? 1
	                                 : GREATEST_BLACK_BOX_FACTOR;
	double factor = yields > 0 ? yield_of(&search->accounts[index]) * shares / yields : 1;
	return stage->shares[sees_blocks] * fmin(fmax(factor, least), most);
}

static double spent(const struct feedback *feedback)
{
	const struct query *query = &feedback->query;
	return tracing_spent(&feedback->tracing) +
	       COST_OF_RECALL * (double)(query->questions - query->runs) +
	       COST_OF_HANG * (double)query->hangs + COST_OF_CRASH * (double)query->crashes;
}

/* Since the last call. One more token among hundreds, as of an assembler's mnemonics, says little.
 */
static double take_gain(struct feedback *feedback)
{
	double gain = (double)feedback->text_gain;
	if (tracing_sees_blocks(&feedback->tracing))
		gain = (double)feedback->block_gain +
		       gain * WEIGHT_OF_TEXT / (double)feedback->lexicon.count;
	feedback->text_gain = feedback->block_gain = 0;
	return gain;
}

static void take_turn(struct auto_search *search, size_t index)
{
	struct feedback *feedback = &search->feedback;
	struct account *account = &search->accounts[index];
	double spent_before = spent(feedback);
	take_gain(feedback);
	account->is_urgent = false;
	if (corpus_has_text(&feedback->corpus))
		feedback->tracing.allowance =
			FULLY_CHARGED + tracing_spent(&feedback->tracing) * (1 + CHARGED_SHARE);
	bool has_worked = stages[index]->run(account->state, &search->context, &feedback->results);
	feedback->tracing.allowance = 0;
	review(search);

	double cost = has_worked ? spent(feedback) - spent_before + COST_OF_TURN : QUERY_ROUND;
	double fading = YIELD_MEMORY / (YIELD_MEMORY + cost);
	account->gain = account->gain * fading + take_gain(feedback);
	account->cost = account->cost * fading + cost;
	/* It has no share if blocks have just ceased to be seen. */
	double share = share_of(search, index);
	if (stages[index]->is_for_text)
		cost = fmin(cost, FULLY_CHARGED + spent_before * CHARGED_SHARE);
	account->due += share > 0 ? cost / share : 0;
}

static size_t next_stage(const struct auto_search *search)
{
	bool sees_blocks = tracing_sees_blocks(&search->feedback.tracing);
	size_t next = STAGE_COUNT;
	for (size_t i = 0; i < STAGE_COUNT; i++) {
		const struct account *account = &search->accounts[i];
		if (account->is_disabled || stages[i]->shares[sees_blocks] == 0)
			continue;
		if (account->is_urgent)
			return i;
		if (next == STAGE_COUNT || account->due < search->accounts[next].due)
			next = i;
	}
	return next;
}

static enum search_state auto_step(void *state)
{
	struct auto_search *search = state;
	const struct query *query = &search->feedback.query;
	uint64_t runs = query->runs;
	size_t next = next_stage(search);
	if (search->offered.count > 0)
		take_offers(search);
	else if (search->feedback.results.count > 0)
		review(search);
	else if (next < STAGE_COUNT)
		take_turn(search, next);
	search->fruitless_steps = query->runs > runs ? 0 : search->fruitless_steps + 1;
	if (query->stopped)
		return SEARCH_STOPPED;
	return search->fruitless_steps < FRUITLESS_STEPS ? SEARCH_GOING : SEARCH_EXHAUSTED;
}

const struct strategy_type auto_strategy = {
	auto_create, auto_destroy, auto_step, auto_offer_input, auto_offer_token,
};
