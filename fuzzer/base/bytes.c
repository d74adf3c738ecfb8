#include "base/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/alloc.h"

bool bytes_contain(struct bytes haystack, struct bytes needle)
{
	if (needle.size == 0 || needle.size > haystack.size)
		return needle.size == 0;
	return memmem(haystack.data, haystack.size, needle.data, needle.size) != NULL;
}

uint64_t bytes_hash(struct bytes bytes, uint64_t seed)
{
	return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

void buffer_reserve(struct buffer *buffer, size_t extra)
{
	buffer->data = alloc_reserve(buffer->data, &buffer->capacity, buffer->size + extra, 1);
}

void buffer_append_format(struct buffer *buffer, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	int length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (length <= 0)
		return;

	buffer_reserve(buffer, (size_t)length + 1);
	va_start(args, format);
	vsnprintf((char *)buffer->data + buffer->size, (size_t)length + 1, format, args);
	va_end(args);
	buffer->size += (size_t)length;
}

const char *buffer_string(struct buffer *buffer)
{
	buffer_reserve(buffer, 1);
	buffer->data[buffer->size] = '\0';
	return (const char *)buffer->data;
}

void buffer_finish(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void bytes_list_add(struct bytes_list *list, struct bytes item)
{
	uint8_t *copy = alloc_zeroed(item.size + 1, 1);
	if (item.size)
		memcpy(copy, item.data, item.size);
	list->items =
		alloc_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
	list->items[list->count++] = (struct bytes){ copy, item.size };
}

void bytes_list_finish(struct bytes_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free((void *)list->items[i].data);
	free(list->items);
	*list = (struct bytes_list){ 0 };
}
