#include "campaign/cause.h"

#include <bsd/string.h>

#include "base/ascii.h"
#include "base/escape.h"
#include "campaign/text.h"

enum {
	MAX_SHAPE_BYTES = 60
};

static struct cause cause_from(struct buffer *text)
{
	struct cause cause;
	strlcpy(cause.text, buffer_string(text), sizeof cause.text);
	buffer_finish(text);
	return cause;
}

/* The position of needle in text, or text's size. */
static size_t find(struct bytes text, const char *needle)
{
	const uint8_t *at = text.size ? memmem(text.data, text.size, needle, strlen(needle)) : NULL;
	return at ? (size_t)(at - text.data) : text.size;
}

/* "SUMMARY: AddressSanitizer: heap-buffer-overflow /src/x.c:3 in f" gives the tool and the kind. */
static bool find_summary(struct bytes output, struct bytes *summary)
{
	static const char start[] = "SUMMARY: ";
	static const char tool_end[] = "Sanitizer: ";
	for (struct bytes line; text_next_line(&output, &line);) {
		if (line.size == 0 || find(line, start) != 0 || find(line, tool_end) == line.size)
			continue;
		size_t end = find(line, tool_end) + sizeof tool_end - 1;
		while (end < line.size && line.data[end] != ' ' && !is_digit(line.data[end]))
			end++;
		*summary = bytes_slice(line, sizeof start - 1, end);
		return true;
	}
	return false;
}

/* "x.c:3:7: runtime error: signed integer overflow: ..." gives the position in the source. */
static bool find_undefined_behaviour(struct bytes output, struct bytes *position)
{
	for (struct bytes line; text_next_line(&output, &line);) {
		size_t end = find(line, ": runtime error: ");
		if (end > 0 && end < line.size && is_digit(line.data[end - 1])) {
			*position = bytes_slice(line, 0, end);
			return true;
		}
	}
	return false;
}

struct cause cause_of_crash(const struct observation *observation, const char *place)
{
	struct buffer text = { 0 };
	struct bytes where = bytes_of_string(place);
	struct bytes summary;
	if (find_undefined_behaviour(observation->err, &where))
		buffer_append_format(&text, "undefined behaviour");
	else if (find_summary(observation->err, &summary))
		escape_for_display(&text, summary, 80);
	else
		buffer_append_format(&text, "%s", text_of_signal(observation->code).text);
	if (where.size) {
		buffer_append_format(&text, " at ");
		escape_for_display(&text, where, 256);
	}
	return cause_from(&text);
}

struct cause cause_of_hang(struct bytes minimised)
{
	struct buffer shape = { 0 };
	for (size_t start = 0, end; start < minimised.size; start = end) {
		uint8_t first = minimised.data[start];
		end = start + 1;
		while (is_word_byte(first) && end < minimised.size &&
		       is_word_byte(minimised.data[end]))
			end++;
		if (is_word_byte(first) && shape.size && is_word_byte(shape.data[shape.size - 1]))
			buffer_append_byte(&shape, ' ');
		if (is_digit(first))
			buffer_append_byte(&shape, '1');
		else if (is_word_byte(first) && end == start + 1)
			buffer_append_byte(&shape, 'x');
		else if (!is_space(first))
			buffer_append(&shape, bytes_slice(minimised, start, end));
	}
	struct buffer text = { 0 };
	buffer_append_format(&text, "hang on input like `");
	escape_for_display(&text, buffer_view(&shape), MAX_SHAPE_BYTES);
	buffer_append_byte(&text, '`');
	buffer_finish(&shape);
	return cause_from(&text);
}
