#include "base/hash_map.h"

#include <stdlib.h>

#include "base/alloc.h"

/* Zero marks a free slot, so that key borrows an unlikely one. */
static uint64_t stored_key(uint64_t key)
{
	return key ? key : 0x8f1bbcdc5a827999;
}

static struct hash_map_slot *slot_for(const struct hash_map *map, uint64_t key)
{
	size_t mask = map->capacity - 1;
	size_t at = (size_t)key & mask;
	while (map->slots[at].key && map->slots[at].key != key)
		at = (at + 1) & mask;
	return &map->slots[at];
}

static void grow(struct hash_map *map)
{
	struct hash_map old = *map;
	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->slots = alloc_zeroed(map->capacity, sizeof *map->slots);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].key)
			*slot_for(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

uint64_t *hash_map_find(const struct hash_map *map, uint64_t key)
{
	if (map->count == 0)
		return NULL;
	struct hash_map_slot *slot = slot_for(map, stored_key(key));
	return slot->key ? &slot->value : NULL;
}

uint64_t *hash_map_at(struct hash_map *map, uint64_t key)
{
	if (map->count * 2 >= map->capacity)
		grow(map);
	struct hash_map_slot *slot = slot_for(map, stored_key(key));
	if (!slot->key) {
		slot->key = stored_key(key);
		map->count++;
	}
	return &slot->value;
}

bool hash_map_add(struct hash_map *map, uint64_t key)
{
	size_t before = map->count;
	hash_map_at(map, key);
	return map->count > before;
}

void hash_map_finish(struct hash_map *map)
{
	free(map->slots);
	*map = (struct hash_map){ 0 };
}
