#include <stdlib.h>

#include "grammar/learn/syntax.h"
#include "grammar/learn/tree.h"

#define UNSET_CELL_DRAWS 4096

/* Puts on the agenda the trials that are valid and do not parse, and frees them. */
static void try_all(struct syntax *syntax, struct phrases *trials)
{
	terminals_test(syntax->terminals, trials);
	for (size_t i = 0; i < trials->count; i++)
		if (syntax_is_novel(syntax, trials->items[i]))
			phrases_add(&syntax->agenda, trials->items[i]);
	free(trials->items);
}

/* Drops a span, repeats it after each token as a separator, and copies it to each place, which
 * shows what nests. */
static void add_span_edits(const struct sketch *sketch, const struct phrase *sentence, size_t start,
                           size_t end, struct phrases *trials)
{
	struct phrase span = phrase_slice(sentence, start, end);
	phrases_add(trials, phrase_replace(sentence, start, end, NO_TOKENS));
	for (size_t token = 0; token < sketch->token_count; token++) {
		struct phrase again = phrase_of_token(token);
		phrase_append(&again, &span);
		phrases_add(trials, phrase_replace(sentence, end, end, &again));
	}
	for (size_t at = 0; at <= sentence->count; at++)
		phrases_add(trials, phrase_replace(sentence, at, at, &span));
}

void syntax_try_edits(struct syntax *syntax, size_t number)
{
	const struct sketch *sketch = syntax->sketch;
	const struct form *form = &sketch->forms[number];
	if (form_is_token(form) && !sketch_has(sketch, (struct cell){ SKETCH_ROOT, number }))
		return;
	struct phrase sentence = phrase_at(&form->home, &form->phrase);
	struct phrases trials = { 0 };
	size_t first = form->home.left.count, last = first + form->phrase.count;
	for (size_t at = first; at <= last; at++) {
		for (size_t i = 0; i < sketch->form_count; i++)
			phrases_add(&trials,
			            phrase_replace(&sentence, at, at, &sketch->forms[i].phrase));
		for (size_t end = at + 1; end <= last; end++)
			add_span_edits(sketch, &sentence, at, end, &trials);
	}
	try_all(syntax, &trials);
}

void syntax_try_unset_cells(struct syntax *syntax)
{
	struct phrases trials = { 0 };
	for (size_t i = 0; i < UNSET_CELL_DRAWS && syntax->valid_cells.count > 0; i++) {
		struct cell cell =
			syntax->valid_cells
				.items[rng_below(syntax->rng, syntax->valid_cells.count)];
		if (sketch_has(syntax->sketch, cell))
			continue;
		struct phrase sentence = sentence_near(syntax->sketch, cell, syntax->rng);
		/* Most of them parse, and parsing is the cheaper test. */
		if (!syntax_parses(syntax, &sentence))
			phrases_add(&trials, sentence);
	}
	try_all(syntax, &trials);
}
