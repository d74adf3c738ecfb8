#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"

#define SAMPLES_PER_TRIAL 96
#define MAX_CHECKED_SENTENCES 1500

struct pruner {
	struct syntax *syntax;
	struct sketch *sketch;
	struct phrases kept;    /* the given sentences that parse, and must go on doing so */
	struct phrases samples; /* for the trial in hand */
	struct cells cells;     /* to be taken out together */
};

static bool all_parse(struct pruner *pruner, const struct phrases *sentences)
{
	for (size_t i = 0; i < sentences->count; i++)
		if (phrase_fits(&sentences->items[i]) &&
		    !spans_parse(pruner->syntax->spans, pruner->sketch, &sentences->items[i]))
			return false;
	return true;
}

static void set_cells(struct pruner *pruner, bool fits)
{
	for (size_t i = 0; i < pruner->cells.count; i++)
		sketch_set(pruner->sketch, pruner->cells.items[i], fits);
}

/* Takes out the listed cells, unless that loses one of the samples. */
static bool survives(struct pruner *pruner)
{
	set_cells(pruner, false);
	bool parsed = all_parse(pruner, &pruner->samples);
	set_cells(pruner, !parsed);
	pruner->samples.count = 0;
	return parsed;
}

/* Takes out the listed cells if the sentences near them parse without, and empties the list. */
static void try_dropping(struct pruner *pruner)
{
	const struct cells *cells = &pruner->cells;
	for (size_t i = 0; i < cells->count; i++)
		phrases_add(&pruner->samples, sketch_sentence(pruner->sketch, cells->items[i]));
	if (cells->count > 0 && survives(pruner)) {
		set_cells(pruner, true);
		for (size_t i = 0; i < size_max(SAMPLES_PER_TRIAL, 4 * cells->count); i++)
			phrases_add(&pruner->samples,
			            sketch_sample_near(pruner->sketch,
			                               cells->items[i % cells->count],
			                               pruner->syntax->rng));
		survives(pruner);
	}
	pruner->cells.count = 0;
}

static bool is_used(const struct sketch *sketch, size_t form)
{
	return memcmp(&sketch->forms[form].fits, &(struct hole_set){ 0 }, sizeof(struct hole_set));
}

static bool is_live(const struct sketch *sketch, size_t hole)
{
	return hole == SKETCH_ROOT || is_used(sketch, sketch->holes[hole].owner);
}

static void try_dropping_form(struct pruner *pruner, size_t form)
{
	for (size_t hole = 0; hole < pruner->sketch->hole_count; hole++) {
		struct cell cell = { hole, form };
		if (sketch_has(pruner->sketch, cell) && !sketch_is_usual(pruner->sketch, cell))
			cells_add(&pruner->cells, cell);
	}
	try_dropping(pruner);
}

/* A hole such as that of a closing bracket may have picked up forms that only restate others. */
static void try_emptying_hole(struct pruner *pruner, size_t hole)
{
	const struct hole *of = &pruner->sketch->holes[hole];
	for (size_t i = 0; i < of->filler_count; i++)
		if (of->fillers[i] != of->usual && pruner->sketch->forms[of->fillers[i]].hole_count)
			cells_add(&pruner->cells, (struct cell){ hole, of->fillers[i] });
	try_dropping(pruner);
}

static void mark_left_corners(const struct sketch *sketch, size_t form, bool *marked)
{
	if (marked[form])
		return;
	marked[form] = true;
	const struct hole *first = &sketch->holes[sketch->forms[form].first_hole];
	for (size_t i = 0; sketch->forms[form].hole_count && i < first->filler_count; i++)
		mark_left_corners(sketch, first->fillers[i], marked);
}

/* A list or a chain of operators can grow at either end, and one end is enough. */
static void try_dropping_left_recursion(struct pruner *pruner, size_t form)
{
	const struct sketch *sketch = pruner->sketch;
	for (size_t filler = 0; filler < sketch->form_count; filler++) {
		struct cell cell = { sketch->forms[form].first_hole, filler };
		if (!sketch_has(sketch, cell) || sketch_is_usual(sketch, cell))
			continue;
		bool corners[SKETCH_MAX_FORMS] = { false };
		mark_left_corners(sketch, filler, corners);
		if (corners[form]) {
			cells_add(&pruner->cells, cell);
			try_dropping(pruner);
		}
	}
}

static void prune_forms(struct pruner *pruner)
{
	for (size_t form = pruner->sketch->form_count; form-- > 0;)
		if (pruner->sketch->forms[form].hole_count)
			try_dropping_form(pruner, form);
}

static void prune_holes(struct pruner *pruner)
{
	for (size_t hole = SKETCH_ROOT + 1; hole < pruner->sketch->hole_count; hole++)
		if (is_live(pruner->sketch, hole))
			try_emptying_hole(pruner, hole);
}

static void prune_left_recursion(struct pruner *pruner)
{
	for (size_t form = 0; form < pruner->sketch->form_count; form++)
		if (pruner->sketch->forms[form].hole_count && is_used(pruner->sketch, form))
			try_dropping_left_recursion(pruner, form);
}

struct sketch *syntax_prune(struct syntax *syntax, const struct phrases *sentences)
{
	static void (*const passes[])(struct pruner *) = { prune_forms, prune_left_recursion,
		                                           prune_holes };
	struct sketch *before = alloc_zeroed(1, sizeof *before);
	struct pruner pruner = { .syntax = syntax, .sketch = alloc_zeroed(1, sizeof *before) };
	*pruner.sketch = *syntax->sketch;
	for (size_t i = 0; i < sentences->count; i += 1 + sentences->count / MAX_CHECKED_SENTENCES)
		if (syntax_parses(syntax, &sentences->items[i]))
			phrases_add(&pruner.kept, sentences->items[i]);
	for (size_t i = 0; i < COUNT_OF(passes); i++) {
		*before = *pruner.sketch;
		passes[i](&pruner);
		if (!all_parse(&pruner, &pruner.kept))
			*pruner.sketch = *before;
	}
	free(before);
	free(pruner.kept.items);
	free(pruner.samples.items);
	free(pruner.cells.items);
	return pruner.sketch;
}
