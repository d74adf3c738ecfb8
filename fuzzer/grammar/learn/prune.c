/* prune.c: take out the forms that only restate others. */
#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"
#include "grammar/learn/tree.h"

#define SAMPLES_PER_FORM 96
#define MAX_CHECKED_SENTENCES 1500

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
	for (size_t i = 0; i < cells.count; i++)
		sketch_set(sketch, cells.items[i], false);
	bool is_needed = false;
	for (size_t i = 0; i < samples.count && !is_needed; i++)
		is_needed = phrase_fits(&samples.items[i]) &&
		            !spans_parse(syntax->spans, sketch, &samples.items[i]);
	for (size_t i = 0; i < cells.count; i++)
		sketch_set(sketch, cells.items[i], is_needed);
	free(cells.items);
	free(samples.items);
}

struct sketch *syntax_prune(struct syntax *syntax)
{
	const struct phrases *sentences = &syntax->sentences;
	struct sketch *sketch = alloc_zeroed(1, sizeof *sketch);
	*sketch = *syntax->sketch;
	for (size_t form = sketch->form_count; form-- > 0;)
		if (!form_is_token(&sketch->forms[form]))
			try_dropping(syntax, sketch, form);
	for (size_t i = 0; i < sentences->count; i += 1 + sentences->count / MAX_CHECKED_SENTENCES)
		if (!spans_parse(syntax->spans, sketch, &sentences->items[i]) &&
		    syntax_parses(syntax, &sentences->items[i]))
			*sketch = *syntax->sketch;
	return sketch;
}
