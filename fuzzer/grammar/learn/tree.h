/* tree.h: a derivation in a sketch, held by value. */
#pragma once
#include "grammar/learn/sketch.h"

#define TREE_MAX_NODES ((size_t)2 * PHRASE_MAX_TOKENS)
#define SMALL_TREE_TOKENS 12

/* The nodes are in preorder. The first may be in any hole, and then stands at that hole's place. */
struct tree {
	struct cell nodes[TREE_MAX_NODES];
	size_t count;
};

/* A form with the usual form in each hole, all the way down. */
struct tree tree_of_cell(const struct sketch *sketch, struct cell cell);

/* A random tree from a hole down, choosing uniformly among fillers until it has `spare` more tokens
 * than the phrase of its first form. The hole needs a filler. */
struct tree tree_sample(const struct sketch *sketch, size_t hole, size_t spare, struct rng *rng);

/* A random cell of a form's row. False if it fits nowhere. */
bool pick_cell(const struct sketch *sketch, size_t form, struct rng *rng, struct cell *cell);

/* A small random tree that has the cell a few levels down. */
struct tree tree_sample_near(const struct sketch *sketch, struct cell cell, struct rng *rng);

/* The node after the last that is below this one. */
size_t tree_skip(const struct sketch *sketch, const struct tree *tree, size_t node);

struct phrase tree_sentence(const struct sketch *sketch, const struct tree *tree);

/* The part of the tree from a node down. */
struct tree tree_below(const struct sketch *sketch, const struct tree *tree, size_t node);

/* Puts `branch` in the hole of a node. False, with no change, if that makes too many nodes. */
bool tree_graft(const struct sketch *sketch, struct tree *tree, size_t node,
                const struct tree *branch);

static inline struct phrase sentence_near(const struct sketch *sketch, struct cell cell,
                                          struct rng *rng)
{
	struct tree tree = tree_sample_near(sketch, cell, rng);
	return tree_sentence(sketch, &tree);
}
