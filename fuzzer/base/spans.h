/* spans.h: choose stretches of a text that are likely to be whole parts of it. */
#pragma once
#include "base/bytes.h"

struct span {
	size_t start;
	size_t end;
};

/* The span of about `size` bytes from about `start`, with both ends moved on to nearby lines that
 * are indented alike and close no block. Where the text has no such lines, they are moved to the
 * ends of words. It may be empty. */
struct span span_of_lines(struct bytes text, size_t start, size_t size);

static inline struct bytes span_text(struct bytes text, struct span span)
{
	return bytes_slice(text, span.start, span.end);
}
