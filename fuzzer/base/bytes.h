/* bytes.h: borrowed and owned byte strings. Both may hold NUL. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A borrowed view. data may be NULL when size is 0. */
struct bytes {
	const uint8_t *data;
	size_t size;
};

#define NO_BYTES ((struct bytes){ NULL, 0 })

/* An owned, growing string. All zeros is an empty buffer; lowering size truncates it. */
struct buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
};

/* An owned list of owned strings. All zeros is an empty list. */
struct bytes_list {
	struct bytes *items;
	size_t count;
	size_t capacity;
};

static inline size_t size_min(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
	return a > b ? a : b;
}

static inline struct bytes bytes_of_string(const char *text)
{
	return (struct bytes){ (const uint8_t *)text, strlen(text) };
}

/* The bytes from start up to end. Needs start <= end <= whole.size. */
static inline struct bytes bytes_slice(struct bytes whole, size_t start, size_t end)
{
	return (struct bytes){ start ? whole.data + start : whole.data, end - start };
}

static inline struct bytes bytes_from(struct bytes whole, size_t start)
{
	return bytes_slice(whole, start, whole.size);
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* How many bytes both start with. */
static inline size_t bytes_common_start(struct bytes a, struct bytes b)
{
	size_t count = 0;
	while (count < a.size && count < b.size && a.data[count] == b.data[count])
		count++;
	return count;
}

bool bytes_contain(struct bytes haystack, struct bytes needle);

/* The same on every machine and in every run. */
uint64_t bytes_hash(struct bytes bytes, uint64_t seed);

/* Valid until the buffer next grows. */
static inline struct bytes buffer_view(const struct buffer *buffer)
{
	return (struct bytes){ buffer->data, buffer->size };
}

/* Makes room for `extra` more bytes. */
void buffer_reserve(struct buffer *buffer, size_t extra);

/* `more` must not point into the buffer. */
static inline void buffer_append(struct buffer *buffer, struct bytes more)
{
	if (more.size == 0)
		return;
	if (!buffer->data || buffer->capacity - buffer->size < more.size)
		buffer_reserve(buffer, more.size);
	memcpy(buffer->data + buffer->size, more.data, more.size);
	buffer->size += more.size;
}

/* The bytes must not lie in the buffer. */
static inline void buffer_set(struct buffer *buffer, struct bytes contents)
{
	buffer->size = 0;
	buffer_append(buffer, contents);
}

/* A copy, for the caller to finish. */
static inline struct buffer buffer_of(struct bytes contents)
{
	struct buffer buffer = { 0 };
	buffer_append(&buffer, contents);
	return buffer;
}

static inline void buffer_append_byte(struct buffer *buffer, uint8_t byte)
{
	buffer_append(buffer, (struct bytes){ &byte, 1 });
}

__attribute__((format(printf, 2, 3))) void buffer_append_format(struct buffer *buffer,
                                                                const char *format, ...);

/* The contents with a NUL after them, which size does not count. */
const char *buffer_string(struct buffer *buffer);

/* Frees the contents and leaves an empty buffer. */
void buffer_finish(struct buffer *buffer);

/* Appends a copy, which keeps its address until bytes_list_finish and has a NUL after it. */
void bytes_list_add(struct bytes_list *list, struct bytes item);

void bytes_list_finish(struct bytes_list *list);
