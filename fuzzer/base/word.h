/* word.h: where words start and end. A word is a run of the bytes of identifiers. */
#pragma once
#include "base/ascii.h"
#include "base/bytes.h"

static inline bool ends_in_space(struct bytes text)
{
	return text.size > 0 && is_space(text.data[text.size - 1]);
}

/* The nearest place at or before `at` that is not inside a word. */
static inline size_t word_boundary(struct bytes text, size_t at)
{
	while (at > 0 && at < text.size && is_word_byte(text.data[at - 1]) &&
	       is_word_byte(text.data[at]))
		at--;
	return at;
}

/* The first place at or after `at` that holds no byte of a word. */
static inline size_t word_end(struct bytes text, size_t at)
{
	while (at < text.size && is_word_byte(text.data[at]))
		at++;
	return at;
}

/* The end of the word at a place, or else of the one byte there. */
static inline size_t unit_end(struct bytes text, size_t at)
{
	return size_min(size_max(word_end(text, at), at + 1), text.size);
}

/* Where the word last stands in the text, plus one; or 0. */
static inline size_t find_word(struct bytes text, struct bytes word)
{
	size_t found = 0;
	for (size_t at = 0; at < text.size; at = unit_end(text, at))
		found = bytes_equal(bytes_slice(text, at, unit_end(text, at)), word) ? at + 1
		                                                                     : found;
	return found;
}

/* Whether it has a byte that text hardly ever does. */
static inline bool is_binary(struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (text.data[i] < '\t')
			return true;
	return false;
}
