#include "search/endings.h"

#include <stdlib.h>

#include "base/alloc.h"

#define MAX_KEYS 16384

static size_t place_of(struct ending_list list, struct bytes text)
{
	size_t at = 0;
	while (at < list.count && !bytes_equal(snippet_view(&list.items[at]), text))
		at++;
	return at;
}

void endings_add(struct endings *endings, uint64_t key, struct bytes text)
{
	if (text.size > SNIPPET_MAX ||
	    (endings->index.count == MAX_KEYS && !hash_map_find(&endings->index, key)))
		return;
	uint64_t *number = hash_map_at(&endings->index, key);
	if (*number == 0) {
		*number = endings->index.count;
		endings->lists = alloc_reserve(endings->lists, &endings->capacity, *number,
		                               sizeof *endings->lists);
		endings->lists[*number - 1] = (struct ending_list){ 0 };
	}
	struct ending_list *list = &endings->lists[*number - 1];
	size_t at = place_of(*list, text);
	/* A new one starts two thirds of the way back, and each use takes one halfway to the front.
	 */
	size_t place = at < list->count ? at / 2 : at - at / 3;
	list->count += at == list->count && at < ENDINGS_PER_KEY;
	list->items = alloc_resize(list->items, list->count, sizeof *list->items);
	for (at = size_min(at, list->count - 1); at > place; at--)
		list->items[at] = list->items[at - 1];
	list->items[place] = snippet_of(text);
}

struct ending_list endings_find(const struct endings *endings, uint64_t key)
{
	const uint64_t *number = hash_map_find(&endings->index, key);
	return number ? endings->lists[*number - 1] : (struct ending_list){ 0 };
}

bool endings_have(const struct endings *endings, uint64_t key, struct bytes text)
{
	struct ending_list list = endings_find(endings, key);
	return place_of(list, text) < list.count;
}

struct bytes endings_pick(const struct endings *endings, uint64_t key, struct rng *rng)
{
	struct ending_list list = endings_find(endings, key);
	return list.count
	               ? snippet_view(&list.items[rng_below(rng, 1 + rng_below(rng, list.count))])
	               : NO_BYTES;
}

void endings_finish(struct endings *endings)
{
	for (size_t i = 0; i < endings->index.count; i++)
		free(endings->lists[i].items);
	free(endings->lists);
	hash_map_finish(&endings->index);
}
