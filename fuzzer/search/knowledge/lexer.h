/* lexer.h: read any bytes as tokens of the vocabulary, and sum up where a prefix stands. */
#pragma once
#include "base/rng.h"
#include "search/knowledge/vocabulary.h"

#define MAX_TOKENS 512 /* the rest of a longer input is not read */
#define TRACKED_DEPTH 4

/* Spaces lie between tokens, and are not tokens themselves. */
struct token {
	uint32_t start;
	uint32_t end;
	uint16_t symbol;
	uint16_t name; /* as in struct meaning */
};

/* A rough stand-in for the state of the target's parser. All zeros is the start of an input. */
struct context {
	uint16_t last;
	uint16_t previous;
	uint16_t keyword; /* the latest that is not inside a closed pair of brackets */
	uint16_t outer_keyword;
	uint16_t depth;
	bool spaced; /* a space or a blank symbol follows the last token */
	struct open_bracket {
		uint16_t symbol;
		uint16_t keyword;
		uint16_t outer_keyword;
	} brackets[TRACKED_DEPTH]; /* the innermost first */
};

/* Fills up to MAX_TOKENS tokens, and returns how many. */
size_t lex(const struct vocabulary *vocabulary, struct bytes text, struct token *tokens);

static inline struct bytes token_text(struct bytes text, struct token token)
{
	return bytes_slice(text, token.start, token.end);
}

static inline bool is_name(size_t symbol)
{
	return symbol == SYMBOL_NAME || symbol == SYMBOL_CAPITAL_NAME;
}

/* The closing bracket for an opening one; any other byte is its own mirror. */
static inline uint8_t mirror_byte(uint8_t byte)
{
	return byte == '('                                 ? ')'
	       : byte == '[' || byte == '{' || byte == '<' ? (uint8_t)(byte + 2)
	                                                   : byte;
}

void context_advance(struct context *context, const struct vocabulary *vocabulary, size_t symbol);

struct context context_after(const struct vocabulary *vocabulary, struct bytes text);

/* A well-mixed key for a kind of fact and its particulars. */
static inline uint64_t fact_key(uint64_t kind, uint64_t a, uint64_t b, uint64_t c)
{
	return mix_bits(kind * 0x9e3779b97f4a7c15 + a * 0xc2b2ae3d27d4eb4f + (b << 20) + c);
}
