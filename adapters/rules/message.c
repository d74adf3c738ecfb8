#include "adapters/rules/message.h"

#include "adapters/rules/text.h"

static bool split_last_line(struct bytes *rest, struct bytes *line)
{
	if (rest->size == 0)
		return false;
	const uint8_t *newline = memrchr(rest->data, '\n', rest->size);
	size_t start = newline ? (size_t)(newline - rest->data) + 1 : 0;
	*line = bytes_slice(*rest, start, rest->size);
	rest->size = newline ? start - 1 : 0;
	return true;
}

bool message_next(const struct message_format *format, struct bytes *rest, struct bytes *line)
{
	while (format->last_line ? split_last_line(rest, line) : text_split(rest, '\n', line)) {
		*line = text_trim(*line);
		if (line->size > 0)
			return true;
	}
	*line = (struct bytes){ 0 };
	return false;
}

bool message_find_filtered(const struct message_format *format, struct bytes output,
                           struct bytes *line)
{
	while (message_next(format, &output, line))
		if (pattern_find(format->filter, *line, 0))
			return true;
	return false;
}

struct bytes message_output(const struct message_format *format,
                            const struct observation *observation)
{
	if (format->is_absent)
		return (struct bytes){ 0 };
	struct bytes preferred = message_stream(observation, format->stream);
	if (preferred.size > 0)
		return preferred;
	return format->stream == SOURCE_STDOUT ? observation->err : observation->out;
}

static void append_without_path(struct buffer *masked, struct bytes text, struct bytes path)
{
	for (size_t at; path.size > 0 && (at = text_find(text, path)) != TEXT_NOT_FOUND;) {
		buffer_append(masked, bytes_slice(text, 0, at));
		buffer_append(masked, bytes_of_string(MESSAGE_PATH_MASK));
		text = bytes_slice(text, at + path.size, text.size);
	}
	buffer_append(masked, text);
}

static void remove_matches(struct pattern *noise, struct buffer *text)
{
	for (size_t from = 0; from < text->size && pattern_find(noise, buffer_view(text), from);) {
		struct bytes match = pattern_match(noise);
		size_t start = (size_t)(match.data - text->data), end = start + match.size;
		memmove(text->data + start, text->data + end, text->size - end);
		text->size -= match.size;
		from = start + 1;
	}
}

void message_mask(const struct message_format *format, const char *input_path, struct bytes text,
                  struct buffer *masked)
{
	masked->size = 0;
	append_without_path(masked, text, bytes_of_string(input_path ? input_path : ""));
	for (size_t i = 0; i < format->noise.count; i++)
		remove_matches(format->noise.items[i], masked);
}
