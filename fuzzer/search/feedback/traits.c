#include "search/feedback/traits.h"

#include <ctype.h>

#include "base/ascii.h"
#include "base/bits.h"
#include "base/rng.h"
#include "lexicon/priors.h"

#define LONGEST_READ_LITERAL 24

static void add(struct reading *reading, enum trait_kind kind, size_t lexeme, uint64_t a,
                uint64_t b, uint64_t c)
{
	if (reading->trait_count < MAX_TRAITS)
		reading->traits[reading->trait_count++] =
			(struct trait){ hash_of_four(a, b, c, kind), (uint16_t)lexeme,
			                (uint8_t)kind };
}

static uint64_t class_of(uint8_t byte)
{
	return is_digit(byte) ? '1' : is_word_byte(byte) ? 'a' : byte >= 0x80 ? byte & 0xf0U : byte;
}

static void add_literal(struct reading *reading, const struct token *token, struct bytes text,
                        size_t i)
{
	uint64_t kind = token->opener_size ? token->text.data[0] : 0;
	add(reading, TRAIT_LITERAL, i, kind, UINT64_MAX, bit_length(text.size));
	bool is_escaped = false;
	for (size_t at = 0; at < size_min(text.size, LONGEST_READ_LITERAL); at++) {
		uint8_t byte = text.data[at], before = at > 0 ? text.data[at - 1] : 0;
		is_escaped = token->escape && before == token->escape && !is_escaped;
		if (!token->opener_size)
			add(reading, TRAIT_LITERAL, i, kind, before == '0' && at == 1,
			    class_of(before) << 8 | (byte > '0' && byte <= '9' ? '1' : byte));
		else
			add(reading, TRAIT_LITERAL, i, kind, is_escaped,
			    is_escaped && is_graphic(byte) ? byte : class_of(byte));
		/* The digits of an escape choose among ranges of characters. */
		if (is_escaped && at == token->opener_size + 1U && at + 3 < text.size &&
		    is_letter(byte) && isxdigit(text.data[at + 1]) && isxdigit(text.data[at + 2]))
			add(reading, TRAIT_LITERAL, i, kind, byte,
			    (uint64_t)to_lower(text.data[at + 1]) << 8 |
			            bit_length(text.data[at + 2] % 16U) |
			            (to_lower(text.data[at + 2]) & 0xf0U));
	}
}

/* A token's number depends on when it was found, so its text stands for it. */
static uint64_t key_of(const struct lexicon *lexicon, size_t token)
{
	return token <= TOKEN_NEWLINE ? token : bytes_hash(token_text(lexicon, token), 0);
}

void traits_read(struct reading *reading, const struct lexicon *lexicon, struct bytes text,
                 uint32_t signature, enum trait_kind last_kind)
{
	reading->lexeme_count = lex(lexicon, text, reading->lexemes);
	reading->trait_count = 0;
	uint64_t last = 0, previous = 0, keyword = 0, outer_keyword = 0;
	uint16_t repeats[256] = { 0 };
	for (size_t i = 0; i < reading->lexeme_count; i++) {
		struct lexeme lexeme = reading->lexemes[i];
		const struct token *token = &lexicon->tokens[lexeme.token];
		if (!token->is_used && lexeme.token != TOKEN_NONE)
			add(reading, TRAIT_TOKEN, i, lexeme.token,
			    i ? reading->lexemes[i - 1].token : 0, 0);
		if (last_kind == TRAIT_TOKEN)
			continue;
		uint64_t key = key_of(lexicon, lexeme.token);
		bool is_word = token->kind == TOKEN_IS_WORD;
		if (lexeme.token == TOKEN_NUMBER || lexeme.token == TOKEN_NONE ||
		    token->opener_size)
			add_literal(reading, token, lexeme_text(text, lexeme), i);
		size_t count = is_word ? 0 : ++repeats[text.data[lexeme.start]];
		if (count >= 4 && (count & (count - 1)) == 0)
			add(reading, TRAIT_SIZE, i, key, count, 0);
		add(reading, TRAIT_CONTEXT, i, last, key, 0);
		if (lexeme.token == TOKEN_NUMBER)
			add(reading, TRAIT_LITERAL, i, last, UINT64_MAX,
			    bit_length((lexeme.end - lexeme.start) / 4));
		if (lexeme.start > 0 && text.data[lexeme.start - 1] == ' ')
			add(reading, TRAIT_DETAIL, i, last, key, ' ');
		if (token->kind == TOKEN_IS_BASIC && keyword && keyword != last)
			add(reading, TRAIT_CONTEXT, i, keyword, key, 1);
		add(reading, TRAIT_DETAIL, i, previous, last, key);
		add(reading, TRAIT_DETAIL, i, ~keyword, is_word ? outer_keyword : last, key);
		previous = last;
		last = key;
		outer_keyword = is_word ? keyword : outer_keyword;
		keyword = is_word ? key : keyword;
	}
	if (last_kind == TRAIT_TOKEN)
		return;
	add(reading, TRAIT_RESPONSE, WHOLE_INPUT, signature, 0, 0);
	for (size_t i = 0; i < prior_count(PRIOR_FILE_MARKS); i++) {
		struct bytes mark = prior_at(PRIOR_FILE_MARKS, i);
		if (bytes_common_start(text, mark) > 0)
			add(reading, TRAIT_LITERAL, WHOLE_INPUT, i, bytes_common_start(text, mark),
			    2);
	}
	add(reading, TRAIT_SIZE, WHOLE_INPUT, bit_length(text.size), 0, 1);
}
