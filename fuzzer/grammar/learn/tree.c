#include "grammar/learn/tree.h"

/* `spare` is how many tokens may still be added to what the usual forms give. */
static void grow(const struct sketch *sketch, struct tree *tree, struct cell cell, size_t *spare,
                 struct rng *rng)
{
	const struct form *form = &sketch->forms[cell.form];
	tree->nodes[tree->count++] = cell;
	for (size_t i = form->first_hole; i < form->end_hole; i++) {
		const struct hole *hole = &sketch->holes[i];
		size_t filler =
			rng ? hole->fillers[rng_below(rng, hole->filler_count)] : hole->usual;
		size_t room = *spare + sketch->forms[hole->usual].phrase.count;
		if (sketch->forms[filler].phrase.count > room)
			filler = hole->usual;
		*spare = room - sketch->forms[filler].phrase.count;
		grow(sketch, tree, (struct cell){ i, filler }, spare, rng);
	}
}

static struct tree grow_by(const struct sketch *sketch, struct cell cell, size_t spare,
                           struct rng *rng)
{
	struct tree tree = { .count = 0 };
	spare = size_min(spare, PHRASE_MAX_TOKENS - (size_t)sketch->forms[cell.form].phrase.count);
	grow(sketch, &tree, cell, &spare, rng);
	return tree;
}

struct tree tree_of_cell(const struct sketch *sketch, struct cell cell)
{
	return grow_by(sketch, cell, 0, NULL);
}

struct tree tree_sample(const struct sketch *sketch, size_t hole, size_t spare, struct rng *rng)
{
	const struct hole *top = &sketch->holes[hole];
	struct cell cell = { hole, top->fillers[rng_below(rng, top->filler_count)] };
	return grow_by(sketch, cell, spare, rng);
}

bool pick_cell(const struct sketch *sketch, size_t form, struct rng *rng, struct cell *cell)
{
	const uint64_t *words = sketch->forms[form].fits.words;
	size_t count = form_count_holes(&sketch->forms[form]);
	size_t skip = count ? rng_below(rng, count) : 0;
	for (size_t i = 0; i < HOLE_SET_WORDS; i++)
		for (uint64_t word = words[i]; word; word &= word - 1)
			if (skip-- == 0)
				*cell = (struct cell){ i * 64 + (size_t)__builtin_ctzll(word),
					               form };
	return count > 0;
}

struct tree tree_sample_near(const struct sketch *sketch, struct cell cell, struct rng *rng)
{
	struct tree tree = grow_by(sketch, cell, rng_below(rng, SMALL_TREE_TOKENS), rng);
	for (size_t levels = rng_below(rng, 4); levels > 0; levels--) {
		size_t hole = cell.hole;
		if (hole == SKETCH_ROOT ||
		    !pick_cell(sketch, sketch->holes[hole].owner, rng, &cell))
			break;
		struct tree outer = grow_by(sketch, cell, rng_below(rng, SMALL_TREE_TOKENS), rng);
		size_t node = 1;
		while (outer.nodes[node].hole != hole)
			node = tree_skip(sketch, &outer, node);
		if (!tree_graft(sketch, &outer, node, &tree))
			break;
		tree = outer;
	}
	return tree;
}

size_t tree_skip(const struct sketch *sketch, const struct tree *tree, size_t node)
{
	for (size_t open = 1; open > 0; open--) {
		const struct form *form = &sketch->forms[tree->nodes[node++].form];
		open += (size_t)(form->end_hole - form->first_hole);
	}
	return node;
}

struct phrase tree_sentence(const struct sketch *sketch, const struct tree *tree)
{
	struct phrase phrase = { 0 };
	for (size_t node = 0; node < tree->count; node++) {
		const struct form *form = &sketch->forms[tree->nodes[node].form];
		if (form_is_token(form))
			phrase_append(&phrase, &form->phrase);
	}
	return phrase_at(&sketch->holes[tree->nodes[0].hole].place, &phrase);
}

struct tree tree_below(const struct sketch *sketch, const struct tree *tree, size_t node)
{
	struct tree below = { .count = tree_skip(sketch, tree, node) - node };
	memcpy(below.nodes, tree->nodes + node, below.count * sizeof *below.nodes);
	return below;
}

bool tree_graft(const struct sketch *sketch, struct tree *tree, size_t node,
                const struct tree *branch)
{
	size_t after = tree_skip(sketch, tree, node), count = tree->count - (after - node);
	if (count + branch->count > TREE_MAX_NODES)
		return false;
	struct cell *top = &tree->nodes[node];
	memmove(top + branch->count, tree->nodes + after, (tree->count - after) * sizeof *top);
	memcpy(top + 1, branch->nodes + 1, (branch->count - 1) * sizeof *top);
	top->form = branch->nodes[0].form;
	tree->count = count + branch->count;
	return true;
}
