#include "campaign/store/valid_line.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/escape.h"
#include "base/text.h"

static const char input_key[] = "\"input\":\"";
static const char line_end[] = "\"}\n";

struct valid_stamp valid_stamp_at(uint64_t elapsed_us, uint64_t execs)
{
	struct valid_stamp stamp;
	stamp.size = (size_t)snprintf(stamp.text, sizeof stamp.text,
	                              "{\"seconds\":%" PRIu64 ".%03u,\"execs\":%" PRIu64 ",%s",
	                              elapsed_us / 1000000, (unsigned)(elapsed_us / 1000 % 1000),
	                              execs, input_key);
	return stamp;
}

void valid_line_append(struct buffer *lines, const struct valid_stamp *stamp, struct bytes input)
{
	buffer_append(lines, (struct bytes){ (const uint8_t *)stamp->text, stamp->size });
	escape_append(lines, input, ESCAPE_JSON, "\"");
	buffer_append(lines, bytes_of_string(line_end));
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
	for (at += key_size; at < end; out++) {
		if (*at == '"' || !text_is_printable(*at))
			return false;
		*out = *at;
		struct bytes rest = { at, (size_t)(end - at) };
		size_t used = *at == '\\' ? escape_read(rest, ESCAPE_JSON, out) : 1;
		if (used == 0)
			return false;
		at += used;
	}
	input->size = (size_t)(out - input->data);
	return true;
}
