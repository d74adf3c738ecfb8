/* tree.h: a derivation in a sketch, held by value. */
#pragma once
#include "grammar/learn/sketch.h"

#define TREE_MAX_NODES (2 * PHRASE_MAX_TOKENS)

/* The nodes are in preorder. The first may be in any hole, and then stands at that hole's place. */
struct tree {
	struct {
		uint16_t hole, form;
	} nodes[TREE_MAX_NODES];
	size_t count;
};

static inline struct cell tree_cell(const struct tree *tree, size_t node)
{
	return (struct cell){ tree->nodes[node].hole, tree->nodes[node].form };
}

/* A random tree from the root, choosing uniformly among fillers until it has about `size` tokens.
 * The root needs a filler. */
struct tree tree_sample(const struct sketch *sketch, size_t size, struct rng *rng);

/* A small random tree from a hole down. */
struct tree tree_sample_below(const struct sketch *sketch, size_t hole, struct rng *rng);

/* A small random tree that has the form a few levels down, unless that fits nowhere. */
struct tree tree_sample_around(const struct sketch *sketch, size_t form, struct rng *rng);

/* A random sentence that uses a cell. */
struct phrase sentence_near(const struct sketch *sketch, struct cell cell, struct rng *rng);

/* The node after the last that is below this one. */
size_t tree_skip(const struct sketch *sketch, const struct tree *tree, size_t node);

/* Its tokens alone, and those at the place of its first hole. */
struct phrase tree_phrase(const struct sketch *sketch, const struct tree *tree);
struct phrase tree_sentence(const struct sketch *sketch, const struct tree *tree);

/* The part of the tree from a node down. */
struct tree tree_below(const struct sketch *sketch, const struct tree *tree, size_t node);

/* A form with the usual form in each hole, all the way down. */
struct tree tree_of_cell(const struct sketch *sketch, struct cell cell);

/* The tree with `branch` in the hole of a node. False if that has too many nodes. */
bool tree_graft(const struct sketch *sketch, const struct tree *tree, size_t node,
                const struct tree *branch, struct tree *result);
