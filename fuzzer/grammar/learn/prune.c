/* prune.c: take out the forms that only restate others. */
#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"
#include "grammar/learn/tree.h"

#define SAMPLES_PER_FORM 96
#define MAX_CHECKED_SENTENCES 1500

static bool parses_without(struct syntax *syntax, struct sketch *sketch, const struct cells *cells,
                           const struct phrases *sentences)
{
	bool parses = true;
	sketch_set_all(sketch, cells, false);
	for (size_t i = 0; i < sentences->count && parses; i++)
		parses = !phrase_fits(&sentences->items[i]) ||
		         spans_parse(syntax->spans, sketch, &sentences->items[i]);
	sketch_set_all(sketch, cells, true);
	return parses;
}

/* The form leaves its holes if the sentences near them parse without it. */
static void try_dropping(struct syntax *syntax, struct sketch *sketch, size_t form)
{
	struct cells cells = { 0 };
	struct phrases samples = { 0 };
	for (struct cell cell = { 0, form }; cell.hole < sketch->hole_count; cell.hole++) {
		if (sketch_has(sketch, cell) && !sketch_is_usual(sketch, cell)) {
			cells_add(&cells, cell);
			phrases_add(&samples, sketch_sentence(sketch, cell));
		}
	}
	for (size_t i = 0; cells.count > 0 && i < size_max(SAMPLES_PER_FORM, 4 * cells.count); i++)
		phrases_add(&samples,
		            sentence_near(sketch, cells.items[i % cells.count], syntax->rng));
	if (parses_without(syntax, sketch, &cells, &samples))
		sketch_set_all(sketch, &cells, false);
	free(cells.items);
	free(samples.items);
}

struct sketch *syntax_prune(struct syntax *syntax)
{
	const struct phrases *sentences = &syntax->sentences;
	struct sketch *sketch = alloc_zeroed(1, sizeof *sketch);
	*sketch = *syntax->sketch;
	for (size_t form = sketch->form_count; form-- > 0;)
		if (sketch->forms[form].hole_count)
			try_dropping(syntax, sketch, form);
	for (size_t i = 0; i < sentences->count; i += 1 + sentences->count / MAX_CHECKED_SENTENCES)
		if (!spans_parse(syntax->spans, sketch, &sentences->items[i]) &&
		    syntax_parses(syntax, &sentences->items[i]))
			*sketch = *syntax->sketch;
	return sketch;
}
