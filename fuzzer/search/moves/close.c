/* close.c: finish the prefixes of the frontier. Several walks go forward together. Each tries whole
 * endings, and failing those takes a step by the viable symbol that the model ranks highest. */
#include "search/knowledge/endings.h"
#include "search/moves/completion.h"
#include "search/moves/confirm.h"
#include "search/moves/move.h"

#define LANES 12
#define MAX_STEPS 16
#define MAX_RETREATS 4
#define ATTEMPTS_IF_PROVEN 2
#define ATTEMPTS_FOR_A_PAIR 8
#define MAX_ATTEMPTS 40
#define ENDINGS_AT_FIRST 3
#define ENDINGS_PER_STEP 8
#define SYMBOLS_PER_ROUND 6
#define QUICK_QUESTIONS 60
#define QUICK_PATIENCE 3 /* rounds without a viable symbol */
#define HINT_BOOST 50.0F
#define PENALTY 0.1F

/* Tags of candidates that are not a symbol's. */
#define TAG_ENDING SYMBOL_EDGE
#define TAG_JUNK SYMBOL_FILLER

struct step {
	uint16_t after;
	uint16_t symbol;
	uint32_t signature; /* of the text before it */
	size_t size;        /* likewise */
};

struct lane {
	struct place *place; /* NULL when idle */
	struct buffer text;
	struct context context;
	uint32_t signature;
	struct model_view view;
	float scores[MAX_SYMBOLS]; /* 0 once asked */
	size_t symbol_count;       /* that have scores; 0 before they are needed */
	struct step steps[MAX_STEPS];
	size_t step_count;
	size_t step_limit;
	uint16_t banned[MAX_RETREATS];
	size_t retreats;
	size_t rounds; /* since it last moved */
	size_t questions_left;
	bool thorough;
	bool began_in_free_text;
	size_t first_candidate;
	size_t end_candidate;
};

struct closing {
	struct lane lanes[LANES];
};

/* What experience, apart from the model's, says of a symbol as a step. */
static float merit_of(const struct vocabulary *vocabulary, size_t symbol, size_t last)
{
	const struct symbol *entry = &vocabulary->symbols[symbol];
	if (symbol < FIRST_WRITABLE_SYMBOL || entry->blank ||
	    symbol_opens_region(vocabulary, symbol, last))
		return 0;
	if (entry->blank_failures * 4 < entry->blank_trials && symbol != SYMBOL_NEWLINE)
		return PENALTY * PENALTY;
	if (is_orphan(entry))
		return 1 / PENALTY;
	return is_often_a_dead_end(entry) ? PENALTY : 1;
}

static void score_symbols(struct knowledge *knowledge, struct lane *lane)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	lane->symbol_count = vocabulary->count;
	model_score(&lane->view, vocabulary->count, lane->thorough, lane->scores);
	/* Doing the same again probably goes round in a circle. */
	uint8_t repeats[MAX_SYMBOLS] = { 0 };
	for (size_t i = 0; i < lane->step_count; i++)
		if (symbol_kin(vocabulary, lane->steps[i].after) ==
		    symbol_kin(vocabulary, lane->context.last))
			repeats[symbol_kin(vocabulary, lane->steps[i].symbol)]++;
	uint64_t noise = 0;
	for (size_t symbol = 0; symbol < vocabulary->count; symbol++, noise >>= 8) {
		if (symbol % 8 == 0)
			noise = rng_next(&knowledge->rng);
		float factor =
			(float)((lane->place->closing_attempts > 2 ? 16 : 128) + (noise & 0xff));
		lane->scores[symbol] *= factor * factor *
		                        merit_of(vocabulary, symbol, lane->context.last) /
		                        (1 + 9.0F * (float)repeats[symbol_kin(vocabulary, symbol)]);
	}
	const uint64_t *hints = hash_map_find(&knowledge->hints, mix_bits(lane->signature));
	for (uint64_t rest = hints ? *hints : 0; rest; rest >>= 16)
		lane->scores[rest & 0xffff] *= HINT_BOOST;
	for (size_t i = 0; i < lane->retreats; i++)
		lane->scores[lane->banned[i]] *= PENALTY * PENALTY;
}

static void arrive(struct knowledge *knowledge, struct lane *lane, uint32_t signature)
{
	lane->context = context_after(&knowledge->vocabulary, buffer_view(&lane->text));
	lane->signature = signature;
	lane->view = model_view(&knowledge->model, &lane->context, signature);
	lane->symbol_count = lane->rounds = 0;
}

/* Two keywords side by side are often a construct of their own. */
static bool has_new_keyword_pair(const struct knowledge *knowledge, struct bytes text)
{
	struct token tokens[MAX_TOKENS];
	size_t count = lex(&knowledge->vocabulary, text, tokens);
	const struct symbol *symbols = knowledge->vocabulary.symbols;
	for (size_t i = 1; i < count; i++)
		if (symbols[tokens[i - 1].symbol].kind == KIND_KEYWORD &&
		    symbols[tokens[i].symbol].kind == KIND_KEYWORD &&
		    !corpus_has_pair(&knowledge->corpus, tokens[i - 1].symbol, tokens[i].symbol))
			return true;
	return false;
}

static bool is_worth_closing(struct knowledge *knowledge, const struct place *place)
{
	struct context context = context_after(&knowledge->vocabulary, place_text(place));
	size_t attempts = frontier_goal(&knowledge->vocabulary, &context)      ? MAX_ATTEMPTS
	                  : has_new_keyword_pair(knowledge, place_text(place)) ? ATTEMPTS_FOR_A_PAIR
	                                                                       : ATTEMPTS_IF_PROVEN;
	if (place->closing_attempts >= attempts)
		return false;
	return confirm_place(knowledge, place_text(place), &context);
}

static void start_lane(struct knowledge *knowledge, struct lane *lane)
{
	do
		lane->place =
			frontier_take(&knowledge->frontier, &knowledge->vocabulary, TASK_CLOSE);
	while (lane->place && !is_worth_closing(knowledge, lane->place));
	if (!lane->place)
		return;
	size_t attempt = lane->place->closing_attempts++;
	lane->text.size = 0;
	buffer_append(&lane->text, place_text(lane->place));
	arrive(knowledge, lane, lane->place->signature);
	lane->step_count = lane->retreats = 0;
	lane->step_limit = size_min(3 + 3 * attempt, MAX_STEPS);
	size_t goal = frontier_goal(&knowledge->vocabulary, &lane->context);
	lane->thorough = attempt % 2 == 1 && (goal || attempt > 1);
	/* What the prefix lacks may be a word that is not known yet. */
	if (goal && attempt == ATTEMPTS_IF_PROVEN) {
		struct site_plan plan = { .key = fact_key(1, goal, lane->context.last, 0),
			                  .promise = 1,
			                  .goal = goal };
		knowledge_add_sites_after(knowledge, place_text(lane->place), plan);
		if (lane->place->surveyed < knowledge->vocabulary.count &&
		    lane->place->rank <= RANK_CONSTRUCT)
			frontier_enqueue(&knowledge->frontier, &knowledge->vocabulary, TASK_SURVEY,
			                 lane->place);
	}
	lane->questions_left = QUICK_QUESTIONS + attempt * QUICK_QUESTIONS / 2 +
	                       (lane->thorough ? 2 * knowledge->vocabulary.count : 0);
}

/* Whether there is another attempt is decided when its turn comes. */
static void end_lane(struct knowledge *knowledge, struct lane *lane)
{
	if (!lane->place->is_alive)
		frontier_enqueue(&knowledge->frontier, &knowledge->vocabulary, TASK_CLOSE,
		                 lane->place);
	lane->place = NULL;
}

static size_t take_best_symbol(struct lane *lane)
{
	size_t best = SYMBOL_EDGE;
	float best_score = 0;
	for (size_t symbol = 0; symbol < lane->symbol_count; symbol++) {
		if (lane->scores[symbol] > best_score) {
			best_score = lane->scores[symbol];
			best = symbol;
		}
	}
	lane->scores[best] = 0;
	return best;
}

static void propose_endings(struct knowledge *knowledge, struct lane *lane, struct slate *slate,
                            size_t count)
{
	static const char *const plainest[] = { "1", "a" };
	for (size_t i = 0; i < count; i++) {
		slate_write(slate, buffer_view(&lane->text));
		endings_write(knowledge, slate, lane->context, &lane->view,
		              lane->rounds > 0 && i < 2 ? plainest[i] : NULL);
		slate_end(slate, TAG_ENDING);
	}
}

static void propose_symbols(struct knowledge *knowledge, struct lane *lane, struct slate *slate,
                            size_t count)
{
	if (lane->symbol_count == 0)
		score_symbols(knowledge, lane);
	for (size_t symbol; count-- > 0 && (symbol = take_best_symbol(lane));) {
		slate_write(slate, buffer_view(&lane->text));
		vocabulary_join(&knowledge->vocabulary, slate,
		                symbol_text(&knowledge->vocabulary, symbol));
		slate_end(slate, symbol);
	}
}

/* Most places yield to the first few endings, and need no more than that. */
static void propose(struct knowledge *knowledge, struct lane *lane, struct slate *slate)
{
	lane->first_candidate = slate->count;
	if (lane->rounds == 0) {
		propose_endings(knowledge, lane, slate, ENDINGS_AT_FIRST);
		slate_add(slate, buffer_view(&lane->text), JUNK, NO_BYTES, TAG_JUNK);
	} else {
		propose_endings(knowledge, lane, slate, lane->rounds == 1 ? ENDINGS_PER_STEP : 0);
		propose_symbols(knowledge, lane, slate,
		                SYMBOLS_PER_ROUND * size_min(lane->rounds, 3));
	}
	lane->rounds++;
	lane->end_candidate = slate->count;
}

static void move_to(struct lane *lane, struct bytes text)
{
	lane->text.size = 0;
	buffer_append(&lane->text, text);
}

static void take_step(struct knowledge *knowledge, struct lane *lane, const struct slate *slate,
                      size_t chosen)
{
	uint16_t symbol = (uint16_t)slate->items[chosen].tag;
	struct answer answer = slate_answer(slate, chosen);
	if (lane->step_count == lane->step_limit) {
		end_lane(knowledge, lane);
		return;
	}
	lane->steps[lane->step_count++] =
		(struct step){ lane->context.last, symbol, lane->signature, lane->text.size };
	move_to(lane, slate_text(slate, chosen));
	/* A new symbol is a step forward, which later attempts can start from. */
	if (symbol != TAG_ENDING && !knowledge->vocabulary.symbols[symbol].seen &&
	    lane->step_count <= 4)
		knowledge_offer_stray_prefix(knowledge, buffer_view(&lane->text), answer, false);
	arrive(knowledge, lane, answer.signature);
}

/* The last step led to a dead end, or into text that the target does not parse. */
static void retreat(struct knowledge *knowledge, struct lane *lane)
{
	if (lane->step_count == 0 || lane->retreats == MAX_RETREATS) {
		end_lane(knowledge, lane);
		return;
	}
	struct step step = lane->steps[--lane->step_count];
	lane->banned[lane->retreats++] = step.symbol;
	lane->text.size = step.size;
	arrive(knowledge, lane, step.signature);
	lane->rounds = 2;
}

/* The candidates of a round that decide what comes next; SIZE_MAX where there is none. */
struct findings {
	size_t valid;
	size_t viable;
	size_t viable_ending;
	bool takes_junk;
};

static struct findings read_answers(struct lane *lane, const struct slate *slate)
{
	struct findings found = { SIZE_MAX, SIZE_MAX, SIZE_MAX, false };
	for (size_t i = lane->first_candidate; i < lane->end_candidate; i++) {
		struct answer answer = slate_answer(slate, i);
		size_t tag = slate->items[i].tag;
		if (tag == TAG_JUNK) {
			found.takes_junk = is_viable(answer);
			continue;
		}
		if (tag != TAG_ENDING)
			model_note_answer(&lane->view, tag, is_viable(answer));
		if (is_valid(answer) &&
		    (found.valid == SIZE_MAX ||
		     slate_text(slate, i).size < slate_text(slate, found.valid).size))
			found.valid = i;
		if (is_viable(answer) && tag != TAG_ENDING && found.viable == SIZE_MAX)
			found.viable = i;
		if (is_viable(answer) && tag == TAG_ENDING &&
		    slate_text(slate, i).size > lane->text.size + 1 &&
		    (found.viable_ending == SIZE_MAX ||
		     slate_text(slate, i).size > slate_text(slate, found.viable_ending).size))
			found.viable_ending = i;
	}
	return found;
}

static void follow_answers(struct knowledge *knowledge, struct lane *lane,
                           const struct slate *slate)
{
	struct findings found = read_answers(lane, slate);
	size_t asked = lane->end_candidate - lane->first_candidate;
	lane->questions_left -= size_min(asked, lane->questions_left);
	if (lane->step_count == 0 && lane->rounds == 1)
		lane->began_in_free_text = found.takes_junk;
	if (found.valid != SIZE_MAX) {
		move_to(lane, slate_text(slate, found.valid));
		completion_learn(knowledge, &lane->text, lane->place->size, lane->step_count > 0);

		lane->place->is_alive = true;
		end_lane(knowledge, lane);
	} else if (lane->questions_left == 0 || (lane->began_in_free_text && lane->rounds > 1)) {
		end_lane(knowledge, lane);
	} else if (found.viable != SIZE_MAX) {
		/* An ending that is viable has filled a whole part, and may lack only a closing
		 * word. */
		bool is_unseen =
			!knowledge->vocabulary.symbols[slate->items[found.viable].tag].seen;
		bool leaps = found.viable_ending != SIZE_MAX && !is_unseen &&
		             !rng_one_in(&knowledge->rng, 3);
		take_step(knowledge, lane, slate, leaps ? found.viable_ending : found.viable);
	} else if (asked == 0 || (found.takes_junk && !lane->began_in_free_text) ||
	           (lane->rounds > QUICK_PATIENCE && !lane->thorough && lane->step_count > 0)) {
		retreat(knowledge, lane);
	}
}

static bool close_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	struct lane *lanes = ((struct closing *)state)->lanes;
	bool has_work = false;
	for (struct lane *lane = lanes; lane < lanes + LANES; lane++) {
		if (!lane->place)
			start_lane(knowledge, lane);
		if (lane->place)
			propose(knowledge, lane, slate);
		has_work |= lane->place != NULL;
	}
	asker_ask(&knowledge->asker, slate);
	confirm_answers(knowledge, slate, false);
	for (struct lane *lane = lanes; lane < lanes + LANES; lane++)
		if (lane->place)
			follow_answers(knowledge, lane, slate);
	return has_work;
}

static void close_finish(void *state)
{
	struct closing *closing = state;
	for (size_t i = 0; i < LANES; i++)
		buffer_finish(&closing->lanes[i].text);
}

const struct move close_move = {
	.name = "close",
	.share = 25,
	.delay = 200,
	.state_size = sizeof(struct closing),
	.is_cheap = true,
	.play = close_play,
	.finish = close_finish,
};
