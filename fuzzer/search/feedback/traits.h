/* traits.h: what makes the text of one valid input differ from that of others. */
#pragma once
#include "lexicon/lexer.h"

#define MAX_TRAITS 2048
#define WHOLE_INPUT UINT16_MAX

/* In order of importance. */
enum trait_kind {
	TRAIT_TOKEN,    /* a token that has not been used yet, after some other */
	TRAIT_RESPONSE, /* what the target printed */
	TRAIT_CONTEXT,  /* two tokens side by side */
	TRAIT_LITERAL,  /* a form of number, an escape, a kind of byte in a string */
	TRAIT_SIZE,     /* of the input, or how often it repeats a token */
	TRAIT_DETAIL,   /* three things together */
	TRAIT_KINDS,
};

struct trait {
	uint64_t key;
	uint16_t lexeme; /* the last that takes part, or WHOLE_INPUT */
	uint8_t kind;
};

struct reading {
	struct lexeme lexemes[MAX_LEXEMES];
	size_t lexeme_count;
	struct trait traits[MAX_TRAITS]; /* some may repeat */
	size_t trait_count;
};

/* Lists the traits of the kinds up to `last_kind`. */
void traits_read(struct reading *reading, const struct lexicon *lexicon, struct bytes text,
                 uint32_t signature, enum trait_kind last_kind);
