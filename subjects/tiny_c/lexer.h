/* lexer.h: Tiny-C's tokens. The parser says which it can take, so that an error is always at the
 * first wrong byte, even inside a word. */
#pragma once
#include <stdint.h>

#include "../keyword_trie.h"

enum keyword {
	KEYWORD_DO,
	KEYWORD_ELSE,
	KEYWORD_IF,
	KEYWORD_WHILE,
};

struct lexer {
	const uint8_t *text;
	size_t size;
	size_t at; /* the start of the next token */
	/* The furthest byte that any attempt to take a token reached: the place of an error. */
	size_t furthest;
	struct keyword_trie keywords;
};

void lexer_init(struct lexer *lexer, const uint8_t *text, size_t size);

/* Each of these moves past the next token if it is the one named, and says whether it was. */
bool lexer_take_mark(struct lexer *lexer, char mark);
bool lexer_take_keyword(struct lexer *lexer, enum keyword keyword);
bool lexer_take_variable(struct lexer *lexer, uint32_t *number);
bool lexer_take_integer(struct lexer *lexer, uint32_t *value);
