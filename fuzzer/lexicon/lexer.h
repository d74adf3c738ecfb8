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

/* The tokens by which a prefix is recognised. A final space counts as one. */
struct text_ends {
	size_t count;
	size_t first;   /* that is not white space */
	size_t keyword; /* the last word or operator before `last` */
	size_t previous, last;
	bool is_in_text; /* an opener before `last` has no closer */
};

struct text_ends lex_ends(const struct lexicon *lexicon, struct bytes text);

/* The closing brackets that the text seems to lack, the innermost first. */
struct snippet lex_closers(const struct lexicon *lexicon, struct bytes text);

/* All zeros if the text has none. */
struct lexeme last_lexeme(const struct lexicon *lexicon, struct bytes text);

static inline size_t last_token(const struct lexicon *lexicon, struct bytes text)
{
	return last_lexeme(lexicon, text).token;
}

static inline struct bytes lexeme_text(struct bytes text, struct lexeme lexeme)
{
	return bytes_slice(text, lexeme.start, lexeme.end);
}
