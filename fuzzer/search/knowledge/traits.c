#include "search/knowledge/traits.h"

#include "base/ascii.h"
#include "base/bits.h"

#define NUMBER_SHAPE_BYTES 5
#define LONG_INPUT_BYTES 140
#define DETAILED_TOKENS 32
#define SHORT_INPUT_BYTES MAX_TEXT_TRAITS /* each byte may give a key */
#define MANY_REPEATS 130                  /* more than a table of 128 entries holds */

/* Keeps the keys of different facts apart. */
enum fact {
	FACT_SYMBOL = 1,
	FACT_NUMBER_SHAPE,
	FACT_NUMBER_SIZE,
	FACT_TOKEN_SIZE,
	FACT_INNER_BYTE,
	FACT_ESCAPE,
	FACT_ODD_BYTE,
	FACT_NAME,
	FACT_NAME_NEIGHBOUR,
	FACT_CALL,
	FACT_CALL_RESPONSE,
	FACT_NAME_PAIR,
	FACT_RESPONSE,
	FACT_RESPONSE_SYMBOL,
	FACT_SIZE,
	FACT_LONG_TOKEN,
	FACT_LONG_START,
	FACT_MARK,
	FACT_DEPTH,
	FACT_BRACKETS,
	FACT_KEYWORD_PAIR,
	FACT_KEYWORD_TRIPLE,
	FACT_PAIR,
	FACT_EXACT_PAIR,
	FACT_NAME_BYTE,
	FACT_TRIPLE,
	FACT_CONSTRUCT,
	FACT_INDENT,
	FACT_QUOTED_MARK,
	FACT_REPEATED_MARK,
};

struct listing {
	const struct vocabulary *vocabulary;
	const struct sample *sample;
	struct trait *traits;
	size_t count;
	uint16_t token;
	struct context context; /* before the token */
	uint16_t latest_name;
};

static inline void add(struct listing *listing, enum trait_kind kind, enum fact fact, uint64_t a,
                       uint64_t b, uint64_t c)
{
	if (listing->count < MAX_TRAITS)
		listing->traits[listing->count++] =
			(struct trait){ fact_key(fact, a, b, c), listing->token, (uint8_t)kind };
}

/* Bytes that a parser is unlikely to tell apart share a look. */
static unsigned look_of(uint8_t byte)
{
	if (byte >= 0x80)
		return byte < 0xc0 ? 0x80 : byte & 0xf0;
	if (is_word_byte(byte))
		return is_digit(byte) ? '0' : 'a';
	return byte < '\b' || (byte > '\r' && byte < ' ') ? byte != 0 : byte;
}

static void list_number(struct listing *listing, struct bytes number)
{
	uint64_t shape = 0;
	for (size_t i = 0; i < number.size && bit_length(shape) <= 8 * (NUMBER_SHAPE_BYTES - 1);
	     i++) {
		uint8_t byte = number.data[i];
		uint64_t look = to_lower(byte) == 'e' || byte == 'x' ? byte : look_of(byte);
		if (look != (shape & 0xff))
			shape = shape << 8 | look;
		if (look == 'a' || look == 'x')
			break;
	}
	add(listing, TRAIT_LITERAL, FACT_NUMBER_SHAPE, shape, 0, 0);
	add(listing, TRAIT_LITERAL, FACT_NUMBER_SIZE, bit_length(number.size),
	    number.data[0] == '0', 0);
}

static int hex_value(uint8_t byte)
{
	if (is_digit(byte))
		return byte - '0';
	return to_lower(byte) >= 'a' && to_lower(byte) <= 'f' ? to_lower(byte) - 'a' + 10 : -1;
}

/* Tells apart the ranges of a code point that follows an escape, which decoders treat apart. */
static unsigned code_range(struct bytes text, size_t at)
{
	unsigned code = 0;
	for (size_t i = at; i < at + 4; i++) {
		int digit = i < text.size ? hex_value(text.data[i]) : -1;
		if (digit < 0)
			return 0;
		code = code * 16 + (unsigned)digit;
	}
	return 1U + (code > 0) + (code >= 0x80) + (code >= 0x800) + (code >= 0xd800) +
	       (code >= 0xdc00) + (code >= 0xe000);
}

static void list_region(struct listing *listing, const struct region *region, struct bytes text)
{
	bool is_comment = listing->vocabulary->symbols[region->symbol].blank ||
	                  region->closer.data[0] == '\n';
	text = bytes_slice(text, region->opener.size, text.size - region->closer.size);
	add(listing, TRAIT_LITERAL, FACT_TOKEN_SIZE, region->symbol,
	    (bit_length(text.size) + 1) / 2, 0);
	for (size_t i = 0; i < text.size && !is_comment; i++) {
		uint8_t byte = text.data[i];
		if (region->escape && byte == region->escape && ++i < text.size) {
			uint8_t letter = text.data[i];
			bool has_code = to_lower(letter) == 'u' || letter == 'x';
			add(listing, TRAIT_LITERAL, FACT_ESCAPE, region->symbol,
			    is_lower(letter) || has_code ? letter : 0x100 + look_of(letter),
			    has_code ? code_range(text, i + 1) : 0);
		} else if (!is_word_byte(byte)) {
			add(listing, is_graphic(byte) ? TRAIT_DETAIL : TRAIT_LITERAL,
			    FACT_INNER_BYTE, region->symbol, look_of(byte), 0);
		}
	}
}

static void list_name_spelling(struct listing *listing, struct bytes name)
{
	if (name.size > MAX_TOKEN_BYTES)
		add(listing, TRAIT_LITERAL, FACT_TOKEN_SIZE, SYMBOL_NAME, bit_length(name.size), 0);
	for (size_t i = 0; i < size_min(name.size, MAX_TOKEN_BYTES); i++)
		if (!is_word_byte(name.data[i]))
			add(listing, TRAIT_LITERAL, FACT_NAME_BYTE, name.data[i], i == 0, 0);
}

static void list_spelling(struct listing *listing, struct token token)
{
	struct bytes text = token_text(listing->sample->text, token);
	const struct region *region = listing->vocabulary->symbols[token.symbol].region;
	if (region)
		list_region(listing, region, text);
	else if (token.symbol == SYMBOL_NUMBER && text.data[0] + text.size != '1' + 1)
		list_number(listing, text);
	else if (token.symbol == SYMBOL_ODD_BYTE)
		add(listing, TRAIT_LITERAL, FACT_ODD_BYTE, look_of(text.data[0]), token.start == 0,
		    size_min(text.size, 4));
	else if (is_name(token.symbol) && text.size > 1)
		list_name_spelling(listing, text);
}

/* The kinds of a call's first arguments, and what came of it. */
static void list_call(struct listing *listing, size_t name)
{
	const struct sample *sample = listing->sample;
	uint64_t arguments = 0;
	size_t count = 0;
	int depth = 1;
	for (size_t i = listing->token + 2U; i < sample->count && depth > 0; i++) {
		size_t before = sample->tokens[i - 1].symbol;
		if (depth == 1 &&
		    (count == 0 || before == listing->vocabulary->byte_symbols[','])) {
			size_t kin = symbol_kin(listing->vocabulary, sample->tokens[i].symbol);
			arguments = count++ < 2 ? arguments << 16 | kin : arguments;
		}
		depth += bracket_step(listing->vocabulary, sample->tokens[i].symbol);
	}
	add(listing, TRAIT_CALL, FACT_CALL_RESPONSE, sample->signature, name, size_min(count, 4));
	add(listing, TRAIT_DETAIL, FACT_CALL, arguments, name, size_min(count, 4));
}

static void list_name(struct listing *listing, struct token token)
{
	size_t next = symbol_after((struct cut){ listing->sample, listing->token + 1U });
	add(listing, TRAIT_NAME, FACT_NAME, token.name, 0, 0);
	if (bracket_step(listing->vocabulary, next) > 0 && listing->context.depth == 0 &&
	    !listing->latest_name)
		list_call(listing, token.name);
	add(listing, TRAIT_DETAIL, FACT_NAME_NEIGHBOUR, token.name, next, listing->context.last);
	if (listing->latest_name)
		add(listing, TRAIT_DETAIL, FACT_NAME_PAIR, token.name, listing->latest_name, 0);
	listing->latest_name = token.name;
}

static void list_nesting(struct listing *listing, size_t symbol)
{
	const struct context *context = &listing->context;
	if (listing->vocabulary->symbols[symbol].kind == KIND_KEYWORD) {
		add(listing, TRAIT_CONTEXT, FACT_KEYWORD_PAIR,
		    symbol_kin(listing->vocabulary, context->keyword),
		    symbol_kin(listing->vocabulary, symbol), 0);
		add(listing, TRAIT_DETAIL, FACT_KEYWORD_TRIPLE, context->outer_keyword,
		    context->keyword, symbol);
	} else if (bracket_step(listing->vocabulary, symbol) > 0) {
		add(listing, TRAIT_NESTING, FACT_BRACKETS, context->brackets[1].symbol,
		    context->brackets[0].symbol, symbol);
		add(listing, TRAIT_NESTING, FACT_DEPTH, bit_length(context->depth), symbol, 0);
	}
}

static void list_neighbours(struct listing *listing, size_t symbol)
{
	const struct context *context = &listing->context;
	size_t last = symbol_kin(listing->vocabulary, context->last);
	size_t kin = symbol_kin(listing->vocabulary, symbol);
	add(listing, TRAIT_CONTEXT, FACT_PAIR, last, kin, 0);
	if (listing->sample->count > DETAILED_TOKENS)
		return;
	add(listing, TRAIT_DETAIL, FACT_EXACT_PAIR, context->last, symbol, 0);
	add(listing, TRAIT_DETAIL, FACT_TRIPLE, symbol_kin(listing->vocabulary, context->previous),
	    last, kin);
	add(listing, TRAIT_DETAIL, FACT_CONSTRUCT, context->keyword, context->brackets[0].symbol,
	    kin);
	if (listing->sample->signature)
		add(listing, TRAIT_DETAIL, FACT_RESPONSE_SYMBOL, listing->sample->signature,
		    context->last, symbol);
}

static void list_token(struct listing *listing, struct token token)
{
	const struct vocabulary *vocabulary = listing->vocabulary;
	if (token.symbol == SYMBOL_FILLER) {
		context_advance(&listing->context, vocabulary, SYMBOL_FILLER);
		return;
	}
	add(listing, TRAIT_TOKEN, FACT_SYMBOL, token.symbol, 0, 0);
	list_spelling(listing, token);
	if (token.name)
		list_name(listing, token);
	if (token.start > 0 && listing->sample->text.data[token.start - 1] == ' ' &&
	    listing->context.last == SYMBOL_NEWLINE)
		add(listing, TRAIT_DETAIL, FACT_INDENT, symbol_kin(vocabulary, token.symbol), 0, 0);
	if (!vocabulary->symbols[token.symbol].blank) {
		list_nesting(listing, token.symbol);
		list_neighbours(listing, token.symbol);
	}
	context_advance(&listing->context, vocabulary, token.symbol);
}

/* A long input would have many new contexts by length alone, and is hard to read. It counts only
 * for what takes length: its longest token, its depth, and where they lie. */
static void list_long_input(struct listing *listing)
{
	const struct sample *sample = listing->sample;
	struct token longest = sample->tokens[0];
	size_t depth = 0;
	size_t opener = SYMBOL_EDGE;
	for (size_t i = 0; i < sample->count; i++) {
		struct token token = sample->tokens[i];
		if (token.end - token.start > longest.end - longest.start)
			longest = token;
		context_advance(&listing->context, listing->vocabulary, token.symbol);
		if (listing->context.depth > depth) {
			depth = listing->context.depth;
			opener = token.symbol;
		}
		if (listing->vocabulary->symbols[token.symbol].kind == KIND_KEYWORD &&
		    sample->text.size < 4 * LONG_INPUT_BYTES) {
			listing->token = (uint16_t)i;
			add(listing, TRAIT_TOKEN, FACT_SYMBOL, token.symbol, 0, 0);
			listing->token = WHOLE_INPUT;
		}
	}
	size_t first = symbol_kin(listing->vocabulary, sample->tokens[0].symbol);
	bool has_lines = memchr(sample->text.data + LONG_INPUT_BYTES, '\n',
	                        sample->text.size - LONG_INPUT_BYTES - 1);
	add(listing, TRAIT_SIZE, FACT_LONG_TOKEN, longest.symbol,
	    bit_length(longest.end - longest.start) / 2, 0);
	add(listing, TRAIT_SIZE, FACT_LONG_START, first, has_lines,
	    sample->text.size > 2 * LONG_INPUT_BYTES);
	if (listing->vocabulary->symbols[opener].seen)
		add(listing, TRAIT_NESTING, FACT_DEPTH, bit_length(depth), opener, 0);
}

size_t traits_list(const struct vocabulary *vocabulary, const struct sample *sample,
                   struct trait *traits)
{
	struct listing listing = { vocabulary, sample, traits, .token = WHOLE_INPUT };
	if (sample->count > 1 && sample->text.data[0] >= 0xef && sample->tokens[0].end <= 3)
		add(&listing, TRAIT_LITERAL, FACT_MARK, sample->text.data[0] == 0xef,
		    sample->tokens[0].end,
		    sample->tokens[0].end > 1 && sample->text.data[1] == 0xbb);
	add(&listing, TRAIT_SIZE, FACT_SIZE, bit_length(sample->text.size), 0, 0);
	add(&listing, TRAIT_RESPONSE, FACT_RESPONSE, sample->signature, 0, 0);
	if (sample->text.size > LONG_INPUT_BYTES && sample->count > 0) {
		list_long_input(&listing);
		return listing.count;
	}
	for (listing.token = 0; listing.token < sample->count; listing.token++)
		list_token(&listing, sample->tokens[listing.token]);
	if (sample->count > 0 && sample->tokens[--listing.token].symbol != SYMBOL_FILLER)
		add(&listing, TRAIT_CONTEXT, FACT_PAIR,
		    symbol_kin(vocabulary, listing.context.last), SYMBOL_EDGE, 0);
	return listing.count;
}

static size_t list_quoted_marks(struct bytes text, size_t opener, uint64_t *keys)
{
	uint8_t quote = text.data[opener];
	size_t count = 0;
	for (size_t at = opener + 1; at < text.size; at++) {
		uint8_t byte = text.data[at];
		if (byte == quote && (++at == text.size || text.data[at] != quote))
			return count;
		if (is_punctuation(byte) || is_space(byte))
			keys[count++] = fact_key(FACT_QUOTED_MARK, quote, byte, opener == 0);
	}
	return 0;
}

static size_t list_repeated_mark(const struct sample *sample, uint64_t *keys)
{
	uint16_t repeats[UINT8_MAX + 1] = { 0 };
	for (size_t i = 0; i < sample->count && sample->tokens[i].symbol != SYMBOL_NEWLINE; i++) {
		uint8_t byte = sample->text.data[sample->tokens[i].start];
		if (is_punctuation(byte) && ++repeats[byte] == MANY_REPEATS) {
			keys[0] = fact_key(FACT_REPEATED_MARK, byte, 0, 0);
			return 1;
		}
	}
	return 0;
}

size_t traits_list_for_free_text(const struct sample *sample, uint64_t *keys)
{
	if (sample->count >= MANY_REPEATS)
		return list_repeated_mark(sample, keys);
	for (size_t i = 0; sample->text.size <= SHORT_INPUT_BYTES && i < sample->count; i++) {
		struct token token = sample->tokens[i];
		if (token.end - token.start == 1 && is_quote(sample->text.data[token.start]))
			return list_quoted_marks(sample->text, token.start, keys);
	}
	return 0;
}
