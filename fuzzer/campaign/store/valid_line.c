#include "campaign/store/valid_line.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

static const char input_key[] = "\"input\":\"";
static const char line_end[] = "\"}\n";
/* The bytes with a short escape, and the letter of each. */
static const char named_bytes[] = "\"\\\n\r\t";
static const char named_letters[] = "\"\\nrt";

enum {
	LONGEST_ESCAPE = sizeof "\\u00ff" - 1
};

struct valid_stamp valid_stamp_at(uint64_t elapsed_us, uint64_t execs)
{
	struct valid_stamp stamp;
	stamp.size = (size_t)snprintf(stamp.text, sizeof stamp.text,
	                              "{\"seconds\":%" PRIu64 ".%03u,\"execs\":%" PRIu64 ",%s",
	                              elapsed_us / 1000000, (unsigned)(elapsed_us / 1000 % 1000),
	                              execs, input_key);
	return stamp;
}

static uint8_t *put_escape(uint8_t *out, uint8_t byte)
{
	static const char hex[] = "0123456789abcdef";
	*out++ = '\\';
	for (size_t i = 0; i < sizeof named_bytes - 1; i++) {
		if (byte == (uint8_t)named_bytes[i]) {
			*out++ = (uint8_t)named_letters[i];
			return out;
		}
	}
	const char code[] = { 'u', '0', '0', hex[byte >> 4], hex[byte & 15] };
	return mempcpy(out, code, sizeof code);
}

void valid_line_append(struct buffer *lines, const struct valid_stamp *stamp, struct bytes input)
{
	size_t most = stamp->size + input.size * LONGEST_ESCAPE + sizeof line_end;
	if (lines->capacity - lines->size < most)
		buffer_reserve(lines, most);
	uint8_t *out = mempcpy(lines->data + lines->size, stamp->text, stamp->size);
	for (size_t i = 0; i < input.size; i++) {
		uint8_t byte = input.data[i];
		if (text_is_printable(byte) && byte != '"' && byte != '\\')
			*out++ = byte;
		else
			out = put_escape(out, byte);
	}
	out = mempcpy(out, line_end, sizeof line_end - 1);
	lines->size = (size_t)(out - lines->data);
}

/* Reads what follows a backslash. Gives the position after it, or NULL. */
static const uint8_t *take_escape(const uint8_t *at, const uint8_t *end, uint8_t *byte)
{
	const char *letter = at < end ? memchr(named_letters, *at, sizeof named_letters - 1) : NULL;
	if (letter) {
		*byte = (uint8_t)named_bytes[letter - named_letters];
		return at + 1;
	}
	if (end - at < 5 || memcmp(at, "u00", 3) != 0)
		return NULL;
	int high = text_hex_digit(at[3]);
	int low = text_hex_digit(at[4]);
	*byte = (uint8_t)(high * 16 + low);
	return high < 0 || low < 0 ? NULL : at + 5;
}

bool valid_line_parse(struct bytes line, struct buffer *input)
{
	input->size = 0;
	size_t key_size = sizeof input_key - 1;
	size_t end_size = sizeof line_end - 1;
	if (line.size < key_size + end_size || line.data[0] != '{')
		return false;
	const uint8_t *end = line.data + line.size - end_size;
	const uint8_t *at = memmem(line.data, line.size - end_size, input_key, key_size);
	if (!at || memcmp(end, line_end, end_size) != 0)
		return false;

	buffer_reserve(input, line.size);
	uint8_t *out = input->data;
	for (at += key_size; at && at < end; out++) {
		if (*at == '"' || !text_is_printable(*at))
			return false;
		if (*at == '\\')
			at = take_escape(at + 1, end, out);
		else
			*out = *at++;
	}
	input->size = (size_t)(out - input->data);
	return at != NULL;
}
