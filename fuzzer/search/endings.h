/* endings.h: the texts that have finished inputs, by where they did so.
 *
 * A token's endings finish just the construct that it opens, and leave the rest of the input as it
 * was. So nesting needs no notion of a bracket: `if` may have the ending `a then end`, as `(` has
 * `a)`, and the endings of nested constructs follow one another. */
#pragma once
#include "base/hash_map.h"
#include "base/rng.h"
#include "base/snippet.h"

#define ENDINGS_PER_KEY 48

enum ending_place {
	ENDING_AFTER_TOKEN,
	ENDING_AFTER_RESPONSE, /* by its signature */
	ENDING_AFTER_SIBLING,  /* another token after the same prefix, by that prefix's hash */
	ENDING_ANYWHERE,
	ENDING_IN_FRONT, /* it goes before the input instead, and declares a name */
};

/* The more often one has served, the nearer the front. */
struct ending_list {
	struct snippet *items;
	size_t count;
};

/* All zeros knows none. */
struct endings {
	struct hash_map index; /* of a key, to its list's number plus one */
	struct ending_list *lists;
	size_t capacity;
};

static inline uint64_t ending_key(enum ending_place place, uint64_t which)
{
	return hash_of_four(place, which, 0, 0);
}

/* One that is too long for a snippet is passed over. */
void endings_add(struct endings *endings, uint64_t key, struct bytes text);

/* Valid until the next is added. */
struct ending_list endings_find(const struct endings *endings, uint64_t key);

bool endings_have(const struct endings *endings, uint64_t key, struct bytes text);

/* Favours the front. Empty if there is none. */
struct bytes endings_pick(const struct endings *endings, uint64_t key, struct rng *rng);

void endings_finish(struct endings *endings);
