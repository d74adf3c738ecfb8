#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"

struct short_text text_of_count(uint64_t count)
{
	char digits[24];
	int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
	struct short_text result = { { 0 } };
	char *next = result.text;
	for (int i = 0; i < length; i++) {
		if (i > 0 && (length - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits[i];
	}
	return result;
}

struct short_text text_of_duration(uint64_t seconds)
{
	struct short_text result;
	unsigned minutes = (unsigned)(seconds / 60);
	unsigned hours = minutes / 60;
	if (minutes == 0)
		snprintf(result.text, sizeof result.text, "%u s", (unsigned)seconds);
	else if (hours == 0)
		snprintf(result.text, sizeof result.text, "%u min %02u s", minutes,
		         (unsigned)(seconds % 60));
	else if (hours < 24)
		snprintf(result.text, sizeof result.text, "%u h %02u min", hours, minutes % 60);
	else
		snprintf(result.text, sizeof result.text, "%u d %02u h", hours / 24, hours % 24);
	return result;
}

struct short_text text_of_signal(int number)
{
	struct short_text result;
	const char *name = sigabbrev_np(number);
	if (name)
		snprintf(result.text, sizeof result.text, "SIG%s", name);
	else
		snprintf(result.text, sizeof result.text, "signal %d", number);
	return result;
}

static void append_quoted(struct buffer *text, const char *word)
{
	buffer_append_byte(text, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buffer_append(text, bytes_of_string("'\\'"));
		buffer_append_byte(text, (uint8_t)*word);
	}
	buffer_append_byte(text, '\'');
}

/* Not every sh has $'...'. It drops the newlines that end what printf gives, but starts with one at
 * the end of IFS. */
static void append_by_printf(struct buffer *text, const char *word)
{
	size_t size = strlen(word), end = size;
	while (end > 0 && word[end - 1] == '\n')
		end--;
	buffer_append_format(text, "\"$(printf '");
	for (size_t i = 0; i < end; i++) {
		if (!text_is_printable((uint8_t)word[i]) || strchr(i ? "'\\%" : "'\\%-", word[i]))
			buffer_append_format(text, "\\%03o", (uint8_t)word[i]);
		else
			buffer_append_byte(text, (uint8_t)word[i]);
	}
	buffer_append_format(text, "')");
	for (; end < size; end++)
		buffer_append_format(text, "${IFS#?\?}");
	buffer_append_byte(text, '"');
}

void text_append_shell_word(struct buffer *text, const char *word)
{
	bool plain = *word != '\0';
	bool printable = true;
	for (const char *at = word; *at; at++) {
		printable &= text_is_printable((uint8_t)*at);
		plain &= printable && (isalnum((uint8_t)*at) || strchr("@%+=:,./_-", *at));
	}
	if (plain) {
		buffer_append(text, bytes_of_string(word));
		return;
	}
	if (printable)
		append_quoted(text, word);
	else
		append_by_printf(text, word);
}

void text_append_shell_words(struct buffer *text, char *const *words)
{
	for (size_t i = 0; words[i]; i++) {
		if (i > 0)
			buffer_append_byte(text, ' ');
		text_append_shell_word(text, words[i]);
	}
}

bool text_next_line(struct bytes *rest, struct bytes *line)
{
	if (rest->size == 0)
		return false;
	const uint8_t *data = rest->data;
	size_t end = 0;
	while (end < rest->size && data[end] != '\n' && data[end] != '\r')
		end++;
	size_t next = size_min(end + 1, rest->size);
	if (next < rest->size && data[end] == '\r' && data[next] == '\n')
		next++;

	size_t start = 0;
	while (start < end && isblank(data[start]))
		start++;
	while (end > start && isblank(data[end - 1]))
		end--;
	*line = bytes_slice(*rest, start, end);
	*rest = bytes_slice(*rest, next, rest->size);
	return true;
}

void text_append_message(struct buffer *text, const char *message)
{
	buffer_append(text, bytes_of_string("bfuzz: "));
	for (const char *at = message; *at; at++)
		buffer_append_byte(text, iscntrl((uint8_t)*at) && *at != '\n' ? '?' : (uint8_t)*at);
	buffer_append_byte(text, '\n');
}

void text_append_wrapped(struct buffer *text, const char *prose, size_t indent, size_t width)
{
	for (size_t column = indent; *prose;) {
		size_t size = strcspn(prose, " ");
		if (column > indent && column + 1 + size > width) {
			buffer_append_format(text, "\n%*s", (int)indent, "");
			column = indent;
		} else if (column > indent) {
			buffer_append_byte(text, ' ');
			column++;
		}
		buffer_append(text, (struct bytes){ (const uint8_t *)prose, size });
		column += size;
		prose += size + strspn(prose + size, " ");
	}
	buffer_append_byte(text, '\n');
}

char *text_printable_copy(struct bytes source)
{
	uint8_t *copy = alloc_zeroed(source.size + 1, 1);
	for (size_t i = 0; i < source.size; i++) {
		uint8_t byte = source.data[i];
		copy[i] = text_is_printable(byte) || byte == '\n' ? byte : '?';
	}
	return (char *)copy;
}
