#include "lexicon/lexer.h"

#include "base/word.h"
#include "lexicon/priors.h"

static size_t number_end(struct bytes text, size_t at)
{
	for (at++; at < text.size; at++) {
		uint8_t byte = text.data[at];
		bool digit_follows = at + 1 < text.size && is_digit(text.data[at + 1]);
		bool is_sign = (byte == '+' || byte == '-') && to_lower(text.data[at - 1]) == 'e';
		if (!is_word_byte(byte) && !(digit_follows && (byte == '.' || is_sign)))
			break;
	}
	return at;
}

/* A mark that goes on a name does not where it starts an operator. */
static size_t name_end(const struct lexicon *lexicon, struct bytes text, size_t at)
{
	while (at < text.size && lexicon->name_bytes[text.data[at]] &&
	       (is_word_byte(text.data[at]) || at + 1 == text.size ||
	        is_word_byte(text.data[at + 1]) ||
	        !lexicon_has_pair(lexicon, text.data[at], text.data[at + 1])))
		at++;
	return at;
}

/* The lexeme holds the opener so far. The end of the text closes what the end of a line would. */
static void read_quoted(const struct lexicon *lexicon, struct bytes text, struct lexeme *lexeme)
{
	uint16_t token = lexicon->tokens[lexeme->token].opens;
	const struct token *quoted = &lexicon->tokens[token];
	struct bytes closer = token_closer(quoted);
	for (size_t at = lexeme->end; at + closer.size <= text.size; at++) {
		if (bytes_common_start(bytes_from(text, at), closer) == closer.size) {
			*lexeme = (struct lexeme){ lexeme->start, (uint32_t)(at + closer.size),
				                   token };
			return;
		}
		at += quoted->escape && text.data[at] == quoted->escape;
	}
	if (closer.data[0] == '\n')
		*lexeme = (struct lexeme){ lexeme->start, (uint32_t)text.size, token };
}

struct lexeme lex_one(const struct lexicon *lexicon, struct bytes text, size_t at)
{
	uint8_t byte = text.data[at];
	size_t least_end = is_digit(byte) ? number_end(text, at)
	                                  : size_max(name_end(lexicon, text, at), at + 1);
	struct lexeme lexeme = { (uint32_t)at, (uint32_t)least_end,
		                 is_digit(byte)                             ? TOKEN_NUMBER
		                 : is_upper(byte)                           ? TOKEN_CAPITAL_NAME
		                 : is_word_byte(byte) || least_end > at + 1 ? TOKEN_NAME
		                                                            : TOKEN_NONE };
	size_t end = at + 1;
	while (end < text.size && end - at < MAX_TOKEN_BYTES &&
	       lexicon_has_pair(lexicon, text.data[end - 1], text.data[end]))
		end++;
	for (; end >= least_end; end = word_boundary(text, end - 1)) {
		size_t token = end == word_boundary(text, end)
		                       ? lexicon_find(lexicon, bytes_slice(text, at, end))
		                       : TOKEN_NONE;
		if (token) {
			lexeme = (struct lexeme){ (uint32_t)at, (uint32_t)end, (uint16_t)token };
			break;
		}
	}
	if (lexicon->tokens[lexeme.token].opens)
		read_quoted(lexicon, text, &lexeme);
	return lexeme;
}

size_t lex(const struct lexicon *lexicon, struct bytes text, struct lexeme *lexemes)
{
	size_t count = 0;
	for (size_t at = 0; at < text.size && count < MAX_LEXEMES;) {
		if (text.data[at] == ' ') {
			at++;
			continue;
		}
		lexemes[count] = lex_one(lexicon, text, at);
		at = lexemes[count++].end;
	}
	return count;
}

struct snippet lex_closers(const struct lexicon *lexicon, struct bytes text)
{
	struct lexeme lexemes[MAX_LEXEMES];
	struct snippet closers = { 0 };
	size_t closed = 0;
	for (size_t i = lex(lexicon, text, lexemes); i-- > 0;) {
		uint8_t first = text.data[lexemes[i].start];
		if (lexicon->tokens[lexemes[i].token].kind != TOKEN_IS_BASIC)
			continue;
		closed += is_bracket(first, 1);
		if (is_bracket(first, 0) && closed > 0)
			closed--;
		else if (is_bracket(first, 0))
			snippet_append_byte(&closers, mirror_byte(first));
	}
	return closers;
}

struct lexeme last_lexeme(const struct lexicon *lexicon, struct bytes text)
{
	struct lexeme lexemes[MAX_LEXEMES];
	size_t count = lex(lexicon, text, lexemes);
	return count > 0 ? lexemes[count - 1] : (struct lexeme){ 0 };
}

struct text_ends lex_ends(const struct lexicon *lexicon, struct bytes text)
{
	struct lexeme lexemes[MAX_LEXEMES];
	struct text_ends ends = { .count = lex(lexicon, text, lexemes) };
	bool has_gap = text.size > 0 && text.data[text.size - 1] == ' ';
	for (size_t i = 0; i < ends.count + has_gap; i++) {
		if (lexicon->tokens[ends.last].kind == TOKEN_IS_WORD ||
		    lexicon->tokens[ends.last].kind == TOKEN_IS_OPERATOR)
			ends.keyword = ends.last;
		ends.is_in_text |= lexicon->tokens[ends.last].opens != TOKEN_NONE;
		ends.previous = ends.last;
		ends.last = i < ends.count ? lexemes[i].token : TOKEN_SPACE;
		if (!ends.first || token_is_blank(lexicon, ends.first))
			ends.first = ends.last;
	}
	return ends;
}
