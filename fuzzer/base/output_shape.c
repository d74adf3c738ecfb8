#include "base/output_shape.h"

#include <strings.h>

#include "base/ascii.h"
#include "base/rng.h"

#define READ_BYTES 32
#define READ_ITEMS 2
#define LEAST_OWN_WORD 3 /* a shorter word is too often a piece of the input */

static bool is_echo(struct bytes word, struct bytes input)
{
	for (size_t at = 0; at + word.size <= input.size; at++)
		if (to_lower(input.data[at]) == to_lower(word.data[0]) &&
		    strncasecmp((const char *)input.data + at, (const char *)word.data,
		                word.size) == 0)
			return true;
	return false;
}

/* A word, or any other single byte. */
static struct bytes item_at(struct bytes output, size_t start)
{
	size_t end = start;
	while (end < output.size && is_word_byte(output.data[end]))
		end++;
	return bytes_slice(output, start, size_max(end, start + 1));
}

/* Counts, times, process ids, addresses and random ids are all words with digits. */
static bool is_number(struct bytes item)
{
	for (size_t i = 0; i < item.size; i++)
		if (is_digit(item.data[i]))
			return true;
	return false;
}

static uint64_t shape_of_word(struct bytes word, struct bytes input)
{
	if (is_number(word))
		return '0';
	return word.size < LEAST_OWN_WORD || is_echo(word, input) ? 'a' : bytes_hash(word, 0);
}

uint64_t output_shape_whole(struct bytes output, uint64_t seed)
{
	for (size_t at = 0; at < output.size;) {
		struct bytes item = item_at(output, at);
		if (!is_number(item))
			seed = bytes_hash(item, seed);
		at += item.size;
	}
	return seed;
}

uint64_t output_shape(struct bytes output, struct bytes input)
{
	uint64_t shape = output.size > 0;
	size_t end = size_min(output.size, READ_BYTES);
	for (size_t at = 0, items = 0; at < end && items < READ_ITEMS; at++) {
		uint8_t byte = output.data[at];
		if (byte == '\n' && items > 0)
			break;
		if (is_space(byte))
			continue;
		struct bytes item = item_at(output, at);
		at += item.size - 1;
		shape = mix_bits(shape + (is_word_byte(byte) ? shape_of_word(item, input)
		                          : byte & 0x80      ? 0x80
		                                             : byte));
		items++;
		if (is_quote(byte) || is_digit(byte))
			break;
	}
	return shape;
}
