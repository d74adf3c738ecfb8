/* survey.c: ask every symbol after a prefix from the frontier. This is the paper's step, over
 * tokens, and made only where the context is new. */
#include "base/ascii.h"
#include "base/bits.h"
#include "search/moves/confirm.h"
#include "search/moves/joints.h"
#include "search/moves/move.h"
#include "search/moves/operators.h"
#include "search/moves/regions.h"
#include "search/moves/visit.h"

#define PROMPT_LANDMARKS 8
#define REVISIT_DELAY 2000 /* runs; tokens come in bursts, which are best taken together */
#define SURVEYS_TO_MISS_SPACES 6
#define BLANK_TRIALS 24
#define BLANK_TOLERANCE 40 /* one failure in so many */
#define ROOT_PROMISE 12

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
	if (visit->context.spaced || visit_takes_share(visit, KIND_BYTE, 70) ||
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
	visit_offer_followers(visit);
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
	visit_ask_symbols(visit, FIRST_WRITABLE_SYMBOL, true);
	outlook_add(&outlook, visit->slate);
	struct landmark *match = landmarks_find(landmarks, &outlook);
	if (visit->ways_on > FEW_WAYS_ON && match && !is_better_landmark(visit->place, match))
		return;
	visit_ask_symbols(visit, FIRST_WRITABLE_SYMBOL, false);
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

static void survey_syntax(struct visit *visit)
{
	struct survey *survey = visit->survey;
	bool is_new_last = !survey->landmarks.exits[visit->context.last] && !visit->context.spaced;
	if (is_new_last) {
		note_exits(visit);
		regions_check(visit->knowledge, visit->text, &visit->context);
	}
	take_bearings(visit);
	if ((visit->is_new || visit->ways_on == 0) && is_viable(visit->answers[SYMBOL_SPACE]) &&
	    joints_study(visit->knowledge, visit->text, FIRST_WRITABLE_SYMBOL)) {
		bool was_new = visit->is_new;
		take_bearings(visit);
		visit->is_new |= was_new;
	}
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
		visit_lengthen_field(visit);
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
	if (joints_study(visit->knowledge, visit->text, first))
		first = FIRST_WRITABLE_SYMBOL;
	visit_ask_symbols(visit, first, false);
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
	.is_cheap = true,
	.play = survey_play,
	.finish = survey_finish,
};
