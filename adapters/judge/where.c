#include "adapters/judge/where.h"

#include "base/ascii.h"

/* A binary format shows itself in its header. */
#define HEADER_BYTES 32

static size_t count_byte(struct bytes text, uint8_t byte)
{
	size_t count = 0;
	for (size_t i = 0; i < text.size; i++)
		count += text.data[i] == byte;
	return count;
}

static bool is_binary(struct bytes input)
{
	for (size_t i = 0; i < size_min(input.size, HEADER_BYTES); i++)
		if (!is_graphic(input.data[i]) && !is_space(input.data[i]))
			return true;
	return false;
}

static enum where where_is_line(const struct reading *reading, struct bytes run)
{
	uint32_t line = reading->place.line, base = reading->rule->position.line_base;
	if (line == PLACE_ABSENT || line < base)
		return is_binary(run) ? WHERE_BINARY : WHERE_UNKNOWN;
	return line - base >= count_byte(run, '\n') ? WHERE_LAST_LINE : WHERE_EARLIER;
}

static bool opens_quote(struct bytes input, size_t at)
{
	uint8_t quote = input.data[at];
	if (quote != '"' && quote != '\'')
		return false;
	bool is_open = false;
	for (; at < input.size; at += input.data[at] == '\\' ? 2 : 1)
		is_open ^= input.data[at] == quote;
	return is_open;
}

enum where where_is_error(const struct reading *reading, struct bytes input, size_t index,
                          struct bytes run)
{
	if (index == VERDICT_NO_INDEX)
		return where_is_line(reading, run);
	if (index >= input.size)
		return WHERE_END;
	if (opens_quote(input, index) || (index > 0 && opens_quote(input, index - 1)))
		return WHERE_OPEN_QUOTE;
	for (size_t at = index + 1; at < input.size; at++)
		if (!is_word_byte(input.data[at]) || !is_word_byte(input.data[at - 1]))
			return WHERE_EARLIER;
	return WHERE_LAST_TOKEN;
}
