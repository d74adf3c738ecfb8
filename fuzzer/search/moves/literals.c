/* literals.c: respell the numbers, strings and names of a valid input. */
#include "base/alloc.h"
#include "base/ascii.h"
#include "search/moves/move.h"

#define PICK(rng, texts) bytes_of_string((texts)[rng_below(rng, COUNT_OF(texts))])
#define LIKELY_WORDS 2000

static void write_digits(struct rng *rng, struct slate *slate, const char *digits, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_append_byte(&slate->text, (uint8_t)digits[rng_below(rng, strlen(digits))]);
}

static void write_number(struct rng *rng, struct slate *slate)
{
	static const char *const plain[] = {
		"0",    "2",    "-1",   "10",  "1.5", "0.0", "1e2",
		"1E+2", "1e-2", "0x1f", "017", "0b1", ".5",  "1.",
	};
	static const char *const boundaries[] = {
		"-0",
		"127",
		"128",
		"255",
		"256",
		"32767",
		"65535",
		"65536",
		"2147483647",
		"-2147483648",
		"2147483648",
		"4294967295",
		"4294967296",
		"1e308",
		"1e999",
		"5e-324",
		"0xffffffff",
		"9007199254740993",
		"9223372036854775807",
		"-9223372036854775808",
		"18446744073709551615",
		"18446744073709551616",
	};
	static const char *const marks[] = {
		"", "", ".", "e", "E", "e+", "e-", "_", "x", "#", ":"
	};
	size_t way = rng_below(rng, 4);
	if (way < 3) {
		slate_write(slate, way < 2 ? PICK(rng, plain) : PICK(rng, boundaries));
		return;
	}
	do {
		write_digits(rng, slate, "0123456789",
		             1 + rng_below(rng, rng_one_in(rng, 8) ? 40 : 3));
		slate_write(slate, PICK(rng, marks));
	} while (rng_one_in(rng, 3));
	write_digits(rng, slate, rng_one_in(rng, 4) ? "fFlLuUnijdkmsh" : "0123456789", 1);
}

static void write_escape(struct rng *rng, struct slate *slate, uint8_t escape)
{
	static const char *const codes[] = { "0000", "0041", "00e9", "20AC", "d83d",
		                             "de00", "ffff", "41",   "{41}", "0001f600" };
	buffer_append_byte(&slate->text, escape);
	size_t way = rng_below(rng, 8);
	if (way == 0) { /* a surrogate pair */
		slate_write(slate, bytes_of_string("ud83d"));
		buffer_append_byte(&slate->text, escape);
		slate_write(slate, bytes_of_string("ude00"));
		return;
	}
	if (way < 3)
		write_digits(rng, slate, "uuuxU", 1);
	else if (way < 6)
		write_digits(rng, slate, "abcdefghijklmnopqrstuvwxyz\\\"'/0", 1);
	else
		buffer_append_byte(&slate->text, (uint8_t)('\n' + rng_below(rng, 0x7f - '\n')));
	if (way < 3 || rng_one_in(rng, 4))
		slate_write(slate, PICK(rng, codes));
}

static struct bytes pick_word(struct knowledge *knowledge)
{
	struct rng *rng = &knowledge->rng;
	const struct bytes_list *words = &knowledge->setup->options.words;
	const struct bytes_list *names = &knowledge->vocabulary.names;
	if (names->count > 0 && !rng_one_in(rng, 4))
		return names->items[rng_below(rng, names->count)];
	if (words->count > 0)
		return words->items[rng_below(
			rng, 1 + rng_below(rng, size_min(words->count, LIKELY_WORDS)))];
	return bytes_of_string("b");
}

static void write_content(struct knowledge *knowledge, struct slate *slate, uint8_t escape)
{
	static const char *const characters[] = { "\xc3\xa9",
		                                  "\xe2\x82\xac",
		                                  "\xf0\x9f\x98\x80",
		                                  "\xef\xbb\xbf",
		                                  " ",
		                                  "\t",
		                                  "\n",
		                                  "\r\n",
		                                  "%s",
		                                  "%d" };
	struct rng *rng = &knowledge->rng;
	size_t way = rng_below(rng, 10);
	if (way < 4)
		write_escape(rng, slate, escape ? escape : '\\');
	else if (way == 4)
		slate_write(slate, PICK(rng, characters));
	else if (way == 5)
		buffer_append_byte(&slate->text,
		                   (uint8_t)rng_below(rng, rng_one_in(rng, 2) ? 128 : 256));
	else if (way == 6)
		slate_write(slate, pick_word(knowledge));
	else if (way == 7)
		write_number(rng, slate);
	else if (way == 8) /* strings often hold more of the same language */
		slate_write(slate,
		            corpus_pick(&knowledge->corpus, &knowledge->vocabulary, rng)->text);
}

static void write_region(struct knowledge *knowledge, struct slate *slate,
                         const struct region *region)
{
	slate_write(slate, snippet_view(&region->opener));
	do
		write_content(knowledge, slate, region->escape);
	while (rng_one_in(&knowledge->rng, 4));
	slate_write(slate, snippet_view(&region->closer));
}

/* Another name of the same input, a second plain one, or one that the target may know. */
static struct bytes pick_name(struct knowledge *knowledge, const struct sample *sample)
{
	static const char *const plain[] = { "a", "b", "c", "ab", "_", "a1" };
	struct rng *rng = &knowledge->rng;
	struct token other = sample->tokens[rng_below(rng, sample->count)];
	if (is_name(other.symbol) && rng_one_in(rng, 4))
		return token_text(sample->text, other);
	return rng_one_in(rng, 6) ? PICK(rng, plain) : pick_word(knowledge);
}

static bool is_literal(const struct vocabulary *vocabulary, size_t symbol)
{
	return symbol == SYMBOL_NUMBER || is_name(symbol) || vocabulary->symbols[symbol].region;
}

static void write_literal(struct knowledge *knowledge, struct slate *slate,
                          const struct sample *sample, size_t symbol)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct rng *rng = &knowledge->rng;
	if (rng_one_in(rng, 6))
		symbol = vocabulary->region_count > 0 && rng_one_in(rng, 2)
		                 ? vocabulary->regions[rng_below(rng, vocabulary->region_count)]
		                           .symbol
		                 : SYMBOL_NAME + 2 * rng_below(rng, 2);
	if (vocabulary->symbols[symbol].region)
		write_region(knowledge, slate, vocabulary->symbols[symbol].region);
	else if (symbol == SYMBOL_NUMBER)
		write_number(rng, slate);
	else
		slate_write(slate, pick_name(knowledge, sample));
}

static void propose(struct knowledge *knowledge, struct slate *slate)
{
	struct rng *rng = &knowledge->rng;
	const struct sample *sample = corpus_pick(&knowledge->corpus, &knowledge->vocabulary, rng);
	size_t written = 0;
	for (size_t at = rng_below(rng, sample->count + 1); at < sample->count; at++) {
		struct token token = sample->tokens[at];
		if (!is_literal(&knowledge->vocabulary, token.symbol))
			continue;
		slate_write(slate, bytes_slice(sample->text, written, token.start));
		write_literal(knowledge, slate, sample, token.symbol);
		written = token.end;
		if (!rng_one_in(rng, 3))
			break;
	}
	if (written > 0)
		slate_add(slate, bytes_slice(sample->text, written, sample->text.size), NO_BYTES,
		          NO_BYTES, 0);
}

static bool literals_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	(void)state;
	for (size_t draw = 0; draw < 3 * SEARCH_BATCH && slate->count < SEARCH_BATCH; draw++)
		propose(knowledge, slate);
	asker_ask(&knowledge->asker, slate);
	return slate->count > 0;
}

const struct move literals_move = {
	.name = "literals",
	.share = 8,
	.delay = 1000,
	.play = literals_play,
};
