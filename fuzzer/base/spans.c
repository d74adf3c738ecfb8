#include "base/spans.h"

#include "base/word.h"

#define REACH_BYTES 1024 /* how far an end is moved at most */
#define ANY_INDENT SIZE_MAX

static size_t indent_at(struct bytes text, size_t start)
{
	size_t at = start;
	while (at < text.size && (text.data[at] == ' ' || text.data[at] == '\t'))
		at++;
	return at - start;
}

/* The first line from `at` on that has this indent and does not follow a deeper one, as the last
 * line of a block would. The text's start and end count as such lines. */
static size_t find_seam(struct bytes text, size_t at, size_t indent)
{
	if (at == 0 || at >= text.size)
		return size_min(at, text.size);
	const uint8_t *line_end = memrchr(text.data + at - size_min(at, REACH_BYTES), '\n',
	                                  size_min(at, REACH_BYTES));
	size_t previous = indent_at(text, line_end ? (size_t)(line_end - text.data) + 1 : 0);
	size_t limit = size_min(text.size, at + REACH_BYTES);
	for (size_t line = at; (line_end = memchr(text.data + line, '\n', limit - line));) {
		line = (size_t)(line_end - text.data) + 1;
		size_t own = indent_at(text, line);
		if (line + own < text.size && is_space(text.data[line + own]))
			continue; /* a blank line */
		if (own >= previous && (own == indent || indent == ANY_INDENT))
			return line;
		previous = own;
	}
	return word_end(text, at);
}

struct span span_of_lines(struct bytes text, size_t start, size_t size)
{
	start = find_seam(text, start, ANY_INDENT);
	return (struct span){ start, find_seam(text, start + size, indent_at(text, start)) };
}
