/* learner.c: the order of work. Tokens come first, then sentences that do not parse, shortest
 * first, and then the search for more of those. */
#include "grammar/learn/learner.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"
#include "grammar/learn/tokenise.h"

#define MAX_INPUT_BYTES 400
#define MAX_PUZZLES 300 /* inputs of one offer that teach no token, before the rest are skipped */
#define MAX_LESSONS_PER_INPUT 16
#define INPUTS_PER_STEP 64
#define NEW_FORM_SAMPLES 512
#define REPAIR_SAMPLES 4096
#define QUIET_ROUNDS 16

/* How far each kind of work has come on one sketch. */
struct progress {
	size_t agenda_sorted; /* its size, unless it needs sorting */
	size_t forms_repaired, forms_edited, holes_guessed;
	size_t quiet_rounds; /* of syntax_try_unset_cells, since the last change */
	bool needs_review;   /* the sketch has changed, so some sentences may no longer parse */
};

struct learner {
	struct query query;
	struct rng rng;
	struct bytes_list inputs, tokens;
	const struct bytes_list *words;
	struct hash_map offered;
	bool has_news;
	bool hurried; /* a grammar was wanted before all inputs were read */
	uint64_t changes;

	/* These rest on the spacing, and begin again if that turns out otherwise. */
	struct terminals terminals;
	struct syntax syntax;
	struct progress progress;
	size_t inputs_read, tokens_read, puzzles;
};

static void syntax_finish(struct syntax *syntax)
{
	free(syntax->sketch);
	free(syntax->spans);
	free(syntax->sentences.items);
	free(syntax->agenda.items);
	free(syntax->valid_cells.items);
	hash_map_finish(&syntax->seen);
}

/* The sentences come back as the inputs are read again. */
static void begin_sketch(struct learner *learner, struct scope scope)
{
	syntax_finish(&learner->syntax);
	learner->syntax = (struct syntax){ &learner->terminals, sketch_create(), spans_create(),
		                           &learner->rng, .scope = scope };
	learner->progress = (struct progress){ 0 };
	learner->inputs_read = learner->puzzles = 0;
}

static void begin_tokens(struct learner *learner, struct spacing spacing)
{
	terminals_finish(&learner->terminals);
	learner->terminals =
		(struct terminals){ &learner->query, &learner->rng, .spacing = spacing };
	learner->tokens_read = 0;
	begin_sketch(learner, (struct scope){ 0 });
}

struct learner *learner_create(struct validator validator, uint64_t seed,
                               const struct bytes_list *words)
{
	struct learner *learner = alloc_zeroed(1, sizeof *learner);
	query_init(&learner->query, validator, &(struct query_limits){ .max_len = SIZE_MAX });
	learner->rng.state = seed;
	learner->words = words;
	begin_tokens(learner, (struct spacing){ 0 });
	return learner;
}

void learner_destroy(struct learner *learner)
{
	if (!learner)
		return;
	syntax_finish(&learner->syntax);
	terminals_finish(&learner->terminals);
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

/* Goes through all inputs again: those that are understood cost no run. */
static void take_news(struct learner *learner)
{
	learner->has_news = false;
	qsort(learner->inputs.items, learner->inputs.count, sizeof(struct bytes), by_awkwardness);
	struct spacing spacing = spacing_learn(&learner->query, &learner->inputs);
	const struct spacing *old = &learner->terminals.spacing;
	if (!learner->query.stopped &&
	    (spacing.leading != old->leading || spacing.ignores_tail != old->ignores_tail ||
	     !byte_set_equal(spacing.blanks, old->blanks)))
		begin_tokens(learner, spacing);
	learner->inputs_read = learner->puzzles = 0;
}

/* False if the sentence is known. */
static bool remember(struct syntax *syntax, const struct phrase *sentence)
{
	bool is_new = hash_map_add(&syntax->seen, bytes_hash(phrase_view(sentence), 0));
	if (is_new)
		phrases_add(&syntax->sentences, *sentence);
	return is_new;
}

static void read_input(struct learner *learner, struct bytes input)
{
	struct phrase sentence;
	for (size_t lessons = 0; !tokenise(&learner->terminals, input, &sentence); lessons++) {
		/* Short inputs are cheap, and are never given up. */
		if (!phrase_fits(&sentence) || lessons == MAX_LESSONS_PER_INPUT ||
		    (learner->puzzles >= MAX_PUZZLES && input.size > 16))
			return;
		if (!tokenise_learn(&learner->terminals, input)) {
			learner->puzzles++;
			return;
		}
		learner->changes++;
	}
	if (sentence.count > 0 && remember(&learner->syntax, &sentence))
		phrases_add(&learner->syntax.agenda, sentence);
}

static bool read_inputs(struct learner *learner)
{
	size_t end = size_min(learner->inputs_read + INPUTS_PER_STEP, learner->inputs.count);
	bool worked = learner->inputs_read < end;
	uint64_t before = learner->changes;
	while (learner->inputs_read < end && learner->changes == before)
		read_input(learner, learner->inputs.items[learner->inputs_read++]);
	while (!worked && learner->tokens_read < learner->tokens.count)
		tokenise_adopt(&learner->terminals, learner->tokens.items[learner->tokens_read++]);
	return worked;
}

static size_t repair(struct learner *learner, size_t first_form, size_t samples)
{
	size_t repairs = syntax_repair(&learner->syntax, first_form, samples);
	if (repairs == 0)
		learner->progress.forms_repaired = learner->syntax.sketch->form_count;
	learner->progress.needs_review |= repairs > 0;
	learner->changes += repairs;
	return repairs;
}

/* Explains the shortest sentence on the agenda that does not parse. */
static bool work_on_agenda(struct learner *learner)
{
	struct syntax *syntax = &learner->syntax;
	struct phrases *agenda = &syntax->agenda;
	if (agenda->count != learner->progress.agenda_sorted)
		phrases_sort(agenda);
	while (agenda->count > 0) {
		struct phrase sentence =
			agenda->items[learner->progress.agenda_sorted = --agenda->count];
		if (!syntax_is_novel(syntax, sentence) ||
		    !terminals_accepts(syntax->terminals, &sentence))
			continue;
		if (syntax_explain(syntax, sentence)) {
			/* It may hold more than one novelty. */
			phrases_add(agenda, sentence);
			remember(syntax, &sentence);
			learner->progress.needs_review = true;
			learner->changes++;
		}
		return true;
	}
	return false;
}

static bool review(struct learner *learner)
{
	if (!learner->progress.needs_review)
		return false;
	learner->progress.needs_review = false;
	learner->progress.quiet_rounds = 0;
	for (size_t i = 0; i < learner->syntax.sentences.count; i++)
		phrases_add(&learner->syntax.agenda, learner->syntax.sentences.items[i]);
	return true;
}

static bool guess_tokens(struct learner *learner)
{
	const struct sketch *sketch = learner->syntax.sketch;
	if (learner->progress.holes_guessed == sketch->hole_count)
		return false;
	size_t hole = learner->progress.holes_guessed++;
	struct bytes_list inputs = { 0 };
	syntax_guess_tokens(&learner->syntax, hole, &learner->tokens, &inputs);
	if (hole_set_has(&sketch->last_holes, hole))
		syntax_guess_keywords(&learner->syntax, sketch->holes[hole].owner, learner->words);
	for (size_t i = 0; i < inputs.count; i++)
		read_input(learner, inputs.items[i]);
	bytes_list_finish(&inputs);
	return true;
}

static bool explore(struct learner *learner)
{
	struct progress *progress = &learner->progress;
	if (progress->forms_edited < learner->syntax.sketch->form_count)
		syntax_try_edits(&learner->syntax, progress->forms_edited++);
	else if (progress->quiet_rounds++ < QUIET_ROUNDS)
		syntax_try_unset_cells(&learner->syntax);
	else
		return false;
	return true;
}

static void fit_tokens(struct learner *learner)
{
	/* The forms that have been edited have not met a new token. */
	if (learner->syntax.sketch->token_count < learner->terminals.count)
		learner->progress.forms_edited = 0;
	syntax_fit_tokens(&learner->syntax);
}

bool learner_step(struct learner *learner)
{
	struct syntax *syntax = &learner->syntax;
	if (learner->query.stopped || learner->inputs.count == 0)
		return false;
	if (learner->has_news)
		take_news(learner);
	if (syntax->is_stale)
		begin_sketch(learner, syntax->scope);
	if (!(learner->hurried && syntax->agenda.count > 0) && read_inputs(learner))
		return true;
	fit_tokens(learner);
	size_t first_new = learner->progress.forms_repaired;
	if (first_new < syntax->sketch->form_count) {
		repair(learner, first_new, NEW_FORM_SAMPLES);
		return true;
	}
	return work_on_agenda(learner) || learner->inputs_read < learner->inputs.count ||
	       review(learner) || explore(learner) || guess_tokens(learner) ||
	       learner_repair(learner);
}

bool learner_repair(struct learner *learner)
{
	return repair(learner, 0, REPAIR_SAMPLES) > 0;
}

uint64_t learner_changes(const struct learner *learner)
{
	return learner->changes;
}

bool learner_conclude(struct learner *learner, struct learned *best)
{
	learner->hurried |= learner->inputs_read < learner->inputs.count;
	fit_tokens(learner);
	while (learner->syntax.sketch->hole_count == SKETCH_ROOT + 1 && work_on_agenda(learner))
		;
	return syntax_draft(&learner->syntax, &learner->inputs, best);
}
