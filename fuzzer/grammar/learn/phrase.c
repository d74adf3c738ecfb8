#include "grammar/learn/phrase.h"

#include <stdlib.h>

#include "base/alloc.h"

static void append_range(struct phrase *phrase, const struct phrase *from, size_t start, size_t end)
{
	if (!phrase_fits(from) || phrase->count + end - start > PHRASE_MAX_TOKENS) {
		phrase->count = PHRASE_MAX_TOKENS + 1;
		return;
	}
	memcpy(phrase->tokens + phrase->count, from->tokens + start, end - start);
	phrase->count = (uint8_t)(phrase->count + end - start);
}

void phrase_append(struct phrase *phrase, const struct phrase *more)
{
	append_range(phrase, more, 0, more->count);
}

struct phrase phrase_slice(const struct phrase *whole, size_t start, size_t end)
{
	struct phrase part = { 0 };
	append_range(&part, whole, start, end);
	return part;
}

struct phrase phrase_replace(const struct phrase *whole, size_t start, size_t end,
                             const struct phrase *middle)
{
	struct phrase result = phrase_slice(whole, 0, start);
	phrase_append(&result, middle);
	append_range(&result, whole, end, whole->count);
	return result;
}

struct phrase phrase_at(const struct place *place, const struct phrase *phrase)
{
	struct phrase sentence = place->left;
	phrase_append(&sentence, phrase);
	phrase_append(&sentence, &place->right);
	return sentence;
}

struct place place_within(const struct place *home, const struct phrase *phrase, size_t start,
                          size_t end)
{
	struct place place = { home->left, phrase_slice(phrase, end, phrase->count) };
	append_range(&place.left, phrase, 0, start);
	phrase_append(&place.right, &home->right);
	return place;
}

void phrases_add(struct phrases *list, struct phrase phrase)
{
	list->items = alloc_reserve(list->items, &list->capacity, list->count + 1, sizeof phrase);
	list->items[list->count++] = phrase;
}

static int by_count(const void *a, const void *b)
{
	const struct phrase *first = b, *second = a;
	if (first->count != second->count)
		return first->count - second->count;
	return memcmp(first->tokens, second->tokens, phrase_view(first).size);
}

void phrases_sort(struct phrases *list)
{
	if (list->count > 1)
		qsort(list->items, list->count, sizeof *list->items, by_count);
}
