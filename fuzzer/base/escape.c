#include "base/escape.h"

void escape_for_display(struct buffer *text, struct bytes source, size_t max_bytes)
{
	static const char named[] = "\\\n\r\t";
	static const char letters[] = "\\nrt";

	for (size_t i = 0; i < size_min(source.size, max_bytes); i++) {
		uint8_t byte = source.data[i];
		const char *name = memchr(named, byte, sizeof named - 1);
		if (name)
			buffer_append_format(text, "\\%c", letters[name - named]);
		else if (byte < ' ' || byte > '~')
			buffer_append_format(text, "\\x%02x", byte);
		else
			buffer_append_byte(text, byte);
	}
	if (source.size > max_bytes)
		buffer_append(text, bytes_of_string("..."));
}
