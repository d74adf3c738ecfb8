#include "adapters/rules/text.h"

#include <ctype.h>
#include <strings.h>

#include "base/escape.h"

struct bytes text_trim(struct bytes text)
{
	size_t start = 0, end = text.size;
	while (start < end && isspace(text.data[start]))
		start++;
	while (end > start && isspace(text.data[end - 1]))
		end--;
	return bytes_slice(text, start, end);
}

bool text_split(struct bytes *rest, uint8_t separator, struct bytes *part)
{
	if (rest->size == 0)
		return false;
	const uint8_t *found = memchr(rest->data, separator, rest->size);
	size_t size = found ? (size_t)(found - rest->data) : rest->size;
	*part = bytes_slice(*rest, 0, size);
	*rest = bytes_slice(*rest, found ? size + 1 : size, rest->size);
	return true;
}

bool text_is(struct bytes text, const char *word)
{
	return text.size == strlen(word) &&
	       (text.size == 0 || strncasecmp((const char *)text.data, word, text.size) == 0);
}

bool text_starts_with(struct bytes text, struct bytes start)
{
	return text.size >= start.size && bytes_equal(bytes_slice(text, 0, start.size), start);
}

bool text_ends_with(struct bytes text, struct bytes end)
{
	return text.size >= end.size &&
	       bytes_equal(bytes_slice(text, text.size - end.size, text.size), end);
}

size_t text_find(struct bytes text, struct bytes wanted)
{
	if (wanted.size == 0)
		return 0;
	if (wanted.size > text.size)
		return TEXT_NOT_FOUND;
	const uint8_t *found = memmem(text.data, text.size, wanted.data, wanted.size);
	return found ? (size_t)(found - text.data) : TEXT_NOT_FOUND;
}

size_t text_find_last(struct bytes text, struct bytes wanted)
{
	if (wanted.size == 0)
		return text.size;
	if (wanted.size > text.size)
		return TEXT_NOT_FOUND;
	size_t starts = text.size - wanted.size + 1;
	for (const uint8_t *found; (found = memrchr(text.data, wanted.data[0], starts));) {
		starts = (size_t)(found - text.data);
		if (memcmp(found, wanted.data, wanted.size) == 0)
			return starts;
	}
	return TEXT_NOT_FOUND;
}

bool text_to_number(struct bytes text, uint32_t *number)
{
	if (text.size == 0 || text.size > 9)
		return false;
	uint32_t value = 0;
	for (size_t i = 0; i < text.size; i++) {
		if (!isdigit(text.data[i]))
			return false;
		value = value * 10 + (uint32_t)(text.data[i] - '0');
	}
	*number = value;
	return true;
}

bool text_to_offset(struct bytes text, uint32_t *number)
{
	bool is_hexadecimal = text.size > 2 && text.data[0] == '0' && tolower(text.data[1]) == 'x';
	uint64_t value = 0;
	for (size_t i = is_hexadecimal ? 2 : 0; i < text.size; i++) {
		uint8_t byte = text.data[i];
		if (is_hexadecimal ? !isxdigit(byte) : !isdigit(byte))
			return false;
		value = value * (is_hexadecimal ? 16 : 10) +
		        (uint64_t)(isdigit(byte) ? byte - '0' : tolower(byte) - 'a' + 10);
		if (value > INT32_MAX)
			return false;
	}
	if (text.size > 0)
		*number = (uint32_t)value;
	return text.size > 0;
}

bool text_unquote(struct buffer *raw, struct bytes quoted, struct error *err)
{
	if (quoted.size == 0 || quoted.data[0] != '"') {
		buffer_append(raw, quoted);
		return true;
	}
	for (size_t i = 1; i < quoted.size; i++) {
		if (quoted.data[i] == '"')
			return i + 1 == quoted.size ||
			       fail(err, "text follows the closing quote; write \\\" for a quote");
		if (quoted.data[i] != '\\') {
			buffer_append_byte(raw, quoted.data[i]);
			continue;
		}
		uint8_t byte;
		size_t used = escape_read(bytes_slice(quoted, i, quoted.size), ESCAPE_C, &byte);
		if (used == 0)
			return fail(err, "unknown escape; use \\n, \\r, \\t, \\\\, \\\" or \\xNN");
		buffer_append_byte(raw, byte);
		i += used - 1;
	}
	return fail(err, "the closing quote is missing");
}
