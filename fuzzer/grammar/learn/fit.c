/* fit.c: a form fits a hole if the target accepts it there, and the hole's owner then stays valid
 * wherever it was. The second test keeps out what is accepted only because it is read another way:
 * "a<b" before "+c" is valid, but no longer fits where a sum does. */
#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"

#define MAX_NEIGHBOURS 16 /* of one hole, that a new filler of another is tried with */

static bool keeps_owner_valid(struct syntax *syntax, size_t hole, const struct phrase *phrase)
{
	const struct sketch *sketch = syntax->sketch;
	struct phrase owner = sketch_fill(sketch, hole, phrase);
	struct phrases sentences = { 0 };
	for (size_t outer = 0; outer < sketch->hole_count; outer++)
		if (sketch_has(sketch, (struct cell){ outer, sketch->holes[hole].owner }))
			phrases_add(&sentences, phrase_at(&sketch->holes[outer].place, &owner));
	return terminals_count_valid(syntax->terminals, &sentences) == sentences.count;
}

static bool suits_neighbours(struct syntax *syntax, size_t hole, const struct phrase *phrase)
{
	const struct sketch *sketch = syntax->sketch;
	const struct hole *own = &sketch->holes[hole];
	const struct form *owner = &sketch->forms[own->owner];
	struct phrases sentences = { 0 };
	for (size_t i = owner->first_hole; i < owner->first_hole + owner->hole_count; i++) {
		const struct hole *other = &sketch->holes[i];
		size_t stride = 1 + other->filler_count / MAX_NEIGHBOURS;
		for (size_t k = 0; i != hole && k < other->filler_count; k += stride) {
			if (other->fillers[k] == other->usual)
				continue;
			const struct phrase *filler = &sketch->forms[other->fillers[k]].phrase;
			struct phrase both = sketch_fill(sketch, i, filler);
			size_t start =
				i > hole ? own->start
					 : own->start + filler->count - (other->end - other->start);
			if (phrase_fits(&both))
				both = phrase_replace(&both, start, start + own->end - own->start,
				                      phrase);
			phrases_add(&sentences, phrase_at(&owner->home, &both));
		}
	}
	/* A few misfits may be the neighbours' fault, which the repairs will show. */
	return terminals_count_valid(syntax->terminals, &sentences) * 8 >= sentences.count * 7;
}

bool syntax_suits(struct syntax *syntax, size_t hole, const struct phrase *phrase)
{
	return hole == SKETCH_ROOT ||
	       (keeps_owner_valid(syntax, hole, phrase) && suits_neighbours(syntax, hole, phrase));
}

/* Given a sentence for each cell, keeps the cells of the valid ones, or those of the others. Frees
 * the sentences. */
static void keep_cells(struct syntax *syntax, struct cells *cells, struct phrases *sentences,
                       bool valid)
{
	const struct batch *answers = terminals_ask(syntax->terminals, sentences);
	cells->count = 0;
	for (size_t i = 0; i < answers->count; i++)
		if (batch_is_valid(answers, i) == valid)
			cells->items[cells->count++] = cells->items[i];
	free(sentences->items);
}

/* Lists the cells of a form's own holes that give something invalid where it is in another. */
static void find_misfits(struct syntax *syntax, struct cell outer, struct cells *misfits)
{
	const struct sketch *sketch = syntax->sketch;
	const struct form *form = &sketch->forms[outer.form];
	struct phrases sentences = { 0 };
	for (size_t hole = form->first_hole; hole < form->first_hole + form->hole_count; hole++) {
		for (size_t i = 0; i < sketch->holes[hole].filler_count; i++) {
			struct cell cell = { hole, sketch->holes[hole].fillers[i] };
			struct phrase owner =
				sketch_fill(sketch, hole, &sketch->forms[cell.form].phrase);
			struct phrase sentence =
				phrase_at(&sketch->holes[outer.hole].place, &owner);
			if (!sketch_is_usual(sketch, cell) && phrase_fits(&sentence)) {
				phrases_add(&sentences, sentence);
				cells_add(misfits, cell);
			}
		}
	}
	keep_cells(syntax, misfits, &sentences, false);
}

void syntax_drop(struct syntax *syntax, struct cell cell)
{
	sketch_set(syntax->sketch, cell, false);
	phrases_add(&syntax->agenda, sketch_sentence(syntax->sketch, cell));
}

static bool has_misfits(struct syntax *syntax, struct cell cell)
{
	struct cells misfits = { 0 };
	find_misfits(syntax, cell, &misfits);
	free(misfits.items);
	return misfits.count > 0;
}

/* Sets the cells that are needed and suit, in order, and leaves only those in the list. Given a
 * list for doubtful cells, it moves there each whose form is not valid with all of its fillers. */
static void try_cells(struct syntax *syntax, struct cells *cells, struct cells *doubtful)
{
	struct sketch *sketch = syntax->sketch;
	struct phrases sentences = { 0 };
	for (size_t i = 0; i < cells->count; i++)
		phrases_add(&sentences, sketch_sentence(sketch, cells->items[i]));
	keep_cells(syntax, cells, &sentences, true);
	size_t kept = 0;
	for (size_t i = 0; i < cells->count; i++) {
		struct cell cell = cells->items[i];
		struct phrase sentence = sketch_sentence(sketch, cell);
		if (sketch_has(sketch, cell)) {
			cells->items[kept++] = cell;
		} else if (terminals_use_twins(syntax->terminals, &sentence)) {
			continue;
		} else if (syntax_parses(syntax, &sentence)) {
			cells_add(&syntax->spares, cell);
		} else if (doubtful && has_misfits(syntax, cell)) {
			cells_add(doubtful, cell);
		} else if (syntax_suits(syntax, cell.hole, &sketch->forms[cell.form].phrase)) {
			sketch_set(sketch, cell, true);
			cells->items[kept++] = cell;
		} else {
			phrases_add(&syntax->agenda, sentence);
		}
	}
	cells->count = kept;
}

bool syntax_is_roomy(const struct syntax *syntax, size_t number)
{
	const struct hole *hole = &syntax->sketch->holes[number];
	for (size_t i = 0; i < hole->filler_count; i++) {
		const struct form *form = &syntax->sketch->forms[hole->fillers[i]];
		if (form->hole_count > 0 || syntax->terminals->tokens[form->phrase.tokens[0]].kind)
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

static void try_everywhere(struct syntax *syntax, size_t form, size_t hole_count,
                           struct cells *doubtful)
{
	struct cells cells = { 0 };
	cells_add(&cells, (struct cell){ SKETCH_ROOT, form });
	list_holes(syntax, SKETCH_ROOT + 1, hole_count, form, &cells);
	try_cells(syntax, &cells, doubtful);
	free(cells.items);
}

void syntax_fit_tokens(struct syntax *syntax)
{
	struct sketch *sketch = syntax->sketch;
	while (sketch->token_count < syntax->terminals->count && sketch_add_token(sketch)) {
		terminals_find_twin(syntax->terminals, sketch->token_count - 1, &syntax->sentences);
		try_everywhere(syntax, sketch->form_count - 1, sketch->hole_count, NULL);
	}
}

static bool are_redundant(struct syntax *syntax, const struct cells *cells)
{
	sketch_set_all(syntax->sketch, cells, false);
	bool redundant = true;
	for (size_t i = 0; redundant && i < cells->count; i++) {
		struct phrase sentence = sketch_sentence(syntax->sketch, cells->items[i]);
		redundant = syntax_parses(syntax, &sentence);
	}
	sketch_set_all(syntax->sketch, cells, true);
	return redundant;
}

bool syntax_is_redundant(struct syntax *syntax, struct cell cell)
{
	return !sketch_is_usual(syntax->sketch, cell) &&
	       are_redundant(syntax, &(struct cells){ &cell, .count = 1 });
}

/* A form that has come into a new kind of hole must be valid there with all of its fillers. It
 * gives up those that are not, and their sentences then make a looser form. But if only they are
 * needed, it leaves the hole instead. */
static void narrow(struct syntax *syntax, struct cell cell)
{
	struct cells misfits = { 0 };
	find_misfits(syntax, cell, &misfits);
	if (syntax_is_over(syntax) ||
	    (!are_redundant(syntax, &misfits) && syntax_is_redundant(syntax, cell)))
		sketch_set(syntax->sketch, cell, sketch_is_usual(syntax->sketch, cell));
	else
		for (size_t i = 0; i < misfits.count; i++)
			syntax_drop(syntax, misfits.items[i]);
	free(misfits.items);
}

/* Tries all tokens in a form's holes, or else all other forms. */
static void fill_holes(struct syntax *syntax, size_t number, bool with_tokens)
{
	const struct sketch *sketch = syntax->sketch;
	const struct form *owner = &sketch->forms[number];
	struct cells holes = { 0 }, cells = { 0 };
	list_holes(syntax, owner->first_hole, owner->first_hole + owner->hole_count, number,
	           &holes);
	for (size_t i = 0; i < holes.count; i++)
		for (size_t form = 0; form < sketch->form_count; form++)
			if ((sketch->forms[form].hole_count == 0) == with_tokens)
				cells_add(&cells, (struct cell){ holes.items[i].hole, form });
	try_cells(syntax, &cells, NULL);
	struct hole_set new_kinds = { 0 };
	for (size_t i = 0; i < holes.count; i++)
		if (sketch_is_new_kind(sketch, holes.items[i].hole))
			hole_set_add(&new_kinds, holes.items[i].hole);
	for (size_t i = 0; i < cells.count; i++)
		if (hole_set_has(&new_kinds, cells.items[i].hole) &&
		    sketch_has(sketch, cells.items[i]))
			narrow(syntax, cells.items[i]);
	free(holes.items);
	free(cells.items);
}

/* A hole may take the new form only because the text is read another way, as the one after "a."
 * takes "b,c". It would then keep "1" out of the form's own holes. So those get their tokens first,
 * and a hole that objects to some of them waits until it is clear whether it needs the form. */
void syntax_fit_form(struct syntax *syntax, size_t number)
{
	struct cells doubtful = { 0 };
	fill_holes(syntax, number, true);
	try_everywhere(syntax, number, syntax->sketch->forms[number].first_hole, &doubtful);
	fill_holes(syntax, number, false);
	try_cells(syntax, &doubtful, NULL);
	for (size_t i = 0; i < doubtful.count; i++)
		narrow(syntax, doubtful.items[i]);
	free(doubtful.items);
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

bool syntax_revive(struct syntax *syntax, const struct phrase *sentence)
{
	struct cells *spares = &syntax->spares;
	syntax_parses(syntax, sentence);
	spans_look_outside(syntax->spans);
	for (size_t i = spares->count; i-- > 0;) {
		struct cell cell = spares->items[i];
		if (!would_complete(syntax, sentence->count, cell))
			continue;
		spares->items[i] = spares->items[--spares->count];
		if (syntax_suits(syntax, cell.hole, &syntax->sketch->forms[cell.form].phrase)) {
			sketch_set(syntax->sketch, cell, true);
			narrow(syntax, cell);
			return true;
		}
	}
	return false;
}
