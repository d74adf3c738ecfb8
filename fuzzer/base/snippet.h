/* snippet.h: a short byte string, held by value. */
#pragma once
#include "base/bytes.h"

#define SNIPPET_MAX 47

struct snippet {
	uint8_t size;
	uint8_t data[SNIPPET_MAX];
};

static inline struct bytes snippet_view(const struct snippet *snippet)
{
	return (struct bytes){ snippet->data, snippet->size };
}

/* Drops what does not fit. */
static inline void snippet_append(struct snippet *snippet, struct bytes more)
{
	size_t size = size_min(more.size, SNIPPET_MAX - (size_t)snippet->size);
	if (more.size > 0)
		memcpy(snippet->data + snippet->size, more.data, size);
	snippet->size = (uint8_t)(snippet->size + size);
}

static inline void snippet_append_byte(struct snippet *snippet, uint8_t byte)
{
	snippet_append(snippet, (struct bytes){ &byte, 1 });
}

static inline struct snippet snippet_of(struct bytes text)
{
	struct snippet snippet = { 0 };
	snippet_append(&snippet, text);
	return snippet;
}
