/* learner.c: the order of work. Tokens come first, then sentences that do not parse, shortest
 * first, and then the search for more of those. */
#include "grammar/learn/learner.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/draft.h"
#include "grammar/learn/syntax.h"
#include "grammar/learn/tokenise.h"

#define MAX_INPUT_BYTES 400
#define MAX_PUZZLES 300 /* inputs of one offer that teach no token, before the rest are skipped */
#define MAX_LESSONS_PER_INPUT 16
#define INPUTS_PER_STEP 64
#define NEW_FORM_SAMPLES 512
#define REPAIR_SAMPLES 4096
#define QUIET_ROUNDS 16
#define MAX_REPAIRS 12 /* rounds in a row */

/* How far each kind of work has come on one sketch. */
struct progress {
	size_t agenda_sorted; /* its size, unless it needs sorting */
	size_t forms_repaired, forms_edited, tokens_explored, holes_guessed;
	size_t quiet_rounds; /* of syntax_try_unset_cells, since the last change */
	bool needs_review;   /* the sketch has changed, so some sentences may no longer parse */
};

/* All that rests on the spacing, and is thrown away if that turns out otherwise. */
struct study {
	struct terminals terminals;
	struct syntax syntax;
	struct progress progress;
	size_t inputs_read, tokens_read;
	size_t puzzles;
	bool hurried; /* a grammar was wanted before all inputs were read */
};

struct learner {
	struct query query;
	struct rng rng;
	struct bytes_list inputs, tokens;
	const struct bytes_list *words;
	struct hash_map offered;
	bool has_news;
	struct study *study; /* NULL until there is an input */
	uint64_t changes;
};

static void discard_sketch(struct syntax *syntax)
{
	free(syntax->sketch);
	free(syntax->spans);
	free(syntax->agenda.items);
	free(syntax->valid_cells.items);
	hash_map_finish(&syntax->tried);
	hash_map_finish(&syntax->misfits);
}

/* Only the sentences and the scope are kept. */
static void begin_sketch(struct study *study)
{
	struct syntax *syntax = &study->syntax;
	discard_sketch(syntax);
	*syntax = (struct syntax){
		.terminals = &study->terminals,
		.sketch = sketch_create(),
		.spans = spans_create(),
		.rng = study->terminals.rng,
		.sentences = syntax->sentences,
		.sentence_hashes = syntax->sentence_hashes,
		.scope = syntax->scope,
	};
	study->progress = (struct progress){ .needs_review = true };
}

static void study_destroy(struct study *study)
{
	if (!study)
		return;
	terminals_finish(&study->terminals);
	discard_sketch(&study->syntax);
	free(study->syntax.sentences.items);
	hash_map_finish(&study->syntax.sentence_hashes);
	free(study);
}

struct learner *learner_create(struct validator validator, uint64_t seed,
                               const struct bytes_list *words)
{
	struct learner *learner = alloc_zeroed(1, sizeof *learner);
	query_init(&learner->query, validator, &(struct query_limits){ .max_len = SIZE_MAX });
	learner->rng.state = seed;
	learner->words = words;
	return learner;
}

void learner_destroy(struct learner *learner)
{
	if (!learner)
		return;
	study_destroy(learner->study);
	query_finish(&learner->query);
	bytes_list_finish(&learner->inputs);
	bytes_list_finish(&learner->tokens);
	hash_map_finish(&learner->offered);
	free(learner);
}

void learner_offer(struct learner *learner, const struct bytes_list *inputs,
                   const struct bytes_list *tokens)
{
	for (size_t i = 0; i < inputs->count; i++) {
		struct bytes input = inputs->items[i];
		if (input.size <= MAX_INPUT_BYTES &&
		    hash_map_add(&learner->offered, bytes_hash(input, 0))) {
			bytes_list_add(&learner->inputs, input);
			learner->has_news = true;
		}
	}
	for (size_t i = 0; i < tokens->count; i++)
		if (hash_map_add(&learner->offered, bytes_hash(tokens->items[i], 1)))
			bytes_list_add(&learner->tokens, tokens->items[i]);
}

/* A token is best studied in a short input that goes on after it. */
static size_t awkwardness(struct bytes input)
{
	return input.size + (input.size > 0 && is_word_byte(input.data[input.size - 1]) ? 8 : 0);
}

static int by_awkwardness(const void *a, const void *b)
{
	const struct bytes *first = a, *second = b;
	if (awkwardness(*first) != awkwardness(*second))
		return awkwardness(*first) < awkwardness(*second) ? -1 : 1;
	return memcmp(first->data, second->data, size_min(first->size, second->size));
}

static bool spacing_equal(const struct spacing *a, const struct spacing *b)
{
	return a->free == b->free && a->leading == b->leading &&
	       a->ignores_tail == b->ignores_tail &&
	       memcmp(&a->blanks, &b->blanks, sizeof a->blanks) == 0;
}

/* Goes through all inputs again: those that are understood cost no run. */
static void take_news(struct learner *learner)
{
	learner->has_news = false;
	qsort(learner->inputs.items, learner->inputs.count, sizeof(struct bytes), by_awkwardness);
	struct spacing spacing = spacing_learn(&learner->query, &learner->inputs);
	struct study *study = learner->study;
	if (!study ||
	    (!learner->query.stopped && !spacing_equal(&spacing, &study->terminals.spacing))) {
		study_destroy(study);
		study = learner->study = alloc_zeroed(1, sizeof *study);
		study->terminals =
			(struct terminals){ &learner->query, &learner->rng, .spacing = spacing };
		begin_sketch(study);
	}
	study->inputs_read = study->puzzles = 0;
}

/* False if the sentence is known. */
static bool remember(struct syntax *syntax, const struct phrase *sentence)
{
	bool is_new = hash_map_add(&syntax->sentence_hashes, bytes_hash(phrase_view(sentence), 0));
	if (is_new)
		phrases_add(&syntax->sentences, *sentence);
	return is_new;
}

static void read_input(struct learner *learner, struct bytes input)
{
	struct study *study = learner->study;
	struct phrase sentence;
	for (size_t lessons = 0; !tokenise(&study->terminals, input, &sentence); lessons++) {
		/* Short inputs are cheap, and are never given up. */
		if (!phrase_fits(&sentence) || lessons == MAX_LESSONS_PER_INPUT ||
		    (study->puzzles >= MAX_PUZZLES && input.size > 16))
			return;
		if (!tokenise_learn(&study->terminals, input)) {
			study->puzzles++;
			return;
		}
		learner->changes++;
	}
	if (sentence.count > 0 && remember(&study->syntax, &sentence))
		phrases_add(&study->syntax.agenda, sentence);
}

static bool read_inputs(struct learner *learner)
{
	struct study *study = learner->study;
	size_t end = size_min(study->inputs_read + INPUTS_PER_STEP, learner->inputs.count);
	bool worked = study->inputs_read < end;
	uint64_t before = learner->changes;
	while (study->inputs_read < end && learner->changes == before)
		read_input(learner, learner->inputs.items[study->inputs_read++]);
	while (!worked && study->tokens_read < learner->tokens.count)
		tokenise_adopt(&study->terminals, learner->tokens.items[study->tokens_read++]);
	return worked;
}

static size_t repair(struct learner *learner, size_t first_form, size_t samples)
{
	struct study *study = learner->study;
	size_t repairs = syntax_repair(&study->syntax, first_form, samples);
	study->progress.forms_repaired = study->syntax.sketch->form_count;
	study->progress.needs_review |= repairs > 0;
	learner->changes += repairs;
	return repairs;
}

/* Explains the shortest sentence on the agenda that does not parse. */
static bool work_on_agenda(struct learner *learner)
{
	struct study *study = learner->study;
	struct syntax *syntax = &study->syntax;
	struct phrases *agenda = &syntax->agenda;
	if (agenda->count != study->progress.agenda_sorted)
		phrases_sort(agenda);
	while (agenda->count > 0) {
		struct phrase sentence =
			agenda->items[study->progress.agenda_sorted = --agenda->count];
		if (!syntax_is_novel(syntax, sentence) ||
		    !terminals_accepts(syntax->terminals, &sentence))
			continue;
		if (syntax_explain(syntax, sentence)) {
			/* It may hold more than one novelty. */
			phrases_add(agenda, sentence);
			remember(syntax, &sentence);
			study->progress.needs_review = true;
			learner->changes++;
		}
		return true;
	}
	return false;
}

static bool review(struct study *study)
{
	if (!study->progress.needs_review)
		return false;
	study->progress.needs_review = false;
	study->progress.quiet_rounds = 0;
	for (size_t i = 0; i < study->syntax.sentences.count; i++)
		phrases_add(&study->syntax.agenda, study->syntax.sentences.items[i]);
	return true;
}

static bool guess_tokens(struct learner *learner)
{
	struct study *study = learner->study;
	const struct sketch *sketch = study->syntax.sketch;
	if (study->progress.holes_guessed == sketch->hole_count)
		return false;
	size_t hole = study->progress.holes_guessed++;
	struct bytes_list inputs = { 0 };
	if (sketch_first_alike(sketch, hole) == hole)
		syntax_guess_tokens(&study->syntax, hole, &learner->tokens, &inputs);
	if (hole_set_has(&sketch->last_holes, hole))
		syntax_guess_keywords(&study->syntax, sketch->holes[hole].owner, learner->words);
	for (size_t i = 0; i < inputs.count; i++)
		read_input(learner, inputs.items[i]);
	bytes_list_finish(&inputs);
	return true;
}

static bool explore(struct study *study)
{
	struct syntax *syntax = &study->syntax;
	struct progress *progress = &study->progress;
	size_t form_count = syntax->sketch->form_count;
	if (progress->forms_edited < form_count) {
		syntax_try_edits(syntax, progress->forms_edited++);
	} else if (progress->tokens_explored < syntax->sketch->token_count) {
		/* The earlier forms have not met the later tokens. */
		progress->tokens_explored = syntax->sketch->token_count;
		progress->forms_edited = 0;
	} else if (progress->quiet_rounds++ < QUIET_ROUNDS) {
		syntax_try_unset_cells(syntax);
	} else {
		return false;
	}
	return true;
}

bool learner_step(struct learner *learner)
{
	if (learner->query.stopped || learner->inputs.count == 0)
		return false;
	if (learner->has_news)
		take_news(learner);
	struct study *study = learner->study;
	if (study->syntax.is_stale)
		begin_sketch(study);
	if (!(study->hurried && study->syntax.agenda.count > 0) && read_inputs(learner))
		return true;
	if (study->syntax.sketch->form_count == 0)
		tokenise_settle_names(&study->terminals, &study->syntax.sentences);
	syntax_fit_tokens(&study->syntax);
	if (study->progress.tokens_explored == 0)
		study->progress.tokens_explored = study->syntax.sketch->token_count;
	size_t first_new = study->progress.forms_repaired;
	if (first_new < study->syntax.sketch->form_count) {
		for (size_t i = 0; i < MAX_REPAIRS && repair(learner, first_new, NEW_FORM_SAMPLES);
		     i++)
			;
		return true;
	}
	return work_on_agenda(learner) || study->inputs_read < learner->inputs.count ||
	       review(study) || explore(study) || guess_tokens(learner) || learner_repair(learner);
}

bool learner_repair(struct learner *learner)
{
	return learner->study && repair(learner, 0, REPAIR_SAMPLES) > 0;
}

uint64_t learner_changes(const struct learner *learner)
{
	return learner->changes;
}

bool learner_conclude(struct learner *learner, struct learned *best)
{
	struct study *study = learner->study;
	if (!study)
		return draft_list(&learner->inputs, best);
	study->hurried |= study->inputs_read < learner->inputs.count;
	syntax_fit_tokens(&study->syntax);
	while (study->syntax.sketch->hole_count == SKETCH_ROOT + 1 && work_on_agenda(learner))
		;
	return draft_grammar(&study->syntax, &learner->inputs, best) ||
	       draft_list(&learner->inputs, best);
}
