/* spacing.h: find out how a language treats white space and stray text. */
#pragma once
#include "base/ascii.h"
#include "grammar/cfg/byte_set.h"
#include "lexicon/token_tests.h"

#define SPACING_MAX_GAPS 8

struct spacing {
	bool free;              /* a space may go between tokens; otherwise it is a token itself */
	struct byte_set blanks; /* the bytes that do as well as a space; empty unless it is free */
	bool leading, trailing; /* blanks may start, and end, an input */
	bool ignores_tail;      /* anything may follow a valid input */
	struct slot gaps[SPACING_MAX_GAPS]; /* where a blank may go, and more must follow */
	size_t gap_count;
};

/* Letters, and whatever else commonly makes up a name but is not a digit. */
static inline bool is_name_byte(uint8_t byte)
{
	return is_letter(byte) || byte == '_' || byte >= 0x80;
}

/* No token is taken to end between two letters or two digits. */
static inline bool may_part(uint8_t before, uint8_t after)
{
	return !(is_name_byte(before) && is_name_byte(after)) &&
	       !(is_digit(before) && is_digit(after));
}

/* Learns from valid inputs, the short ones first. The gaps borrow their bytes. */
struct spacing spacing_learn(struct query *query, const struct bytes_list *examples);
