/* auto.c: the default strategy. It shares the runs among its moves by their recent finds. */
#include "base/alloc.h"
#include "base/word.h"

#include "search/moves/move.h"
#include <stdlib.h>

#define OFFERS_PER_STEP 64
#define MAX_OFFERED_BYTES ((size_t)16 << 20)
#define YIELD_MEMORY 20000.0 /* runs of a move, over which its yield is averaged */
#define TOTAL_SHARE 100.0    /* about what the moves' shares add up to */
#define LEAST_FACTOR 0.5     /* by which a move's yield may scale its share */
#define GREATEST_FACTOR 2.0
/* Blocks are a surer measure than traits, so they scale it further, and traits count for less. */
#define LEAST_OBSERVED_FACTOR 0.1
#define GREATEST_OBSERVED_FACTOR 4.0
#define WEIGHT_OF_TRAITS 0.1
#define DROUGHT 50000.0 /* runs without a find, which about halve a share */
#define LEAST_DRY_FACTOR 0.2
#define RUNS_TO_BE_LOST 5000
#define COST_OF_RECALL 0.25 /* these are in runs */
#define COST_OF_HANG 2000.0
#define COST_OF_CRASH 50.0
#define COST_OF_TURN 4.0
#define COST_OF_SLOW_TURN 400000.0
#define SHARE_FOR_SAVING 10   /* at most: the moves with larger shares also take longer turns */
#define FRUITLESS_STEPS 20000 /* without one new question, after which none is taken to be left */

static const struct move *const moves[] = {
	&survey_move,     &screen_move,   &close_move,  &delve_move,  &branch_move, &splice_move,
	&nest_move,       &literals_move, &calls_move,  &havoc_move,  &stress_move, &fill_move,
	&substitute_move, &solve_move,    &mutate_move, &evolve_move, &vary_move,
};

#define MOVE_COUNT COUNT_OF(moves)

struct player {
	void *state;
	bool disabled;
	double due;  /* the player that is due soonest goes next */
	double gain; /* these two fade */
	double cost;
	double dry_cost; /* since it last found more than details */
};

struct auto_search {
	struct knowledge *knowledge;
	struct player players[MOVE_COUNT];
	struct slate slate;
	struct slate offered; /* tagged with an enum offer */
	size_t offers_taken;
	size_t fruitless_steps;
};

static bool disable_move(struct auto_search *search, struct bytes name, struct error *err)
{
	for (size_t i = 0; i < MOVE_COUNT; i++)
		if (bytes_equal(name, bytes_of_string(moves[i]->name)))
			return search->players[i].disabled = true;
	struct buffer names = { 0 };
	for (size_t i = 0; i < MOVE_COUNT; i++)
		buffer_append_format(&names, "%s%s", i ? ", " : "", moves[i]->name);
	error_set(err, 0, "there is no move called \"%.*s\"; the moves are %s", (int)name.size,
	          (const char *)name.data, buffer_string(&names));
	buffer_finish(&names);
	return false;
}

static bool disable_moves(struct auto_search *search, const char *names, struct error *err)
{
	while (names && *(names += strspn(names, ", "))) {
		size_t size = strcspn(names, ", ");
		if (!disable_move(search, (struct bytes){ (const uint8_t *)names, size }, err))
			return false;
		names += size;
	}
	return true;
}

static void *auto_create(const struct search_setup *setup, struct error *err)
{
	struct auto_search *search = alloc_zeroed(1, sizeof *search);
	if (!disable_moves(search, setup->options.disabled_moves, err)) {
		free(search);
		return NULL;
	}
	search->knowledge = knowledge_create(setup);
	for (size_t i = 0; i < MOVE_COUNT; i++) {
		search->players[i].state = alloc_zeroed(1, size_max(moves[i]->state_size, 1));
		search->players[i].due = moves[i]->delay / TOTAL_SHARE;
	}
	return search;
}

static void auto_destroy(void *state)
{
	struct auto_search *search = state;
	for (size_t i = 0; i < MOVE_COUNT; i++) {
		if (moves[i]->finish)
			moves[i]->finish(search->players[i].state);
		free(search->players[i].state);
	}
	knowledge_destroy(search->knowledge);
	slate_finish(&search->slate);
	slate_finish(&search->offered);
	free(search);
}

static void auto_offer_input(void *state, struct bytes input, enum offer offer)
{
	struct auto_search *search = state;
	struct bytes prefix = search->knowledge->setup->options.prefix;
	if (input.size >= prefix.size && bytes_equal(bytes_slice(input, 0, prefix.size), prefix))
		input = bytes_slice(input, prefix.size, input.size);
	if (offer != OFFER_SAMPLE)
		input.size = size_min(input.size, size_max(search->knowledge->asker.room + 1,
		                                           SEARCH_SHORT_BYTES));
	if (offer == OFFER_SAMPLE || search->offered.text.size < MAX_OFFERED_BYTES)
		slate_add(&search->offered, input, NO_BYTES, NO_BYTES, offer);
}

static void auto_offer_token(void *state, struct bytes token)
{
	struct knowledge *knowledge = ((struct auto_search *)state)->knowledge;
	if (is_word(token))
		sites_add_lead(&knowledge->sites, token);
	else
		vocabulary_add(&knowledge->vocabulary, token);
}

static void draw_leads(struct knowledge *knowledge, struct bytes text)
{
	for (size_t at = 0, end; at < text.size; at = end + 1) {
		end = word_end(text, at);
		if (end > at && !is_digit(text.data[at]))
			sites_add_lead(&knowledge->sites, bytes_slice(text, at, end));
	}
}

/* The curator asks questions of its own, which may make discoveries. */
static void review(struct knowledge *knowledge)
{
	feedback_review(knowledge);
	curator_review(knowledge);
	feedback_review(knowledge);
}

static void take_offers(struct auto_search *search)
{
	struct knowledge *knowledge = search->knowledge;
	struct slate *slate = &search->slate;
	for (; search->offers_taken < search->offered.count && slate->count < OFFERS_PER_STEP;
	     search->offers_taken++)
		slate_add(slate, slate_text(&search->offered, search->offers_taken), NO_BYTES,
		          NO_BYTES, search->offered.items[search->offers_taken].tag);
	asker_ask(&knowledge->asker, slate);
	for (size_t i = 0; i < slate->count; i++) {
		struct bytes text = slate_text(slate, i);
		struct answer answer = slate_answer(slate, i);
		bool already_kept = slate->items[i].tag == OFFER_KEPT;
		if (slate->items[i].tag == OFFER_SAMPLE && is_valid(answer))
			feedback_add_sample(knowledge, text, answer);
		/* Of one that is too long to run, the start still serves for parts. */
		if (text.size > knowledge->asker.room && !already_kept)
			curator_adopt(knowledge,
			              bytes_slice(text, 0, size_min(text.size, SEARCH_SHORT_BYTES)),
			              0, false);
		else if (already_kept || is_valid(answer))
			curator_adopt(knowledge, text, answer.signature, already_kept);
		if (!already_kept)
			draw_leads(knowledge, text);
		knowledge_offer_prefix(knowledge, text, answer, 0);
	}
	if (search->offers_taken == search->offered.count) {
		slate_finish(&search->offered);
		search->offers_taken = 0;
	}
	review(knowledge);
}

static double yield_of(const struct player *player)
{
	return (player->gain + GAIN_DETAIL) / (player->cost + SEARCH_BATCH);
}

static unsigned usual_share(const struct knowledge *knowledge, const struct move *move)
{
	return move->share_when_observed && feedback_sees_blocks(knowledge)
	               ? move->share_when_observed
	               : move->share;
}

/* The move's recent yield, against the mean of those that have any. */
static double relative_yield(const struct auto_search *search, const struct player *player)
{
	double sum = 0;
	double shares = 0;
	for (size_t i = 0; i < MOVE_COUNT; i++) {
		if (search->players[i].gain > 0) {
			unsigned share = usual_share(search->knowledge, moves[i]);
			sum += share * yield_of(&search->players[i]);
			shares += share;
		}
	}
	double ratio = sum > 0 ? yield_of(player) * shares / sum : 1;
	bool is_observed = feedback_sees_blocks(search->knowledge);
	double least = is_observed ? LEAST_OBSERVED_FACTOR : LEAST_FACTOR;
	double greatest = is_observed ? GREATEST_OBSERVED_FACTOR : GREATEST_FACTOR;
	return ratio < least ? least : ratio < greatest ? ratio : greatest;
}

static double share_of(const struct auto_search *search, size_t index)
{
	const struct knowledge *knowledge = search->knowledge;
	const struct player *player = &search->players[index];
	const struct move *move = moves[index];
	bool is_observed = feedback_sees_blocks(knowledge);
	bool is_lost = !is_observed && knowledge->corpus.count == 0 &&
	               knowledge->asker.runs > RUNS_TO_BE_LOST;
	unsigned share = is_lost && move->share_until_valid ? move->share_until_valid
	                                                    : usual_share(knowledge, move);
	if (move->is_steady && (!is_observed || move->share_when_observed))
		return share;
	double freshness = DROUGHT / (DROUGHT + player->dry_cost);
	return share * relative_yield(search, player) *
	       (LEAST_DRY_FACTOR + (1 - LEAST_DRY_FACTOR) * freshness);
}

static double spent(const struct knowledge *knowledge)
{
	const struct asker *asker = &knowledge->asker;
	return feedback_spent(knowledge) +
	       COST_OF_RECALL * (double)(asker->questions - asker->runs) +
	       COST_OF_HANG * (double)asker->hangs + COST_OF_CRASH * (double)asker->crashes;
}

static double gained(const struct knowledge *knowledge)
{
	if (!feedback_sees_blocks(knowledge))
		return (double)knowledge->gain;
	return (double)knowledge->feedback.gain + WEIGHT_OF_TRAITS * (double)knowledge->gain;
}

static void play(struct auto_search *search, size_t index)
{
	struct knowledge *knowledge = search->knowledge;
	struct player *player = &search->players[index];
	double gain_before = gained(knowledge);
	double spent_before = spent(knowledge);
	bool worked = moves[index]->play(knowledge, player->state, &search->slate);
	review(knowledge);

	double gain = gained(knowledge) - gain_before;
	double cost = worked ? spent(knowledge) - spent_before + COST_OF_TURN : SEARCH_BATCH;
	double fading = YIELD_MEMORY / (YIELD_MEMORY + cost);
	player->gain = player->gain * fading + gain;
	player->cost = player->cost * fading + cost;
	player->dry_cost = gain >= GAIN_CONTEXT ? 0 : player->dry_cost + cost;
	/* It has no share if blocks have just ceased to be seen. */
	double share = share_of(search, index);
	player->due += share > 0 ? cost / share : 0;
}

/* A turn is paid for afterwards. Where it may take seconds, a move saves up for its first. */
static double due_of(const struct auto_search *search, size_t index)
{
	const struct player *player = &search->players[index];
	if (moves[index]->is_urgent && moves[index]->is_urgent(search->knowledge))
		return -1;
	if (player->cost > 0 || !search->knowledge->asker.has_slow_runs || moves[index]->is_cheap)
		return player->due;
	return player->due +
	       COST_OF_SLOW_TURN / (double)size_min(usual_share(search->knowledge, moves[index]),
	                                            SHARE_FOR_SAVING);
}

static size_t next_player(const struct auto_search *search)
{
	size_t next = MOVE_COUNT;
	for (size_t i = 0; i < MOVE_COUNT; i++)
		if (!search->players[i].disabled && usual_share(search->knowledge, moves[i]) > 0 &&
		    (next == MOVE_COUNT || due_of(search, i) < due_of(search, next)))
			next = i;
	return next;
}

static enum search_state auto_step(void *state)
{
	struct auto_search *search = state;
	const struct asker *asker = &search->knowledge->asker;
	uint64_t runs = asker->runs;
	size_t next = next_player(search);
	slate_clear(&search->slate);
	if (search->offered.count > 0)
		take_offers(search);
	else if (next < MOVE_COUNT)
		play(search, next);
	search->fruitless_steps = asker->runs > runs ? 0 : search->fruitless_steps + 1;
	if (asker->stopped)
		return SEARCH_STOPPED;
	return search->fruitless_steps < FRUITLESS_STEPS ? SEARCH_GOING : SEARCH_EXHAUSTED;
}

const struct strategy_type auto_strategy = {
	auto_create, auto_destroy, auto_step, auto_offer_input, auto_offer_token,
};
