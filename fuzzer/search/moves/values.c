#include "search/moves/values.h"

#include "base/alloc.h"

#define PICK(rng, texts) bytes_of_string((texts)[rng_below(rng, COUNT_OF(texts))])
#define LIKELY_WORDS 2000

static void write_digits(struct rng *rng, struct slate *slate, const char *digits, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_append_byte(&slate->text, (uint8_t)digits[rng_below(rng, strlen(digits))]);
}

void values_write_number(struct rng *rng, struct slate *slate)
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

struct bytes values_pick_word(struct knowledge *knowledge)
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
		slate_write(slate, values_pick_word(knowledge));
	else if (way == 7)
		values_write_number(rng, slate);
	else if (way == 8) /* strings often hold more of the same language */
		slate_write(slate,
		            corpus_pick(&knowledge->corpus, &knowledge->vocabulary, rng)->text);
}

void values_write_region(struct knowledge *knowledge, struct slate *slate,
                         const struct region *region)
{
	slate_write(slate, snippet_view(&region->opener));
	do
		write_content(knowledge, slate, region->escape);
	while (rng_one_in(&knowledge->rng, 4));
	slate_write(slate, snippet_view(&region->closer));
}
