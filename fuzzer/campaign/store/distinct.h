/* distinct.h: tell and count distinct inputs by their hashes, in bounded memory. Any number of
 * threads may add at once. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A set that takes four bytes a member. It never calls an old hash new; it calls about one new
 * hash in a hundred million old. */
struct seen_set {
	_Atomic uint32_t *slots;
	size_t slot_count;
};

void seen_set_init(struct seen_set *set, size_t memory_bytes);
void seen_set_finish(struct seen_set *set);

/* How many members it holds at full speed. The owner stops adding at about this many. */
size_t seen_set_capacity(const struct seen_set *set);

static inline size_t seen_set_home(const struct seen_set *set, uint64_t hash)
{
	return (size_t)(((hash >> 32) * set->slot_count) >> 32);
}

/* The set is too large for the processor's caches, so ask for a batch's slots ahead. */
static inline void seen_set_prefetch(const struct seen_set *set, uint64_t hash)
{
	__builtin_prefetch((const void *)&set->slots[seen_set_home(set, hash)], 1);
}

/* Inserts the hash, and says whether it was new. With no room left, nothing is new. */
bool seen_set_add(struct seen_set *set, uint64_t hash);

#define SKETCH_INDEX_BITS 14

/* HyperLogLog: counts any number of distinct hashes to within about 1%. All zeros is empty. */
struct distinct_sketch {
	_Atomic uint8_t ranks[1 << SKETCH_INDEX_BITS];
};

void sketch_add(struct distinct_sketch *sketch, uint64_t hash);
uint64_t sketch_estimate(const struct distinct_sketch *sketch);
