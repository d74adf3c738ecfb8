#include "query/batch.h"

#include "base/alloc.h"
#include <stdlib.h>

void batch_end(struct batch *batch, size_t tag)
{
	if (batch->count == batch->capacity)
		batch->items = alloc_reserve(batch->items, &batch->capacity, batch->count + 1,
		                             sizeof *batch->items);
	batch->items[batch->count++] =
		(struct candidate){ .start = batch->open, .end = batch->text.size, .tag = tag };
	batch->open = batch->text.size;
}

void batch_add(struct batch *batch, struct bytes before, struct bytes middle, struct bytes after,
               size_t tag)
{
	batch_write(batch, before);
	batch_write(batch, middle);
	batch_write(batch, after);
	batch_end(batch, tag);
}

void batch_add_all(struct batch *batch, const struct buffer *texts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		batch_add(batch, buffer_view(&texts[i]), NO_BYTES, NO_BYTES, i);
}

size_t batch_count_valid(const struct batch *batch)
{
	size_t count = 0;
	for (size_t i = 0; i < batch->count; i++)
		count += batch_is_valid(batch, i);
	return count;
}

void batch_clear(struct batch *batch)
{
	batch->text.size = batch->open = batch->count = 0;
}

void batch_finish(struct batch *batch)
{
	buffer_finish(&batch->text);
	free(batch->items);
	*batch = (struct batch){ 0 };
}
