/* fit.c: a form fits a hole if the target accepts it there, and the hole's owner then stays valid
 * wherever it was. The second test keeps out what is accepted only because it is read another way:
 * "a<b" before "+c" is valid, but no longer fits where a sum does. */
#include <stdlib.h>

#include "grammar/learn/syntax.h"

#define MAX_NEIGHBOURS 16 /* of one hole, that a new filler of another is tried with */

static bool keeps_owner_valid(struct syntax *syntax, size_t hole, const struct phrase *phrase)
{
	const struct sketch *sketch = syntax->sketch;
	struct phrase owner = sketch_fill(sketch, hole, phrase, NO_CELL);
	struct phrases sentences = { 0 };
	for (size_t outer = 0; outer < sketch->hole_count; outer++)
		if (sketch_has(sketch, (struct cell){ outer, sketch->holes[hole].owner }))
			phrases_add(&sentences, phrase_at(&sketch->holes[outer].place, &owner));
	return terminals_percent_valid(syntax->terminals, &sentences) == 100;
}

static bool suits_neighbours(struct syntax *syntax, size_t hole, const struct phrase *phrase)
{
	const struct sketch *sketch = syntax->sketch;
	const struct form *owner = &sketch->forms[sketch->holes[hole].owner];
	struct phrases sentences = { 0 };
	for (size_t i = owner->first_hole; i < owner->end_hole; i++) {
		const struct hole *other = &sketch->holes[i];
		size_t stride = 1 + other->filler_count / MAX_NEIGHBOURS;
		for (size_t k = 0; i != hole && k < other->filler_count; k += stride) {
			struct cell beside = { i, other->fillers[k] };
			struct phrase both = sketch_fill(sketch, hole, phrase, beside);
			if (beside.form != other->usual)
				phrases_add(&sentences, phrase_at(&owner->home, &both));
		}
	}
	/* A few misfits may be the neighbours' fault, which the repairs will show. */
	return terminals_percent_valid(syntax->terminals, &sentences) >= 87;
}

bool syntax_suits(struct syntax *syntax, size_t hole, const struct phrase *phrase)
{
	return hole == SKETCH_ROOT ||
	       (keeps_owner_valid(syntax, hole, phrase) && suits_neighbours(syntax, hole, phrase));
}

/* A form that has come into a hole must be valid there with all of its fillers. It gives up those
 * that are not, and their sentences then make a looser form. */
static void narrow(struct syntax *syntax, struct cell outer)
{
	struct sketch *sketch = syntax->sketch;
	const struct form *form = &sketch->forms[outer.form];
	struct cells cells = { 0 };
	struct phrases sentences = { 0 };
	for (size_t hole = form->first_hole; hole < form->end_hole; hole++) {
		for (size_t i = 0; i < sketch->holes[hole].filler_count; i++) {
			struct cell cell = { hole, sketch->holes[hole].fillers[i] };
			struct phrase filled = sketch_fill(
				sketch, hole, &sketch->forms[cell.form].phrase, NO_CELL);
			phrases_add(&sentences,
			            phrase_at(&sketch->holes[outer.hole].place, &filled));
			cells_add(&cells, cell);
		}
	}
	size_t misfits = terminals_test(syntax->terminals, &sentences);
	for (size_t i = 0; i < cells.count && !syntax_is_over(syntax); i++) {
		if (sentences.items[i].count > 0 || sketch_is_usual(sketch, cells.items[i]))
			continue;
		if (misfits == 1)
			syntax_note_misfit(syntax, cells.items[i]);
		sketch_set(sketch, cells.items[i], false);
		phrases_add(&syntax->agenda, sketch_sentence(sketch, cells.items[i]));
	}
	free(sentences.items);
	free(cells.items);
}

/* Each cell is tried once, so none is set and dropped for ever. */
static bool try_cell(struct syntax *syntax, struct cell cell)
{
	if (!hash_map_add(&syntax->seen,
	                  mix_bits((cell.hole + 1) * SKETCH_MAX_FORMS + cell.form)) ||
	    !syntax_suits(syntax, cell.hole, &syntax->sketch->forms[cell.form].phrase))
		return false;
	sketch_set(syntax->sketch, cell, true);
	narrow(syntax, cell);
	return true;
}

/* Tries the cells in order, and frees the list. One whose shortest sentence parses without it is
 * mostly accepted only because it is read another way, so it waits until it is needed. */
static void try_cells(struct syntax *syntax, struct cells *cells)
{
	struct phrases sentences = { 0 };
	for (size_t i = 0; i < cells->count; i++)
		phrases_add(&sentences, sketch_sentence(syntax->sketch, cells->items[i]));
	terminals_test(syntax->terminals, &sentences);
	for (size_t i = 0; i < cells->count; i++) {
		struct phrase *sentence = &sentences.items[i];
		if (sentence->count == 0 || terminals_use_twins(syntax->terminals, sentence))
			continue;
		cells_add(&syntax->valid_cells, cells->items[i]);
		if (!syntax_parses(syntax, sentence) && !try_cell(syntax, cells->items[i]))
			phrases_add(&syntax->agenda, *sentence);
	}
	free(sentences.items);
	free(cells->items);
}

bool syntax_is_roomy(const struct syntax *syntax, size_t number)
{
	const struct hole *hole = &syntax->sketch->holes[number];
	for (size_t i = 0; i < hole->filler_count; i++) {
		const struct phrase *phrase = &syntax->sketch->forms[hole->fillers[i]].phrase;
		if (phrase->count > 1 || syntax->terminals->tokens[phrase->tokens[0]].kind)
			return true;
	}
	return number == SKETCH_ROOT;
}

/* A sentence may be explained by any of several holes, and the first that is tried gets the form.
 * So those that are least likely to be a mere keyword come first, and of those the last of a form,
 * which makes lists recur on the right. */
static void list_holes(const struct syntax *syntax, size_t first, size_t end, size_t form,
                       struct cells *cells)
{
	for (int roomy = 1; roomy >= 0; roomy--)
		for (size_t hole = end; hole-- > first;)
			if (syntax_is_roomy(syntax, hole) == roomy)
				cells_add(cells, (struct cell){ hole, form });
}

static void try_everywhere(struct syntax *syntax, size_t form, size_t hole_count)
{
	struct cells cells = { 0 };
	cells_add(&cells, (struct cell){ SKETCH_ROOT, form });
	list_holes(syntax, SKETCH_ROOT + 1, hole_count, form, &cells);
	try_cells(syntax, &cells);
}

void syntax_fit_tokens(struct syntax *syntax)
{
	struct sketch *sketch = syntax->sketch;
	while (sketch->token_count < syntax->terminals->count && sketch_add_token(sketch)) {
		terminals_find_twin(syntax->terminals, sketch->token_count - 1, &syntax->sentences);
		try_everywhere(syntax, sketch->form_count - 1, sketch->hole_count);
	}
}

/* Tries all tokens in a form's holes, or else all other forms. */
static void fill_holes(struct syntax *syntax, const struct form *owner, bool with_tokens)
{
	const struct sketch *sketch = syntax->sketch;
	struct cells holes = { 0 }, cells = { 0 };
	list_holes(syntax, owner->first_hole, owner->end_hole, 0, &holes);
	for (size_t i = 0; i < holes.count; i++)
		for (size_t form = 0; form < sketch->form_count; form++)
			if (form_is_token(&sketch->forms[form]) == with_tokens)
				cells_add(&cells, (struct cell){ holes.items[i].hole, form });
	free(holes.items);
	try_cells(syntax, &cells);
}

/* A hole may take the new form only because the text is read another way, as the one after "a."
 * takes "b,c". That would keep "1" out of the form's own holes, so those get their tokens first. */
void syntax_fit_form(struct syntax *syntax, size_t number)
{
	const struct form *form = &syntax->sketch->forms[number];
	for (size_t hole = form->first_hole; hole < form->end_hole; hole++)
		narrow(syntax, (struct cell){ hole, syntax->sketch->holes[hole].usual });
	fill_holes(syntax, form, true);
	try_everywhere(syntax, number, form->first_hole);
	fill_holes(syntax, form, false);
}

static bool would_complete(const struct syntax *syntax, size_t count, struct cell cell)
{
	for (size_t start = 0; start < count; start++)
		for (size_t end = start + 1; end <= count; end++)
			if (spans_is_wanted(syntax->spans, start, end, cell.hole) &&
			    spans_is_form(syntax->spans, start, end, cell.form))
				return true;
	return false;
}

bool syntax_revive(struct syntax *syntax, size_t token_count)
{
	for (size_t i = syntax->valid_cells.count; i-- > 0;) {
		struct cell cell = syntax->valid_cells.items[i];
		if (would_complete(syntax, token_count, cell) && try_cell(syntax, cell))
			return true;
	}
	return false;
}
