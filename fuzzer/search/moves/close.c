/* close.c: finish the prefixes of the frontier. Several walks go forward together, each by the
 * viable symbol that the model ranks highest, and try whole endings that worked before. */
#include "search/knowledge/inspect.h"
#include "search/moves/move.h"

#define LANES 16
#define SYMBOLS_PER_ROUND 5
#define TAILS_PER_STEP 2
#define MAX_STEPS 24
#define QUICK_QUESTIONS 100
#define ATTEMPTS_IF_PROVEN 3
#define MAX_ATTEMPTS 60
#define TRIMMING_ROUNDS 5
#define LONGEST_TRIM 3 /* tokens */
#define HINT_BOOST 50.0F
#define REPEAT_PENALTY 0.1F

struct lane {
	struct place *place; /* NULL when idle */
	struct buffer text;
	struct context context;
	struct model_view view;
	float scores[MAX_SYMBOLS]; /* 0 once asked */
	size_t symbol_count;
	struct step {
		uint16_t after;
		uint16_t symbol;
	} steps[MAX_STEPS];
	size_t step_count;
	size_t questions_left;
	size_t goal;
	bool thorough;
	bool just_moved;
	size_t first_candidate;
	size_t end_candidate;
};

struct closing {
	struct lane lanes[LANES];
};

static void score_symbols(struct knowledge *knowledge, struct lane *lane, uint32_t signature)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	lane->view = model_view(&knowledge->model, &lane->context, signature);
	lane->symbol_count = vocabulary->count;
	lane->just_moved = true;
	model_score(&lane->view, vocabulary->count, lane->thorough, lane->scores);
	uint64_t noise = 0;
	for (size_t symbol = 0; symbol < vocabulary->count; symbol++, noise >>= 8) {
		if (symbol % 8 == 0)
			noise = rng_next(&knowledge->rng);
		float factor = (float)(16 + (noise & 0xff));
		bool useless = symbol < FIRST_WRITABLE_SYMBOL ||
		               vocabulary->symbols[symbol].blank ||
		               symbol_opens_region(vocabulary, symbol, lane->context.last);
		lane->scores[symbol] *= useless ? 0 : factor * factor;
	}
	for (size_t i = 0; i < lane->step_count; i++)
		if (lane->steps[i].after == lane->context.last)
			lane->scores[lane->steps[i].symbol] *= REPEAT_PENALTY;
	const uint64_t *hints = hash_map_find(&knowledge->hints, mix_bits(signature));
	for (uint64_t rest = hints ? *hints : 0; rest; rest >>= 16)
		lane->scores[rest & 0xffff] *= HINT_BOOST;
}

static bool is_worth_closing(const struct knowledge *knowledge, const struct place *place,
                             const struct context *context)
{
	if (context->last == SYMBOL_FILLER)
		return false;
	if (place->closing_attempts == 0 || frontier_goal(&knowledge->vocabulary, context))
		return place->closing_attempts < MAX_ATTEMPTS;
	return place->closing_attempts < ATTEMPTS_IF_PROVEN &&
	       !corpus_has_pair(&knowledge->corpus, context->previous, context->last);
}

static void start_lane(struct knowledge *knowledge, struct lane *lane)
{
	while ((lane->place = frontier_take(&knowledge->frontier, QUEUE_CLOSE))) {
		lane->context = context_after(&knowledge->vocabulary, place_text(lane->place));
		if (is_worth_closing(knowledge, lane->place, &lane->context))
			break;
	}
	if (!lane->place)
		return;
	lane->text.size = 0;
	buffer_append(&lane->text, place_text(lane->place));
	lane->step_count = 0;
	lane->goal = frontier_goal(&knowledge->vocabulary, &lane->context);
	lane->thorough = lane->place->closing_attempts++ % 2 == 1 && lane->goal;
	lane->questions_left =
		QUICK_QUESTIONS + (lane->thorough ? 4 * knowledge->vocabulary.count : 0);
	score_symbols(knowledge, lane, lane->place->signature);
}

/* Whether there is another attempt is decided when its turn comes. */
static void end_lane(struct knowledge *knowledge, struct lane *lane)
{
	struct place *place = lane->place;
	size_t rank = place->rank + 2U * place->closing_attempts;
	if (lane->goal)
		rank = size_min(rank,
		                place->rank / 2U +
		                        frontier_spend_on_goal(&knowledge->vocabulary, lane->goal));
	frontier_requeue(&knowledge->frontier, QUEUE_CLOSE, place, rank);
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

static void add_continuation(struct knowledge *knowledge, struct lane *lane, struct slate *slate,
                             struct bytes piece, size_t symbol)
{
	if (piece.size == 0)
		return;
	slate_write(slate, buffer_view(&lane->text));
	vocabulary_join(&knowledge->vocabulary, slate, piece);
	slate_end(slate, symbol);
}

static void propose(struct knowledge *knowledge, struct lane *lane, struct slate *slate)
{
	lane->first_candidate = slate->count;
	for (size_t i = 0; i < TAILS_PER_STEP && lane->just_moved; i++)
		add_continuation(knowledge, lane, slate,
		                 model_pick_tail(&lane->view, &knowledge->rng), SYMBOL_EDGE);
	/* A wider round costs little more than the round trip of another. */
	size_t width =
		lane->just_moved ? SYMBOLS_PER_ROUND - TAILS_PER_STEP : 2 * SYMBOLS_PER_ROUND;
	for (size_t i = 0; i < width; i++) {
		size_t symbol = take_best_symbol(lane);
		add_continuation(knowledge, lane, slate,
		                 symbol_text(&knowledge->vocabulary, symbol), symbol);
	}
	lane->just_moved = false;
	lane->end_candidate = slate->count;
}

static size_t first_token_from(const struct sample *sample, size_t offset)
{
	size_t first = 0;
	while (first < sample->count && sample->tokens[first].start < offset)
		first++;
	return first;
}

/* Drops one run of tokens after the first `fixed` bytes, if the text stays valid without it. */
static bool trim_once(struct knowledge *knowledge, struct buffer *text, size_t fixed)
{
	struct reading reading;
	reading_init(&reading, &knowledge->vocabulary, buffer_view(text), 0);
	const struct sample *sample = &reading.sample;
	struct slate slate = { 0 };
	size_t first = first_token_from(sample, fixed);
	for (size_t size = LONGEST_TRIM; size > 0; size--) {
		for (size_t start = first; start + size < sample->count; start++) {
			slate_write(&slate, sample_span(sample, 0, start));
			vocabulary_join(&knowledge->vocabulary, &slate,
			                sample_rest(sample, start + size));
			slate_end(&slate, 0);
		}
	}
	asker_ask(&knowledge->asker, &slate);
	size_t found = 0;
	while (found < slate.count && !is_valid(slate_answer(&slate, found)))
		found++;
	bool trimmed = found < slate.count;
	if (trimmed) {
		text->size = 0;
		buffer_append(text, slate_text(&slate, found));
	}
	slate_finish(&slate);
	return trimmed;
}

/* Tells the model of a completion, less any detours that the walk made. */
static void learn_completion(struct knowledge *knowledge, struct lane *lane)
{
	size_t fixed = lane->place->size;
	for (size_t round = 0; round < TRIMMING_ROUNDS && lane->step_count > 0; round++)
		if (!trim_once(knowledge, &lane->text, fixed))
			break;
	struct reading reading;
	reading_init(&reading, &knowledge->vocabulary, buffer_view(&lane->text), 0);
	const struct sample *sample = &reading.sample;
	size_t first = first_token_from(sample, fixed);
	struct context context = { 0 };
	for (size_t i = 0; i < sample->count; i++) {
		if (i >= first && (i == first || lane->step_count > 0)) {
			uint32_t signature =
				asker_recall(&knowledge->asker, sample_span(sample, 0, i), NO_BYTES)
					.signature;
			struct model_view view = model_view(&knowledge->model, &context, signature);
			model_note_needed(&view, sample->tokens[i].symbol);
			model_note_tail(&view, sample_rest(sample, i), &knowledge->rng);
		}
		context_advance(&context, &knowledge->vocabulary, sample->tokens[i].symbol);
	}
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
	lane->steps[lane->step_count++] = (struct step){ lane->context.last, symbol };
	move_to(lane, slate_text(slate, chosen));
	lane->context = context_after(&knowledge->vocabulary, buffer_view(&lane->text));
	/* A symbol that is seldom viable is a step forward, which later attempts can start from. */
	if (!knowledge->vocabulary.symbols[symbol].proven ||
	    (lane->thorough && model_viability(&lane->view, symbol) < 0.5F))
		knowledge_offer_stray_prefix(knowledge, buffer_view(&lane->text), answer);
	if (lane->step_count == MAX_STEPS || lane->context.last == SYMBOL_FILLER)
		end_lane(knowledge, lane);
	else
		score_symbols(knowledge, lane, answer.signature);
}

static void follow_answers(struct knowledge *knowledge, struct lane *lane,
                           const struct slate *slate)
{
	size_t none = slate->count;
	size_t valid = none;
	size_t viable = none;
	for (size_t i = lane->first_candidate; i < lane->end_candidate; i++) {
		struct answer answer = slate_answer(slate, i);
		size_t symbol = slate->items[i].tag;
		if (symbol != SYMBOL_EDGE)
			model_note_answer(&lane->view, symbol, is_viable(answer));
		if (is_valid(answer) &&
		    (valid == none || slate_text(slate, i).size < slate_text(slate, valid).size))
			valid = i;
		if (is_viable(answer) && symbol != SYMBOL_EDGE && viable == none)
			viable = i;
	}
	size_t asked = lane->end_candidate - lane->first_candidate;
	lane->questions_left -= size_min(asked, lane->questions_left);
	if (valid != none) {
		move_to(lane, slate_text(slate, valid));
		learn_completion(knowledge, lane);
		lane->place->closing_attempts += ATTEMPTS_IF_PROVEN;
		end_lane(knowledge, lane);
	} else if (asked == 0 || lane->questions_left == 0) {
		end_lane(knowledge, lane);
	} else if (viable != none) {
		take_step(knowledge, lane, slate, viable);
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
	knowledge_confirm_viable(knowledge, slate);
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
	"close", 20, 200, sizeof(struct closing), close_play, close_finish
};
