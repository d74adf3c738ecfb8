#include "grammar/learn/syntax.h"
#include "grammar/learn/tree.h"

#define BATCH 128
#define LARGE_TREE_TOKENS 36
#define SAMPLES_PER_SUSPECT 8

static bool is_rejected(struct syntax *syntax, const struct tree *tree)
{
	struct phrase sentence = tree_sentence(syntax->sketch, tree);
	return phrase_fits(&sentence) && !terminals_accepts(syntax->terminals, &sentence);
}

/* Moves on to the part below a node, or to the tree with the usual forms there, if that is still
 * rejected. */
static bool simplify_node(struct syntax *syntax, struct tree *tree, size_t node)
{
	const struct sketch *sketch = syntax->sketch;
	struct cell cell = tree->nodes[node];
	struct tree trial = tree_below(sketch, tree, node);
	if (node == 0 || trial.count == 1 || !is_rejected(syntax, &trial)) {
		if (cell.hole == SKETCH_ROOT || sketch_is_usual(sketch, cell))
			return false;
		struct tree usual = tree_of_cell(
			sketch, (struct cell){ cell.hole, sketch->holes[cell.hole].usual });
		trial = *tree;
		if (!tree_graft(sketch, &trial, node, &usual) || !is_rejected(syntax, &trial))
			return false;
	}
	*tree = trial;
	return true;
}

static bool is_redundant(struct syntax *syntax, struct cell cell)
{
	struct phrase sentence = sketch_sentence(syntax->sketch, cell);
	sketch_set(syntax->sketch, cell, false);
	bool parses = syntax_parses(syntax, &sentence);
	sketch_set(syntax->sketch, cell, true);
	return parses;
}

/* Every unusual cell of the tree has a part in the rejection. The last that is not needed anyway
 * goes, or else the last of all, which is innermost, as in fitting. Samples of each go on the
 * agenda, so that their valid sentences are not lost. */
static bool blame(struct syntax *syntax, const struct tree *tree)
{
	struct cell culprit = NO_CELL;
	bool has_redundant = false;
	for (const struct cell *cell = tree->nodes; cell < tree->nodes + tree->count; cell++) {
		if (cell->hole == SKETCH_ROOT || sketch_is_usual(syntax->sketch, *cell))
			continue;
		bool redundant = is_redundant(syntax, *cell);
		culprit = redundant || !has_redundant ? *cell : culprit;
		has_redundant |= redundant;
		phrases_add(&syntax->agenda, sketch_sentence(syntax->sketch, *cell));
		for (size_t i = 0; i < SAMPLES_PER_SUSPECT; i++)
			phrases_add(&syntax->agenda,
			            sentence_near(syntax->sketch, *cell, syntax->rng));
	}
	if (culprit.form == NO_FORM || syntax_is_over(syntax))
		return false;
	sketch_set(syntax->sketch, culprit, false);
	syntax_note_misfit(syntax, culprit);
	return true;
}

static bool repair_tree(struct syntax *syntax, struct tree *tree)
{
	for (size_t node = 0; node < tree->count; node++)
		if (!sketch_has(syntax->sketch, tree->nodes[node]))
			return false;
	if (!is_rejected(syntax, tree))
		return false;
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t node = 0; node < tree->count; node++)
			changed |= simplify_node(syntax, tree, node);
	}
	return blame(syntax, tree);
}

/* Mostly a small tree around one of the forms from `first_form` on. */
static struct tree sample(struct syntax *syntax, size_t first_form)
{
	size_t form = first_form + rng_below(syntax->rng, syntax->sketch->form_count - first_form);
	struct cell cell;
	if (rng_below(syntax->rng, 4) > 0 && pick_cell(syntax->sketch, form, syntax->rng, &cell))
		return tree_sample_near(syntax->sketch, cell, syntax->rng);
	return tree_sample(syntax->sketch, SKETCH_ROOT, LARGE_TREE_TOKENS, syntax->rng);
}

size_t syntax_repair(struct syntax *syntax, size_t first_form, size_t sentence_count)
{
	size_t repairs = 0;
	if (syntax->sketch->holes[SKETCH_ROOT].filler_count == 0)
		return 0;
	for (size_t done = 0; done < sentence_count && !syntax_is_over(syntax); done += BATCH) {
		struct tree trees[BATCH];
		struct phrase sentences[BATCH];
		for (size_t i = 0; i < BATCH; i++) {
			trees[i] = sample(syntax, first_form);
			sentences[i] = tree_sentence(syntax->sketch, &trees[i]);
		}
		terminals_test(syntax->terminals, &(struct phrases){ sentences, .count = BATCH });
		for (size_t i = 0; i < BATCH; i++)
			repairs += sentences[i].count == 0 && repair_tree(syntax, &trees[i]);
	}
	return repairs;
}
