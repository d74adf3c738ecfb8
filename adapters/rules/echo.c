#include "adapters/rules/echo.h"

#include <ctype.h>

#include "base/ascii.h"

#define MAX_NAME_BYTES 24
#define MAX_OPERATOR_BYTES 3

static bool starts_word(struct bytes line, size_t at)
{
	return at == 0 || !is_word_byte(line.data[at - 1]);
}

static bool ends_word(struct bytes line, size_t end)
{
	return end == line.size || !is_word_byte(line.data[end]);
}

size_t echo_number_size(struct bytes line, size_t at)
{
	bool is_control_code = line.size - at == 2 && line.data[at] == '^' &&
	                       line.data[at + 1] >= '?' && line.data[at + 1] <= '_';
	if (is_control_code)
		return 2;
	if (at == line.size || !isxdigit(line.data[at]))
		return 0;
	if (starts_word(line, at)) {
		bool prefixed = line.size - at > 2 && memcmp(line.data + at, "0x", 2) == 0;
		bool has_digit = prefixed;
		size_t end = prefixed ? at + 2 : at;
		for (; end < line.size && isxdigit(line.data[end]); end++)
			has_digit |= isdigit(line.data[end]) != 0;
		if (has_digit && ends_word(line, end))
			return end - at;
	}
	size_t end = at;
	while (end < line.size && isdigit(line.data[end]))
		end++;
	return end - at;
}

/* The byte that would close a quotation whose text starts at line[at], or 0. */
static uint8_t closing_quote(struct bytes line, size_t at)
{
	if (at >= 3 && memcmp(line.data + at - 3, "\xe2\x80", 2) == 0)
		return 0xe2; /* typographic quotes start alike */
	if (at == 0 || (at > 1 && !strchr(" \t(:=,", line.data[at - 2])))
		return 0;
	switch (line.data[at - 1]) {
	case '\'':
	case '"':
	case '`':
		return line.data[at - 1];
	case '[':
		return ']';
	default:
		return 0;
	}
}

static bool closes(struct bytes line, size_t at, uint8_t quote)
{
	bool is_quote = line.data[at] == quote || (quote == '`' && line.data[at] == '\'');
	return is_quote && ends_word(line, at + 1);
}

/* Targets echo a string token with its escapes undone, and with whatever quotes it holds. */
static bool starts_string(struct bytes text)
{
	return text.size > 1 && (text.data[0] == '"' || text.data[0] == '\'');
}

/* Whether the text could be a keyword, an operator, or a description such as "end of line". */
static bool looks_like_name(struct bytes text)
{
	if (starts_string(text))
		return false;
	size_t letters = 0, joiners = 0, marks = 0;
	for (size_t i = 0; i < text.size; i++) {
		letters += isalpha(text.data[i]) != 0;
		joiners += text.data[i] && strchr(" _-<>$", text.data[i]);
		marks += ispunct(text.data[i]) && text.data[i] != '\\';
	}
	if (letters > 0)
		return letters + joiners == text.size && text.size <= MAX_NAME_BYTES;
	return marks == text.size && text.size <= MAX_OPERATOR_BYTES;
}

bool echo_is_plausible(struct bytes line, size_t start, size_t end, struct bytes input)
{
	struct bytes text = bytes_slice(line, start, end);
	if (bytes_contain(input, text))
		return true;
	uint8_t quote = closing_quote(line, start);
	if (!quote || end == line.size || !closes(line, end, quote) || looks_like_name(text))
		return false;
	/* Not the stretch from one quotation to the end of another. */
	for (size_t at = start + 1; at + 1 < end && !starts_string(text); at++)
		if (closes(line, at, quote) && strchr(" ,", line.data[at + 1]))
			return false;
	return true;
}

static size_t quoted_echo_size(struct bytes line, size_t at, uint8_t quote, struct bytes input)
{
	for (size_t end = line.size - 1; end > at; end--)
		if (closes(line, end, quote) &&
		    (bytes_contain(input, bytes_slice(line, at, end)) ||
		     (end + 1 == line.size && starts_string(bytes_slice(line, at, end)) &&
		      line.data[at + 1] != quote)))
			return end - at;
	for (size_t end = at + 1; end < line.size; end++)
		if (closes(line, end, quote))
			return echo_is_plausible(line, at, end, input) ? end - at : 0;
	return 0;
}

/* A name may have its number of arguments after it, as in "length/0". */
static bool ends_field(struct bytes line, size_t end)
{
	if (end < line.size && line.data[end] == '/' && echo_number_size(line, end + 1))
		end += 1 + echo_number_size(line, end + 1);
	while (end < line.size && line.data[end] && strchr(".,:;)", line.data[end]))
		end++;
	return end == line.size || line.data[end] == ' ';
}

static size_t bare_echo_size(struct bytes line, size_t at, struct bytes input)
{
	size_t size = 0;
	for (size_t end = at + 1; end <= line.size; end++) {
		if (!bytes_contain(input, bytes_slice(line, at, end)))
			break;
		if (line.data[end - 1] != ' ' && ends_field(line, end))
			size = end - at;
	}
	/* A bare number is more often a position. */
	return size > echo_number_size(line, at) ? size : 0;
}

size_t echo_size(struct bytes line, size_t at, struct bytes input)
{
	uint8_t quote = closing_quote(line, at);
	size_t size = quote ? quoted_echo_size(line, at, quote, input) : 0;
	if (size > 0 || line.data[at] == ' ')
		return size;
	bool starts_field = at == 0 || quote || line.data[at - 1] == ' ' ||
	                    (line.data[at - 1] == ':' && at > 1 && isalpha(line.data[at - 2]));
	return starts_field ? bare_echo_size(line, at, input) : 0;
}
