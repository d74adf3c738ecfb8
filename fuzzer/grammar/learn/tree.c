#include "grammar/learn/tree.h"

#define MAX_SPARE_TOKENS 12

static void add_node(struct tree *tree, struct cell cell)
{
	tree->nodes[tree->count].hole = (uint16_t)cell.hole;
	tree->nodes[tree->count++].form = (uint16_t)cell.form;
}

/* `spare` is how many tokens may still be added to what the usual forms give. */
static void grow(const struct sketch *sketch, struct tree *tree, struct cell cell, size_t *spare,
                 struct rng *rng)
{
	const struct form *form = &sketch->forms[cell.form];
	add_node(tree, cell);
	for (size_t i = form->first_hole; i < form->first_hole + form->hole_count; i++) {
		const struct hole *hole = &sketch->holes[i];
		size_t filler =
			rng ? hole->fillers[rng_below(rng, hole->filler_count)] : hole->usual;
		size_t room = *spare + hole->end - hole->start;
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

struct tree tree_sample(const struct sketch *sketch, size_t size, struct rng *rng)
{
	const struct hole *root = &sketch->holes[SKETCH_ROOT];
	struct cell cell = { SKETCH_ROOT, root->fillers[rng_below(rng, root->filler_count)] };
	return grow_by(sketch, cell, size - size_min(size, sketch->forms[cell.form].phrase.count),
	               rng);
}

struct tree tree_sample_below(const struct sketch *sketch, size_t hole, struct rng *rng)
{
	const struct hole *top = &sketch->holes[hole];
	return grow_by(sketch,
	               (struct cell){ hole, top->fillers[rng_below(rng, top->filler_count)] },
	               MAX_SPARE_TOKENS, rng);
}

static struct tree sample_near(const struct sketch *sketch, struct cell cell, struct rng *rng)
{
	size_t hole = cell.hole;
	struct tree tree = grow_by(sketch, cell, rng_below(rng, MAX_SPARE_TOKENS), rng);
	for (size_t levels = rng_below(rng, 4); levels > 0 && hole != SKETCH_ROOT; levels--) {
		size_t owner = sketch->holes[hole].owner;
		size_t outer_hole = sketch_pick_hole(sketch, owner, rng);
		if (outer_hole == SKETCH_MAX_HOLES)
			break;
		struct tree outer = grow_by(sketch, (struct cell){ outer_hole, owner },
		                            rng_below(rng, MAX_SPARE_TOKENS), rng);
		size_t node = 1;
		while (outer.nodes[node].hole != hole)
			node = tree_skip(sketch, &outer, node);
		struct tree inner = tree;
		if (!tree_graft(sketch, &outer, node, &inner, &tree))
			break;
		hole = outer_hole;
	}
	return tree;
}

struct tree tree_sample_around(const struct sketch *sketch, size_t form, struct rng *rng)
{
	size_t hole = sketch_pick_hole(sketch, form, rng);
	return hole == SKETCH_MAX_HOLES ? tree_sample(sketch, MAX_SPARE_TOKENS, rng)
	                                : sample_near(sketch, (struct cell){ hole, form }, rng);
}

struct phrase sentence_near(const struct sketch *sketch, struct cell cell, struct rng *rng)
{
	struct tree tree = sample_near(sketch, cell, rng);
	return tree_sentence(sketch, &tree);
}

struct tree tree_of_cell(const struct sketch *sketch, struct cell cell)
{
	return grow_by(sketch, cell, 0, NULL);
}

size_t tree_skip(const struct sketch *sketch, const struct tree *tree, size_t node)
{
	for (size_t open = 1; open > 0; open--)
		open += sketch->forms[tree->nodes[node++].form].hole_count;
	return node;
}

struct phrase tree_phrase(const struct sketch *sketch, const struct tree *tree)
{
	struct phrase phrase = { 0 };
	for (size_t node = 0; node < tree->count; node++) {
		const struct form *form = &sketch->forms[tree->nodes[node].form];
		if (form->hole_count == 0)
			phrase_append(&phrase, &form->phrase);
	}
	return phrase;
}

struct phrase tree_sentence(const struct sketch *sketch, const struct tree *tree)
{
	struct phrase phrase = tree_phrase(sketch, tree);
	return phrase_at(&sketch->holes[tree->nodes[0].hole].place, &phrase);
}

static void add_nodes(struct tree *to, const struct tree *from, size_t start, size_t end)
{
	for (size_t node = start; node < end; node++)
		add_node(to, tree_cell(from, node));
}

struct tree tree_below(const struct sketch *sketch, const struct tree *tree, size_t node)
{
	struct tree below = { .count = 0 };
	add_nodes(&below, tree, node, tree_skip(sketch, tree, node));
	return below;
}

bool tree_graft(const struct sketch *sketch, const struct tree *tree, size_t node,
                const struct tree *branch, struct tree *result)
{
	size_t after = tree_skip(sketch, tree, node);
	if (node + branch->count + tree->count - after > TREE_MAX_NODES)
		return false;
	result->count = 0;
	add_nodes(result, tree, 0, node);
	add_nodes(result, branch, 0, branch->count);
	add_nodes(result, tree, after, tree->count);
	result->nodes[node].hole = tree->nodes[node].hole;
	return true;
}
