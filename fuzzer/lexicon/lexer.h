/* lexer.h: read any bytes as tokens of a lexicon. */
#pragma once
#include "lexicon/lexicon.h"

#define MAX_LEXEMES 512 /* the rest of a longer text is not read */

/* One token where it stands in a text. Spaces lie between lexemes. */
struct lexeme {
	uint32_t start;
	uint32_t end;
	uint16_t token;
};

/* The longest token at a place before the text's end. An opener with no closer is just a mark. */
struct lexeme lex_one(const struct lexicon *lexicon, struct bytes text, size_t at);

/* Fills up to MAX_LEXEMES lexemes, and returns how many. */
size_t lex(const struct lexicon *lexicon, struct bytes text, struct lexeme *lexemes);

static inline struct bytes lexeme_text(struct bytes text, struct lexeme lexeme)
{
	return bytes_slice(text, lexeme.start, lexeme.end);
}
