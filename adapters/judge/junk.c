#include "adapters/judge/junk.h"

#include <ctype.h>

#include "adapters/rules/text.h"
#include "base/ascii.h"

#define LONG_JUNK_BYTES 66000
#define MAX_ESCAPE_DIGITS 7

void complaint_init(struct complaint *complaint, const struct reading *reading, struct bytes input,
                    int status)
{
	const struct shape_match *match = &reading->match;
	complaint->rule = reading->rule;
	complaint->status = status;
	complaint->input_size = input.size;
	complaint->number = reading->place.number;
	complaint->line = reading->place.line;
	complaint->index = position_index(&reading->rule->position, &reading->place, input);
	complaint->message_size = (uint8_t)reading->message.size;
	complaint->echo_end = match->echo_count ? match->echoes[match->echo_count - 1].end : 0;
	memcpy(complaint->message, reading->message.data, reading->message.size);
}

/* An echo of the rest of the input grows with the junk, and may then run over the line's end. */
static bool is_same_message(const struct complaint *complaint, struct bytes message,
                            struct bytes junked)
{
	struct bytes before = { complaint->message, complaint->message_size };
	if (bytes_equal(before, message))
		return true;
	struct bytes head = bytes_slice(before, 0, complaint->echo_end);
	if (head.size == 0 || !text_starts_with(message, head))
		return false;
	struct bytes tail = bytes_slice(before, head.size, before.size);
	struct bytes growth = bytes_slice(message, head.size, message.size);
	if (text_ends_with(growth, tail))
		growth.size -= tail.size;
	return message.size == SHAPE_MAX_LINE_BYTES || bytes_contain(junked, growth) ||
	       (growth.size > 0 && growth.data[0] == '\\') ||
	       (growth.size > 1 && growth.data[0] == ' ' && growth.data[1] != ' ' &&
	        !is_word_byte(growth.data[1]) && text_ends_with(message, tail));
}

bool complaint_stands(const struct complaint *complaint, struct reader *reader, struct bytes junked,
                      const struct observation *observation)
{
	if (observation->end != RUN_EXITED)
		return false;
	struct reading reading;
	reader_read(reader, junked, observation, &reading);
	if (reading.rule != complaint->rule)
		return false;
	const struct position_format *position = &reading.rule->position;
	if (position->from_end)
		return position_index(position, &reading.place, junked) == complaint->index;
	if (position->kind == POSITION_CARET) {
		size_t index = position_index(position, &reading.place, junked);
		if (index != VERDICT_NO_INDEX && index >= complaint->input_size)
			return false;
		/* Junk may spoil the echo of its own line, but not of an earlier one. */
		if (index != complaint->index && complaint->input_size > 0 &&
		    junked.data[complaint->input_size - 1] == '\n')
			return false;
	}
	return observation->code == complaint->status && reading.place.line == complaint->line &&
	       reading.place.number == complaint->number &&
	       is_same_message(complaint, reading.message, junked);
}

static bool ends_inside_escape(struct bytes input)
{
	size_t at = input.size;
	while (at > 0 && input.size - at < MAX_ESCAPE_DIGITS && isxdigit(input.data[at - 1]))
		at--;
	if (at > 0 && is_letter(input.data[at - 1]))
		at--;
	return at > 0 && input.data[at - 1] == '\\';
}

struct bytes junk_for_stub(struct bytes input, size_t index)
{
	if (input.size == 0)
		return input;
	if (ends_inside_escape(input))
		return bytes_of_string("00000000\"'");
	switch (index < input.size ? input.data[index] : 0) {
	case '(':
		return bytes_of_string("))))");
	case '[':
		return bytes_of_string("]]]]");
	case '{':
		return bytes_of_string("}}}}");
	default:
		break;
	}
	uint8_t last = input.data[input.size - 1];
	bool follows_digit = input.size > 1 && is_digit(input.data[input.size - 2]);
	if (last == '-' || last == '+' || last == '.' || (follows_digit && is_letter(last)))
		return bytes_of_string("0");
	return bytes_of_string(is_letter(last) ? "[" : "");
}

void junk_append_long(struct buffer *text)
{
	size_t end = text->size + LONG_JUNK_BYTES;
	buffer_append_byte(text, ' ');
	for (unsigned both = 0; both < 128 * 128; both++) {
		uint8_t pair[] = { (uint8_t)(both / 128), both % 128 };
		if (is_punctuation(pair[0]) && is_punctuation(pair[1]))
			buffer_append(text, (struct bytes){ pair, sizeof pair });
	}
	buffer_append_byte(text, '\n');
	buffer_reserve(text, end - text->size);
	memset(text->data + text->size, ' ', end - text->size);
	text->size = end;
}
