#include "adapters/rules/position.h"

#include <ctype.h>

#include "adapters/rules/text.h"
#include "base/ascii.h"

/* The most that a target puts before an echoed line, such as "  12 | " or "LINE 1: ...". */
#define MAX_GUTTER_BYTES 16

static bool continues_character(uint8_t byte)
{
	return (byte & 0xc0) == 0x80;
}

static size_t step_forward(struct bytes input, size_t at, size_t count, bool in_characters)
{
	if (!in_characters)
		return size_min(at + count, input.size);
	for (; count > 0 && at < input.size; count--)
		do
			at++;
		while (at < input.size && continues_character(input.data[at]));
	return at;
}

static size_t step_back(struct bytes input, size_t at, size_t count, bool in_characters)
{
	if (!in_characters)
		return at - size_min(at, count);
	for (; count > 0 && at > 0; count--)
		do
			at--;
		while (at > 0 && continues_character(input.data[at]));
	return at;
}

static size_t line_start(struct bytes input, size_t line)
{
	struct bytes rest = input, skipped;
	while (line > 0 && text_split(&rest, '\n', &skipped))
		line--;
	return input.size - rest.size;
}

size_t position_line_end(struct bytes input, size_t line)
{
	size_t start = line_start(input, line);
	struct bytes rest = bytes_slice(input, start, input.size), text = { 0 };
	text_split(&rest, '\n', &text);
	return start + text.size;
}

static size_t count_from(uint32_t base, uint32_t number)
{
	return number > base ? number - base : 0;
}

struct bytes position_line(const struct position_format *format, const struct place *place,
                           struct bytes input)
{
	if (place->line == PLACE_ABSENT)
		return (struct bytes){ 0 };
	size_t line = count_from(format->line_base, place->line);
	return bytes_slice(input, line_start(input, line), position_line_end(input, line));
}

static size_t step_over_columns(const struct position_format *format, struct bytes input, size_t at,
                                size_t count)
{
	for (size_t column = 0, width = format->tab_width; column < count && at < input.size;) {
		column += input.data[at] == '\t' ? width - column % width : 1;
		at = step_forward(input, at, 1, format->in_characters);
	}
	return at;
}

static size_t index_of_number(const struct position_format *format, const struct place *place,
                              struct bytes input)
{
	if (place->number == PLACE_ABSENT)
		return VERDICT_NO_INDEX;
	size_t count = count_from(format->base, place->number);
	if (format->from_end)
		return step_back(input, input.size, count, format->in_characters);
	size_t start = 0;
	if (format->kind == POSITION_COLUMN && place->line != PLACE_ABSENT)
		start = line_start(input, count_from(format->line_base, place->line));
	return format->tab_width && format->kind == POSITION_COLUMN
	               ? step_over_columns(format, input, start, count)
	               : step_forward(input, start, count, format->in_characters);
}

static bool is_inside_word(struct bytes input, size_t at)
{
	return at > 0 && at < input.size && is_letter(input.data[at - 1]) &&
	       is_word_byte(input.data[at]);
}

/* The last place where the echo is not just part of a longer word, or else the last of all. */
static size_t find_echo(const struct position_format *format, struct bytes input, struct bytes echo)
{
	size_t last = text_find_last(input, echo);
	if (format->kind != POSITION_TOKEN || echo.size == 0)
		return last;
	for (size_t at = last; at != TEXT_NOT_FOUND;
	     at = text_find_last(bytes_slice(input, 0, at + echo.size - 1), echo))
		if (!is_inside_word(input, at) && !is_inside_word(input, at + echo.size))
			return at;
	return last;
}

static size_t index_of_echo(const struct position_format *format, const struct place *place,
                            struct bytes input)
{
	if (!place->text.data)
		return VERDICT_NO_INDEX;
	size_t found = TEXT_NOT_FOUND;
	if (place->line != PLACE_ABSENT && place->text.size > 0) {
		size_t end = position_line_end(input, count_from(format->line_base, place->line));
		if (format->kind == POSITION_REST)
			end = size_min(end + place->text.size, input.size);
		found = find_echo(format, bytes_slice(input, 0, end), place->text);
	}
	if (found == TEXT_NOT_FOUND)
		found = find_echo(format, input, place->text);
	return found == TEXT_NOT_FOUND ? VERDICT_NO_INDEX : found;
}

/* Targets flatten tabs and line breaks when they echo, so any white space matches any other. */
static size_t find_flattened(struct bytes input, struct bytes echo)
{
	for (size_t end = input.size; end >= echo.size; end--) {
		const uint8_t *start = input.data + end - echo.size;
		size_t same = 0;
		while (same < echo.size && (start[same] == echo.data[same] ||
		                            (isspace(start[same]) && isspace(echo.data[same]))))
			same++;
		if (same == echo.size)
			return end - echo.size;
	}
	return TEXT_NOT_FOUND;
}

static size_t caret_column(struct bytes line)
{
	size_t column = text_find(line, bytes_of_string("^"));
	if (column == TEXT_NOT_FOUND || (column > 0 && !strchr(" \t-~._", line.data[column - 1])))
		return TEXT_NOT_FOUND;
	return column;
}

static bool is_bare_caret(struct bytes line)
{
	size_t column = caret_column(line);
	for (size_t i = 0; column != TEXT_NOT_FOUND && i < column; i++)
		if (isalnum(line.data[i]))
			return false;
	return column != TEXT_NOT_FOUND;
}

static bool starts_line(struct bytes input, size_t at)
{
	while (at > 0 && isblank(input.data[at - 1]))
		at--;
	return at == 0 || input.data[at - 1] == '\n';
}

static size_t index_under_echo(struct bytes echo, size_t column, struct bytes input,
                               bool in_characters)
{
	struct bytes shown = text_trim(echo);
	if (shown.size == 0)
		return VERDICT_NO_INDEX;
	size_t indent = (size_t)(shown.data - echo.data);
	if (shown.size > 3 && text_ends_with(shown, bytes_of_string("...")))
		shown.size -= 3;
	for (size_t skip = 0; skip < size_min(shown.size, MAX_GUTTER_BYTES); skip++) {
		if (indent + skip > column)
			break;
		size_t found = find_flattened(input, bytes_slice(shown, skip, shown.size));
		/* A short end of another text is in the input by chance, unless it is a whole line.
		 */
		if (found != TEXT_NOT_FOUND &&
		    (skip * 2 <= shown.size || starts_line(input, found)))
			return step_forward(input, found, column - indent - skip, in_characters);
	}
	return VERDICT_NO_INDEX;
}

static size_t index_of_caret(const struct position_format *format, struct bytes output,
                             struct bytes input)
{
	struct bytes above = { 0 }, line;
	for (bool has_passed_one = false; text_split(&output, '\n', &line); above = line) {
		/* A line with no indent starts another message, whose caret is its own. */
		if (has_passed_one && line.size > 0 && !isspace(line.data[0]))
			break;
		size_t column = caret_column(line);
		if (column == TEXT_NOT_FOUND)
			continue;
		/* An echoed line may hold a caret of the input's own. */
		struct bytes rest = output, below;
		if (text_split(&rest, '\n', &below) && is_bare_caret(below))
			continue;
		/* A traceback marks lines of the program's own source too. */
		size_t index = index_under_echo(above, column, input, format->in_characters);
		if (index != VERDICT_NO_INDEX)
			return index;
		has_passed_one = is_bare_caret(line);
	}
	return VERDICT_NO_INDEX;
}

static size_t index_named(const struct position_format *format, const struct place *place,
                          struct bytes input)
{
	switch (format->kind) {
	case POSITION_OFFSET:
	case POSITION_COLUMN:
	case POSITION_STATUS:
		return index_of_number(format, place, input);
	case POSITION_TOKEN:
	case POSITION_REST:
		return index_of_echo(format, place, input);
	case POSITION_CARET:
		return index_of_caret(format, place->text, input);
	case POSITION_NONE:
	case POSITION_LINE:
		break;
	}
	return VERDICT_NO_INDEX;
}

static bool joins_operator(uint8_t byte)
{
	return is_punctuation(byte) && !strchr("()[]{},;\"'`", byte);
}

/* The target's tokens are not known. In doubt this goes too far, which only delays a verdict. */
static size_t next_token(struct bytes input, size_t at)
{
	uint8_t first = input.data[at++];
	if (first == '"' || first == '\'' || first == '`') {
		while (at < input.size && input.data[at] != first)
			at += input.data[at] == '\\' ? 2 : 1;
		at = size_min(at + 1, input.size);
	} else if (is_word_byte(first)) {
		while (at < input.size && (is_word_byte(input.data[at]) || input.data[at] == '.'))
			at++;
	} else if (joins_operator(first)) {
		while (at < input.size && joins_operator(input.data[at]))
			at++;
	}
	while (at < input.size && is_space(input.data[at]))
		at++;
	return at;
}

size_t position_index(const struct position_format *format, const struct place *place,
                      struct bytes input)
{
	size_t index = index_named(format, place, input);
	return format->lags && index < input.size ? next_token(input, index) : index;
}
