#include "base/escape.h"

#include "base/ascii.h"

enum {
	LONGEST_ESCAPE = sizeof "\\u00ff" - 1
};

static const char hex_digits[] = "0123456789abcdef";
/* The bytes that have a letter, and the letter of each. */
static const char named_bytes[] = "\n\r\t";
static const char named_letters[] = "nrt";

static struct bytes hex_prefix(enum escape_style style)
{
	return bytes_of_string(style == ESCAPE_JSON ? "\\u00" : "\\x");
}

static uint8_t *put_unprintable(uint8_t *out, uint8_t byte, enum escape_style style)
{
	const char *name = memchr(named_bytes, byte, sizeof named_bytes - 1);
	if (name && style != ESCAPE_DICTIONARY) {
		*out++ = '\\';
		*out++ = (uint8_t)named_letters[name - named_bytes];
		return out;
	}
	struct bytes prefix = hex_prefix(style);
	out = mempcpy(out, prefix.data, prefix.size);
	*out++ = (uint8_t)hex_digits[byte >> 4];
	*out++ = (uint8_t)hex_digits[byte & 15];
	return out;
}

/* Not strchr, since this is done for each byte of each valid input. */
static bool needs_backslash(uint8_t byte, const char *special)
{
	while (*special && (uint8_t)*special != byte)
		special++;
	return *special || byte == '\\';
}

void escape_append(struct buffer *text, struct bytes source, enum escape_style style,
                   const char *special)
{
	if (source.size == 0)
		return;
	buffer_reserve(text, source.size * LONGEST_ESCAPE);
	uint8_t *out = text->data + text->size;
	for (size_t i = 0; i < source.size; i++) {
		uint8_t byte = source.data[i];
		if (byte != ' ' && !is_graphic(byte)) {
			out = put_unprintable(out, byte, style);
			continue;
		}
		if (needs_backslash(byte, special))
			*out++ = '\\';
		*out++ = byte;
	}
	text->size = (size_t)(out - text->data);
}

void escape_quoted(struct buffer *text, struct bytes source, enum escape_style style)
{
	buffer_append_byte(text, '"');
	escape_append(text, source, style, "\"");
	buffer_append_byte(text, '"');
}

void escape_for_display(struct buffer *text, struct bytes source, size_t max_bytes)
{
	escape_append(text, bytes_slice(source, 0, size_min(source.size, max_bytes)), ESCAPE_C, "");
	if (source.size > max_bytes)
		buffer_append(text, bytes_of_string("..."));
}

/* Gives end, or 0 unless text has a byte's value in this base from start to there. */
static size_t read_digits(struct bytes text, size_t start, size_t end, size_t base, uint8_t *byte)
{
	if (end > text.size)
		return 0;
	size_t value = 0;
	for (size_t i = start; i < end; i++) {
		const char *digit = memchr(hex_digits, to_lower(text.data[i]), base);
		if (!digit)
			return 0;
		value = value * base + (size_t)(digit - hex_digits);
	}
	*byte = (uint8_t)value;
	return value <= UINT8_MAX ? end : 0;
}

size_t escape_read(struct bytes text, enum escape_style style, uint8_t *byte)
{
	if (text.size < 2)
		return 0;
	uint8_t letter = text.data[1];
	const char *name = memchr(named_letters, letter, sizeof named_letters - 1);
	if (name || needs_backslash(letter, "\"")) {
		*byte = name ? (uint8_t)named_bytes[name - named_letters] : letter;
		return 2;
	}
	if (style == ESCAPE_DICTIONARY)
		return to_lower(letter) == 'x' ? read_digits(text, 2, 4, 16, byte)
		                               : read_digits(text, 1, 4, 8, byte);
	struct bytes prefix = hex_prefix(style);
	if (text.size < prefix.size || memcmp(text.data, prefix.data, prefix.size) != 0)
		return 0;
	return read_digits(text, prefix.size, prefix.size + 2, 16, byte);
}
