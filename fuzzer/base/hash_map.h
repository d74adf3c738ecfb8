/* hash_map.h: a map from 64-bit hashes to 64-bit values. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hash_map_slot {
	uint64_t key; /* 0 when free */
	uint64_t value;
};

/* All zeros is an empty map. Keys must be well mixed (bytes_hash, mix_bits). It takes up to
 * 64 bytes a key, so the owner bounds count. */
struct hash_map {
	struct hash_map_slot *slots;
	size_t capacity;
	size_t count;
};

/* The key's value, or NULL. Valid until the next insertion. */
uint64_t *hash_map_find(const struct hash_map *map, uint64_t key);

/* The key's value, or 0. */
static inline uint64_t hash_map_get(const struct hash_map *map, uint64_t key)
{
	const uint64_t *value = hash_map_find(map, key);
	return value ? *value : 0;
}

/* The key's value, which starts at 0 if the key is new. Valid until the next insertion. */
uint64_t *hash_map_at(struct hash_map *map, uint64_t key);

/* For use as a set: inserts the key, and says whether it was new. */
bool hash_map_add(struct hash_map *map, uint64_t key);

/* Frees the contents and leaves an empty map. */
void hash_map_finish(struct hash_map *map);
