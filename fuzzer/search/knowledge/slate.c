#include "search/knowledge/slate.h"

#include "base/alloc.h"
#include <stdlib.h>

void slate_end(struct slate *slate, size_t tag)
{
	if (slate->count == slate->capacity)
		slate->items = alloc_reserve(slate->items, &slate->capacity, slate->count + 1,
		                             sizeof *slate->items);
	slate->items[slate->count++] =
		(struct candidate){ .start = slate->open, .end = slate->text.size, .tag = tag };
	slate->open = slate->text.size;
}

void slate_add(struct slate *slate, struct bytes before, struct bytes middle, struct bytes after,
               size_t tag)
{
	slate_write(slate, before);
	slate_write(slate, middle);
	slate_write(slate, after);
	slate_end(slate, tag);
}

void slate_clear(struct slate *slate)
{
	slate->text.size = slate->open = slate->count = 0;
}

void slate_finish(struct slate *slate)
{
	buffer_finish(&slate->text);
	free(slate->items);
	*slate = (struct slate){ 0 };
}
