#include "grammar/learn/syntax.h"
#include "grammar/learn/tree.h"

#define BATCH 128
#define MAX_SAMPLE_TOKENS 40

static bool is_rejected(struct syntax *syntax, const struct tree *tree)
{
	struct phrase sentence = tree_sentence(syntax->sketch, tree);
	return phrase_fits(&sentence) && !terminals_accepts(syntax->terminals, &sentence);
}

static size_t count_unusual(const struct sketch *sketch, const struct tree *tree)
{
	size_t count = 0;
	for (size_t node = 0; node < tree->count; node++)
		count += !sketch_is_usual(sketch, tree_cell(tree, node));
	return count;
}

/* Moves on to the tree with a branch at a node, if that is plainer and still rejected. */
static bool try_graft(struct syntax *syntax, struct tree *tree, size_t node,
                      const struct tree *branch)
{
	const struct sketch *sketch = syntax->sketch;
	struct tree trial;
	if (!sketch_has(sketch, (struct cell){ tree->nodes[node].hole, branch->nodes[0].form }) ||
	    !tree_graft(sketch, tree, node, branch, &trial))
		return false;
	size_t before = count_unusual(sketch, tree);
	size_t after = count_unusual(sketch, &trial);
	if (after > before || (after == before && trial.count >= tree->count) ||
	    !is_rejected(syntax, &trial))
		return false;
	*tree = trial;
	return true;
}

static bool simplify_node(struct syntax *syntax, struct tree *tree, size_t node)
{
	const struct sketch *sketch = syntax->sketch;
	struct tree branch = tree_below(sketch, tree, node);
	if (node > 0 && branch.count > 1 && is_rejected(syntax, &branch)) {
		*tree = branch;
		return true;
	}
	size_t hole = tree->nodes[node].hole;
	if (hole != SKETCH_ROOT) {
		branch = tree_of_cell(sketch, (struct cell){ hole, sketch->holes[hole].usual });
		if (try_graft(syntax, tree, node, &branch))
			return true;
	}
	for (size_t below = node + 1, end = tree_skip(sketch, tree, node); below < end; below++) {
		branch = tree_below(sketch, tree, below);
		if (try_graft(syntax, tree, node, &branch))
			return true;
	}
	return false;
}

/* Each part of a rejected tree may be valid at the home of its form, and then must not be lost. */
static void recall_branches(struct syntax *syntax, const struct tree *tree)
{
	for (size_t node = 0; node < tree->count; node++) {
		struct tree branch = tree_below(syntax->sketch, tree, node);
		struct phrase phrase = tree_phrase(syntax->sketch, &branch);
		const struct form *form = &syntax->sketch->forms[tree->nodes[node].form];
		if (branch.count > 1)
			phrases_add(&syntax->agenda, phrase_at(&form->home, &phrase));
	}
}

/* Every unusual cell of the tree has a part in the rejection. The last that is not needed anyway
 * goes, or else the last of all, which is innermost, as in fitting. */
static bool blame(struct syntax *syntax, const struct tree *tree)
{
	struct cell culprit = { SKETCH_ROOT, 0 };
	bool has_redundant = false;
	for (size_t node = 0; node < tree->count; node++) {
		struct cell cell = tree_cell(tree, node);
		if (cell.hole == SKETCH_ROOT || sketch_is_usual(syntax->sketch, cell))
			continue;
		bool is_redundant = syntax_is_redundant(syntax, cell);
		if (is_redundant || !has_redundant)
			culprit = cell;
		has_redundant |= is_redundant;
	}
	if (culprit.hole == SKETCH_ROOT || syntax_is_over(syntax))
		return false;
	syntax_drop(syntax, culprit);
	recall_branches(syntax, tree);
	syntax_note_blame(syntax, culprit);
	return true;
}

static bool repair_tree(struct syntax *syntax, struct tree *tree)
{
	for (size_t node = 0; node < tree->count; node++)
		if (!sketch_has(syntax->sketch, tree_cell(tree, node)))
			return false;
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t node = 0; node < tree->count; node++)
			changed |= simplify_node(syntax, tree, node);
	}
	return blame(syntax, tree);
}

static size_t repair_batch(struct syntax *syntax, size_t first_form)
{
	const struct sketch *sketch = syntax->sketch;
	struct tree trees[BATCH];
	struct phrase sentences[BATCH];
	for (size_t i = 0; i < BATCH; i++) {
		size_t form = first_form + rng_below(syntax->rng, sketch->form_count - first_form);
		trees[i] = i % 4 ? tree_sample_around(sketch, form, syntax->rng)
		                 : tree_sample(sketch, MAX_SAMPLE_TOKENS, syntax->rng);
		sentences[i] = tree_sentence(sketch, &trees[i]);
	}
	const struct batch *answers =
		terminals_ask(syntax->terminals, &(struct phrases){ sentences, .count = BATCH });
	bool rejected[BATCH]; /* as the repairs ask more */
	for (size_t i = 0; i < BATCH; i++)
		rejected[i] = phrase_fits(&sentences[i]) && !batch_is_valid(answers, i);
	size_t repairs = 0;
	for (size_t i = 0; i < BATCH && !syntax_is_over(syntax); i++)
		repairs += rejected[i] && repair_tree(syntax, &trees[i]);
	return repairs;
}

size_t syntax_repair(struct syntax *syntax, size_t first_form, size_t sentence_count)
{
	if (syntax->sketch->holes[SKETCH_ROOT].filler_count == 0)
		return 0;
	size_t repairs = 0;
	for (size_t done = 0; done < sentence_count && !syntax_is_over(syntax); done += BATCH)
		repairs += repair_batch(syntax, first_form);
	return repairs;
}
