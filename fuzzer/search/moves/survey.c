/* survey.c: ask every symbol after a prefix from the frontier. This is the paper's step, over
 * tokens, and made only where the context is new. */
#include "base/ascii.h"
#include "base/bits.h"
#include "search/moves/confirm.h"
#include "search/moves/landmarks.h"
#include "search/moves/move.h"
#include "search/moves/name_bytes.h"
#include "search/moves/operators.h"
#include "search/moves/regions.h"

#define FAMILIAR_HANDICAP 5
#define PROMPT_LANDMARKS 8
#define REVISIT_DELAY 2000 /* runs; tokens come in bursts, which are best taken together */
#define SURVEYS_TO_MISS_SPACES 6
#define BLANK_TRIALS 24
#define BLANK_TOLERANCE 40 /* one failure in so many */
#define FEW_WAYS_ON 3
#define WIDEST_FIELD 10
#define ORDINARY_DOUBT 2
#define ROOT_PROMISE 12
#define LEAST_TO_GENERALISE 6

enum {
	TESTED_OPERATOR = 1,
	TESTED_OBJECTION,
	TESTED_FREE_TEXT,
	TESTED_CONTEXT
};

struct survey {
	struct landmarks landmarks;
	struct name_byte_tests name_byte_tests;
	struct hash_map tested;
	size_t symbols_due; /* at the landmarks */
	uint64_t symbols_due_since;
	size_t count;
	bool met_space;
	bool kin_are_stale;
};

/* One survey. The slate's first candidate is the prefix itself. */
struct visit {
	struct knowledge *knowledge;
	struct vocabulary *vocabulary;
	struct survey *survey;
	struct slate *slate;
	struct place *place;
	struct bytes text;
	struct context context;
	struct answer answers[MAX_SYMBOLS];
	size_t ways_on;
	bool is_new;
	bool is_suspect; /* no space may follow, though one often may after its last symbol */
	bool is_deferred;
	bool takes_any_keyword;
};

static bool is_white(const struct symbol *symbol)
{
	return symbol->blank || is_space(symbol->text.data[0]);
}

static bool takes_share(const struct visit *visit, enum symbol_kind kind, size_t percent)
{
	size_t asked = 0;
	size_t viable = 0;
	for (size_t i = 1; i < visit->slate->count; i++) {
		if (visit->vocabulary->symbols[visit->slate->items[i].tag].kind == kind) {
			asked++;
			viable += is_viable(slate_answer(visit->slate, i));
		}
	}
	return asked >= LEAST_TO_GENERALISE && viable * 100 >= asked * percent;
}

static void ask_symbols(struct visit *visit, size_t first, bool only_spokesmen)
{
	const struct vocabulary *vocabulary = visit->vocabulary;
	struct slate *slate = visit->slate;
	slate_clear(slate);
	slate_add(slate, visit->text, NO_BYTES, NO_BYTES, SYMBOL_EDGE);
	for (size_t symbol = first; symbol < vocabulary->count; symbol++) {
		if (only_spokesmen && visit->survey->landmarks.is_spoken_for[symbol])
			continue;
		slate_write(slate, visit->text);
		vocabulary_join(vocabulary, slate, symbol_text(vocabulary, symbol));
		slate_end(slate, symbol);
	}
	asker_ask(&visit->knowledge->asker, slate);

	/* Where everything is viable but junk is not, the target may judge several bytes at once.
	 */
	visit->is_deferred = takes_share(visit, KIND_BYTE, 95) && !is_valid(slate_answer(slate, 0));
	confirm_answers(visit->knowledge, slate, visit->is_deferred);
	visit->takes_any_keyword = takes_share(visit, KIND_KEYWORD, 95);

	visit->ways_on = 0;
	for (size_t i = 0; i < slate->count; i++) {
		size_t symbol = slate->items[i].tag;
		visit->answers[symbol] = slate_answer(slate, i);
		visit->ways_on += i > 0 && is_viable(slate_answer(slate, i)) &&
		                  !is_white(&vocabulary->symbols[symbol]) &&
		                  !symbol_opens_region(vocabulary, symbol, visit->context.last) &&
		                  !is_often_a_dead_end(&vocabulary->symbols[symbol]);
	}
}

static void note_answers(struct visit *visit)
{
	const struct slate *slate = visit->slate;
	struct model_view view = model_view(&visit->knowledge->model, &visit->context,
	                                    visit->answers[SYMBOL_EDGE].signature);
	for (size_t i = 1; i < slate->count; i++)
		model_note_answer(&view, slate->items[i].tag, is_viable(slate_answer(slate, i)));
}

static void find_operators(struct visit *visit)
{
	const struct vocabulary *vocabulary = visit->vocabulary;
	enum symbol_kind kind = vocabulary->symbols[visit->context.last].kind;
	/* After an escape, or inside a word, nearly any byte will do. */
	if (visit->context.spaced || takes_share(visit, KIND_BYTE, 70) ||
	    (kind != KIND_BYTE && kind != KIND_OPERATOR))
		return;
	size_t start = visit->text.size - symbol_text(vocabulary, visit->context.last).size;
	struct bytes_list guesses = { 0 };
	for (size_t i = 1; i < visit->slate->count; i++) {
		size_t symbol = visit->slate->items[i].tag;
		struct bytes text = slate_text(visit->slate, i);
		if (is_viable(slate_answer(visit->slate, i)) &&
		    vocabulary->symbols[symbol].kind == KIND_BYTE &&
		    is_punctuation(text.data[text.size - 1]) &&
		    hash_map_add(&visit->survey->tested,
		                 fact_key(TESTED_OPERATOR, visit->context.last, symbol, 0)))
			bytes_list_add(&guesses, bytes_slice(text, start, text.size));
	}
	operators_learn(visit->knowledge, bytes_slice(visit->text, 0, start), &guesses);
	bytes_list_finish(&guesses);
}

static void judge_blanks(struct visit *visit)
{
	struct answer own = visit->answers[SYMBOL_EDGE];
	for (size_t i = 1; i < visit->slate->count && is_viable(own); i++) {
		struct symbol *symbol = &visit->vocabulary->symbols[visit->slate->items[i].tag];
		if (symbol->kind != KIND_REGION && !is_white(symbol))
			continue;
		symbol->blank_trials++;
		symbol->blank_failures += slate_answer(visit->slate, i).kind != own.kind;
		bool blank = symbol->blank_trials >= BLANK_TRIALS &&
		             symbol->blank_failures * BLANK_TOLERANCE <= symbol->blank_trials;
		if (blank != symbol->blank)
			bytes_list_add(&visit->vocabulary->changes,
			               snippet_view(symbol->region ? &symbol->region->opener
			                                           : &symbol->text));
		symbol->blank = blank;
	}
}

/* Whether the symbol does nothing here that a plainer one does not. */
static bool is_redundant(const struct visit *visit, size_t symbol)
{
	const struct symbol *entry = &visit->vocabulary->symbols[symbol];
	if (entry->text.data[0] == '\t')
		return answers_alike(visit->answers[symbol], visit->answers[SYMBOL_SPACE]);
	bool is_like_a_name =
		entry->kind == KIND_KEYWORD
			? entry->kin == SYMBOL_NAME || visit->takes_any_keyword
			: symbol == SYMBOL_CAPITAL_NAME ||
				  (entry->kind == KIND_BYTE && entry->seen &&
	                           visit->vocabulary->name_bytes[entry->text.data[0]]);
	return is_like_a_name &&

	       answers_alike(visit->answers[symbol], visit->answers[SYMBOL_NAME]);
}

/* Each step away from what is known to be alive is a chance to have been misled. */
static unsigned doubt_of_followers(const struct visit *visit, bool is_forced)
{
	unsigned doubt =
		visit->place->is_alive
			? 0
			: visit->place->doubt +
				  (is_forced || visit->place->doubt >= ORDINARY_DOUBT ? 0U : 1U);
	return visit->is_deferred || visit->is_suspect ? doubt + FAMILIAR_HANDICAP : doubt;
}

/* From a new state, or from one that forces the way on, every step is worth following. */
static void offer_follower(struct visit *visit, size_t symbol, struct bytes text)
{
	const struct symbol *entry = &visit->vocabulary->symbols[symbol];
	struct answer answer = visit->answers[symbol];
	bool is_forced =
		visit->ways_on <= FEW_WAYS_ON && frontier_goal(visit->vocabulary, &visit->context);
	struct arrival arrival = {
		.context = context_after(visit->vocabulary, text),
		.answer = answer,
		.handicap = FAMILIAR_HANDICAP,
		.doubt = is_valid(answer) ? 0 : doubt_of_followers(visit, is_forced),
	};
	if (!is_white(entry) || answer.kind != visit->answers[SYMBOL_EDGE].kind) {
		if (visit->is_new && !visit->survey->landmarks.is_spoken_for[symbol])
			arrival.worst_rank = RANK_CONSTRUCT;
		bool is_wanted = entry->kind == KIND_KEYWORD && !entry->seen &&
		                 visit->place->is_alive && visit->place->rank <= RANK_CONSTRUCT;
		bool is_plain_operand = (symbol == SYMBOL_NAME || symbol == SYMBOL_NUMBER) &&
		                        visit->context.last == visit->place->goal;
		if (is_wanted || is_plain_operand ||
		    (is_forced && (visit->ways_on == 0 || !is_often_a_dead_end(entry))))
			arrival.worst_rank = RANK_EXAMPLE;
		if (arrival.worst_rank ||
		    (visit->place->rank <= RANK_EXAMPLE + 1 && visit->context.keyword))
			arrival.handicap = 0;
	}
	frontier_offer(&visit->knowledge->frontier, visit->vocabulary, text, &arrival);
}

/* Some targets blame an unfinished construct in a way that looks final. A rejection unlike any
 * before it, on the way to a goal, gets the benefit of the doubt. */
static bool is_new_objection(struct visit *visit, struct answer answer)
{
	return answer.kind == VERDICT_INCORRECT && answer.signature &&
	       hash_map_add(&visit->survey->tested,
	                    fact_key(TESTED_OBJECTION, answer.signature, 0, 0)) &&
	       visit->context.keyword && !visit->vocabulary->symbols[visit->context.keyword].seen &&
	       visit->ways_on <= FEW_WAYS_ON;
}

static void offer_followers(struct visit *visit)
{
	for (size_t i = 1; i < visit->slate->count; i++) {
		size_t symbol = visit->slate->items[i].tag;
		if (is_new_objection(visit, visit->answers[symbol]))
			visit->answers[symbol].kind = VERDICT_INCOMPLETE;
		if (is_viable(visit->answers[symbol]) && !is_redundant(visit, symbol))
			offer_follower(visit, symbol, slate_text(visit->slate, i));
	}
}

static void add_sites(struct visit *visit)
{
	/* A prefix that not even a space may follow is more likely dead than waiting for a token.
	 */
	bool is_alive = is_viable(visit->answers[SYMBOL_SPACE]) || !visit->vocabulary->has_spaces ||
	                visit->ways_on > 0 || visit->is_deferred;
	struct site_plan plan = {
		.key = bytes_hash(visit->text, 0),
		.after = visit->is_deferred ? JUNK : NO_BYTES,
		.promise = visit->text.size == 0 ? ROOT_PROMISE
		           : is_alive            ? 1
		                                 : 0.25F,
		.is_stuck = is_alive && visit->ways_on == 0 &&
		            visit->answers[SYMBOL_EDGE].kind == VERDICT_INCOMPLETE,
		.goal = is_alive ? frontier_goal(visit->vocabulary, &visit->context) : SYMBOL_EDGE,
	};
	knowledge_add_sites_after(visit->knowledge, visit->text, plan);
	if (!visit->is_deferred)
		return;
	plan.key = mix_bits(plan.key);
	plan.after = NO_BYTES;
	plan.is_stuck = false;
	knowledge_add_sites_after(visit->knowledge, visit->text, plan);
}

/* A space keeps the last symbol from joining the next, which would blur what may follow it. */
static void note_exits(struct visit *visit)
{
	struct slate *slate = visit->slate;
	struct bytes space = bytes_of_string(visit->vocabulary->has_spaces ? " " : "");
	slate_clear(slate);
	for (const uint8_t *byte = (const uint8_t *)"a1({[;,=+*.:"; *byte; byte++)
		slate_add(slate, visit->text, space, (struct bytes){ byte, 1 }, 0);
	asker_ask(&visit->knowledge->asker, slate);
	uint32_t exits = 1;
	for (size_t i = 0; i < slate->count; i++)
		exits = exits << 1 | is_viable(slate_answer(slate, i));
	visit->survey->landmarks.exits[visit->context.last] = exits;
	visit->survey->kin_are_stale = true;
}

static void learn_from_answers(struct visit *visit)
{
	note_answers(visit);
	find_operators(visit);
	judge_blanks(visit);
	offer_followers(visit);
}

/* What is found beyond a prefix that turns out to be dead is of no use. */
static bool is_better_landmark(const struct place *place, const struct landmark *landmark)
{
	return place->is_alive && !landmark->place->is_alive;
}

/* Asks enough symbols to tell whether the outlook is new, and if it is, all of them. */
static void take_bearings(struct visit *visit)
{
	struct landmarks *landmarks = &visit->survey->landmarks;
	struct outlook outlook = { 0 };
	ask_symbols(visit, FIRST_WRITABLE_SYMBOL, true);
	outlook_add(&outlook, visit->slate);
	struct landmark *match = landmarks_find(landmarks, &outlook);
	if (visit->ways_on > FEW_WAYS_ON && match && !is_better_landmark(visit->place, match))
		return;
	ask_symbols(visit, FIRST_WRITABLE_SYMBOL, false);
	outlook_add(&outlook, visit->slate);
	match = landmarks_find(landmarks, &outlook);
	visit->is_new =
		match ? is_better_landmark(visit->place, match) : landmarks->count < MAX_LANDMARKS;
	if (!visit->is_new)
		return;
	*(match ? match : &landmarks->items[landmarks->count++]) =
		(struct landmark){ visit->place, outlook, visit->takes_any_keyword };
	visit->survey->kin_are_stale = true;
	visit->knowledge->gain += GAIN_NAME;
	frontier_reward(&visit->knowledge->frontier, visit->vocabulary, visit->place);
}

/* A word that nothing may follow may be a field of fixed width that is not yet full. */
static void lengthen_field(struct visit *visit)
{
	struct slate *slate = visit->slate;
	slate_clear(slate);
	for (size_t extra = 1; extra < WIDEST_FIELD; extra++) {
		slate_write(slate, visit->text);
		for (size_t i = 0; i < extra; i++)
			buffer_append_byte(&slate->text, visit->text.data[visit->text.size - 1]);
		slate_end(slate, 0);
	}
	asker_ask(&visit->knowledge->asker, slate);
	size_t full = 0;
	while (full < slate->count && is_viable(slate_answer(slate, full)))
		full++;
	if (full == 0 || full == slate->count)
		return;
	struct arrival arrival = { .context = visit->context,
		                   .answer = slate_answer(slate, full - 1),
		                   .worst_rank = RANK_EXAMPLE,
		                   .doubt = visit->place->doubt };
	frontier_offer(&visit->knowledge->frontier, visit->vocabulary, slate_text(slate, full - 1),
	               &arrival);
}

static void survey_syntax(struct visit *visit)
{
	struct survey *survey = visit->survey;
	bool is_new_last = !survey->landmarks.exits[visit->context.last] && !visit->context.spaced;
	if (is_new_last) {
		note_exits(visit);
		regions_check(visit->knowledge, visit->text, &visit->context);
	}
	take_bearings(visit);
	struct symbol *last = &visit->vocabulary->symbols[visit->context.last];
	bool takes_space = is_viable(visit->answers[SYMBOL_SPACE]);
	visit->is_suspect = !takes_space && last->dead_ends < last->surveys;
	last->surveys++;
	last->dead_ends += !takes_space && visit->vocabulary->has_spaces;
	survey->count += visit->ways_on > 0;
	survey->met_space |= is_viable(visit->answers[SYMBOL_SPACE]);
	visit->vocabulary->has_spaces = survey->met_space || survey->count < SURVEYS_TO_MISS_SPACES;
	learn_from_answers(visit);

	if (!takes_space && visit->vocabulary->has_spaces && visit->text.size > 0 &&
	    is_word_byte(visit->text.data[visit->text.size - 1]))
		lengthen_field(visit);
	if (visit->is_new)
		regions_check(visit->knowledge, visit->text, &visit->context);
	/* Where a token is still unknown, different states look alike. */
	size_t goal = frontier_goal(visit->vocabulary, &visit->context);
	uint64_t key = fact_key(TESTED_CONTEXT, goal,
	                        symbol_kin(visit->vocabulary, visit->context.last), 0);
	if (visit->is_new || (visit->ways_on == 0 && hash_map_add(&survey->tested, key)))
		add_sites(visit);
}

/* With only yes or no to go by, a word shows itself only in a whole valid input. */
static void add_blind_sites(struct sites *sites)
{
	static const char *const endings[] = {
		"", ";", "\n", " 1;", " a\n", " 1", "()", "{}", "."
	};
	for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
		struct site_plan plan = { .key = mix_bits(i + 1),
			                  .after = bytes_of_string(endings[i]),
			                  .promise = i == 0 ? ROOT_PROMISE / 2.0F : 2 };
		sites_add(sites, SITE_WORDS, &plan);
	}
}

static void survey_free_text(struct visit *visit, struct bytes junk)
{
	struct knowledge *knowledge = visit->knowledge;
	struct answer answer = asker_recall(&knowledge->asker, visit->text, junk);
	uint64_t key = fact_key(TESTED_FREE_TEXT, answer.signature, visit->context.last,
	                        visit->context.previous * 2U + is_valid(answer));
	if (hash_map_add(&visit->survey->tested, key))
		regions_explore(knowledge, visit->text, junk);
	if (visit->text.size == 0)
		add_blind_sites(&knowledge->sites);
}

/* Symbols may have turned out to be kin since the place was queued. */
static bool is_repetition(struct visit *visit)
{
	const struct context *context = &visit->context;
	uint64_t construct = fact_key(context->spaced, context->keyword,
	                              context->brackets[0].symbol, visit->place->signature);
	uint64_t key = fact_key(TESTED_CONTEXT, construct + bit_length(visit->place->size),
	                        symbol_kin(visit->vocabulary, context->previous),
	                        symbol_kin(visit->vocabulary, context->last));
	return !hash_map_add(&visit->survey->tested, key) &&
	       visit->place->rank > RANK_CONSTRUCT + 1;
}

static void survey_place(struct visit *visit)
{
	if (is_repetition(visit) || !confirm_place(visit->knowledge, visit->text, &visit->context))
		return;
	struct bytes junk = regions_accepted_junk(visit->knowledge, visit->text);
	if (junk.size > 0)
		survey_free_text(visit, junk);
	else
		survey_syntax(visit);
}

static void revisit_landmark(struct visit *visit, struct landmark *landmark, size_t first)
{
	visit->is_new = true;
	ask_symbols(visit, first, false);
	visit->takes_any_keyword = landmark->takes_any_keyword;
	struct bytes name = bytes_of_string(
		is_word_byte(visit->text.size ? visit->text.data[visit->text.size - 1] : 0) ? " a"
											    : "a");
	visit->answers[SYMBOL_NAME] = asker_recall(&visit->knowledge->asker, visit->text, name);
	outlook_add(&landmark->outlook, visit->slate);
	learn_from_answers(visit);
	visit->survey->kin_are_stale = true;
}

/* One that has not been asked the newest symbols, or NULL. */
static struct landmark *stale_landmark(const struct knowledge *knowledge, struct survey *survey)
{
	size_t symbols = knowledge->vocabulary.count;
	if (survey->symbols_due < symbols &&
	    knowledge->asker.questions > survey->symbols_due_since + REVISIT_DELAY) {
		survey->symbols_due = symbols;
		survey->symbols_due_since = knowledge->asker.questions;
	}
	for (size_t i = 0; i < survey->landmarks.count; i++)
		if (survey->landmarks.items[i].place->surveyed <
		    (i < PROMPT_LANDMARKS ? symbols : survey->symbols_due))
			return &survey->landmarks.items[i];
	return NULL;
}

static bool survey_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	struct survey *survey = state;
	name_bytes_update(knowledge, &survey->name_byte_tests);
	struct landmark *landmark = stale_landmark(knowledge, survey);
	if (!landmark && survey->kin_are_stale) {
		landmarks_find_kin(&survey->landmarks, &knowledge->vocabulary);
		survey->kin_are_stale = false;
	}
	struct place *place =
		landmark ? landmark->place
			 : frontier_take(&knowledge->frontier, &knowledge->vocabulary, TASK_SURVEY);
	if (!place)
		return false;
	struct visit visit = {
		.knowledge = knowledge,
		.vocabulary = &knowledge->vocabulary,
		.survey = survey,
		.slate = slate,
		.place = place,
		.text = place_text(place),
		.context = context_after(&knowledge->vocabulary, place_text(place)),
	};
	size_t first = place->surveyed;
	place->surveyed = (uint16_t)knowledge->vocabulary.count;
	if (landmark)
		revisit_landmark(&visit, landmark, first);
	else
		survey_place(&visit);
	return true;
}

static void survey_finish(void *state)
{
	struct survey *survey = state;
	hash_map_finish(&survey->tested);
	hash_map_finish(&survey->name_byte_tests.contexts);
}

const struct move survey_move = {
	.name = "survey",
	.share = 30,
	.state_size = sizeof(struct survey),
	.play = survey_play,
	.finish = survey_finish,
};
