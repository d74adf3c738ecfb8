#include "search/knowledge/lexer.h"

#include "base/ascii.h"

static bool starts_at(struct bytes text, size_t at, struct bytes wanted)
{
	return text.data[at] == wanted.data[0] && wanted.size <= text.size - at &&
	       memcmp(text.data + at, wanted.data, wanted.size) == 0;
}

static uint16_t longest_operator(const struct vocabulary *vocabulary, struct bytes text, size_t at)
{
	uint16_t best = SYMBOL_EDGE;
	for (uint16_t symbol = vocabulary->first_operators[text.data[at]]; symbol;
	     symbol = vocabulary->symbols[symbol].next_operator) {
		struct bytes spelling = symbol_text(vocabulary, symbol);
		if (spelling.size > vocabulary->symbols[best].text.size &&
		    starts_at(text, at, spelling))
			best = symbol;
	}
	return best;
}

static size_t end_of_number(struct bytes text, size_t at)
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

static bool continues_name(const struct vocabulary *vocabulary, struct bytes text, size_t at)
{
	if (at == text.size || !vocabulary->name_bytes[text.data[at]])
		return false;
	return is_word_byte(text.data[at]) || !longest_operator(vocabulary, text, at);
}

static void read_word(const struct vocabulary *vocabulary, struct bytes text, struct token *token)
{
	while (continues_name(vocabulary, text, token->end))
		token->end++;
	struct meaning meaning = vocabulary_find(vocabulary, token_text(text, *token));
	for (size_t end = token->end; vocabulary->has_compounds && word_part_end(text, end) > end &&
	                              end - token->start < MAX_TOKEN_BYTES;) {
		end = word_part_end(text, end);
		struct meaning longer =
			vocabulary_find(vocabulary, bytes_slice(text, token->start, end));
		if (longer.symbol || longer.name) {
			meaning = longer;
			token->end = (uint32_t)end;
		}
	}
	uint16_t class = is_upper(text.data[token->start]) ? SYMBOL_CAPITAL_NAME : SYMBOL_NAME;
	token->symbol = meaning.symbol ? meaning.symbol : class;
	token->name = meaning.name;
}

/* The token holds the opener so far. */
static void read_region(const struct region *region, struct bytes text, struct token *token)
{
	struct bytes closer = snippet_view(&region->closer);
	for (size_t at = token->end; at < text.size; at++) {
		if (starts_at(text, at, closer)) {
			token->end = (uint32_t)(at + closer.size);
			token->symbol = region->symbol;
			return;
		}
		at += region->escape && text.data[at] == region->escape;
	}
	token->end = (uint32_t)text.size;
	token->symbol = SYMBOL_FILLER;
}

static struct token read_token(const struct vocabulary *vocabulary, struct bytes text, size_t at)
{
	uint8_t byte = text.data[at];
	struct token token = { .start = (uint32_t)at, .end = (uint32_t)at + 1 };
	if ((token.symbol = longest_operator(vocabulary, text, at))) {
		token.end = token.start + vocabulary->symbols[token.symbol].text.size;
	} else if (is_digit(byte)) {
		token.symbol = SYMBOL_NUMBER;
		token.end = (uint32_t)end_of_number(text, at);
	} else if (is_word_byte(byte) ||
	           (vocabulary->name_bytes[byte] && continues_name(vocabulary, text, at + 1))) {
		read_word(vocabulary, text, &token);
	} else if (!(token.symbol = vocabulary->byte_symbols[byte])) {
		token.symbol = SYMBOL_ODD_BYTE;
		while (token.end < text.size && byte >= 0x80 && text.data[token.end] >= 0x80)
			token.end++;
	}
	return token;
}

size_t lex(const struct vocabulary *vocabulary, struct bytes text, struct token *tokens)
{
	size_t count = 0;
	uint16_t last = SYMBOL_EDGE;
	for (size_t at = 0; at < text.size && count < MAX_TOKENS;) {
		if (text.data[at] == ' ') {
			at++;
			continue;
		}
		struct token token = read_token(vocabulary, text, at);
		if (symbol_opens_region(vocabulary, token.symbol, last))
			read_region(vocabulary->symbols[token.symbol].opens, text, &token);
		if (!vocabulary->symbols[token.symbol].blank)
			last = token.symbol;
		tokens[count++] = token;
		at = token.end;
	}
	return count;
}

static void open_bracket(struct context *context, uint16_t symbol)
{
	for (size_t i = TRACKED_DEPTH - 1; i > 0; i--)
		context->brackets[i] = context->brackets[i - 1];
	context->brackets[0] =
		(struct open_bracket){ symbol, context->keyword, context->outer_keyword };
	context->depth++;
}

static void close_bracket(struct context *context)
{
	context->keyword = context->brackets[0].keyword;
	context->outer_keyword = context->brackets[0].outer_keyword;
	for (size_t i = 0; i + 1 < TRACKED_DEPTH; i++)
		context->brackets[i] = context->brackets[i + 1];
	context->brackets[TRACKED_DEPTH - 1] = (struct open_bracket){ 0 };
	context->depth--;
}

void context_advance(struct context *context, const struct vocabulary *vocabulary, size_t symbol)
{
	context->spaced = symbol == SYMBOL_SPACE || vocabulary->symbols[symbol].blank;
	if (context->spaced)
		return;
	context->previous = context->last;
	context->last = (uint16_t)symbol;
	int step = bracket_step(vocabulary, symbol);
	if (vocabulary->symbols[symbol].kind == KIND_KEYWORD) {
		context->outer_keyword = context->keyword;
		context->keyword = (uint16_t)symbol;
	} else if (step > 0) {
		open_bracket(context, (uint16_t)symbol);
	} else if (step < 0 && context->depth > 0) {
		close_bracket(context);
	}
}

struct context context_after(const struct vocabulary *vocabulary, struct bytes text)
{
	struct token tokens[MAX_TOKENS];
	size_t count = lex(vocabulary, text, tokens);
	struct context context = { 0 };
	for (size_t i = 0; i < count; i++)
		context_advance(&context, vocabulary, tokens[i].symbol);
	context.spaced |= text.size > 0 && text.data[text.size - 1] == ' ';
	return context;
}
