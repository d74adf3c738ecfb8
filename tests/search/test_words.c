/* Guessing at tokens from a program's files. */
#include "base/alloc.h"
#include "base/file.h"
#include "base/hash_map.h"
#include "base/output_shape.h"
#include "base/rng.h"
#include "lexicon/scanner_tables.h"
#include "lexicon/token_tests.h"
#include "lexicon/words.h"
#include "tests/support/sandbox.h"
#include <criterion/criterion.h>
#include <sys/stat.h>

#define NOWHERE SIZE_MAX

static struct bytes_list words_in(const char *path)
{
	struct bytes_list paths = { 0 };
	struct words words = { 0 };
	bytes_list_add(&paths, bytes_of_string(path));
	words_collect(&paths, &words);
	bytes_list_finish(&paths);
	bytes_list_finish(&words.strings);
	return words.ranked;
}

static size_t rank_of(const struct bytes_list *words, const char *word)
{
	for (size_t i = 0; i < words->count; i++)
		if (bytes_equal(words->items[i], bytes_of_string(word)))
			return i;
	return NOWHERE;
}

Test(words, come_from_an_elf_file)
{
	struct bytes_list words = words_in("/proc/self/exe");
	/* Spelled backwards here, as any literal of this test is in the file too. */
	const char *backwards = "mrofitnaxelp";
	char word[16] = { 0 };
	for (size_t i = 0; backwards[i]; i++)
		word[strlen(backwards) - 1 - i] = backwards[i];
	cr_assert_neq(rank_of(&words, backwards), NOWHERE);
	cr_assert_eq(rank_of(&words, word), NOWHERE);
	bytes_list_finish(&words);
}

/* The word is spelled by its value, so that it is in none of this file's strings. */
static volatile uint32_t compared;
Test(words, come_from_numbers_in_code)
{
#ifndef __x86_64__
	cr_skip_test("a number is not stored whole in this machine's instructions");
#endif
	compared = 'Z' | 'O' << 8 | 'R' << 16 | 'K' << 24;
	uint32_t value = compared;
	char word[5] = { 0 };
	memcpy(word, &value, sizeof value);
	struct bytes_list words = words_in("/proc/self/exe");
	cr_assert_neq(rank_of(&words, word), NOWHERE);
	bytes_list_finish(&words);
}

Test(words, come_from_wide_strings)
{
	static const wchar_t *volatile wide = L"drowsyplume";
	char word[16] = { 0 };
	for (size_t i = 0; wide[i]; i++)
		word[i] = (char)wide[i];
	struct bytes_list words = words_in("/proc/self/exe");
	cr_assert_neq(rank_of(&words, word), NOWHERE);
	bytes_list_finish(&words);
}

Test(words, whole_and_quoted_strings_come_before_pieces)
{
	const char *script =
		"elseif\nexpected 'until' here\nContinue outside a loop\n~=\nTOKEN_GLYPH\n";
	struct bytes_list words = words_in(sandbox_write("script", bytes_of_string(script)));
	const char *const in_order[] = { "elseif", "until", "loop", "if" };
	for (size_t i = 1; i < 4; i++)
		cr_expect_lt(rank_of(&words, in_order[i - 1]), rank_of(&words, in_order[i]), "%s",
		             in_order[i]);
	const char *const present[] = { "if", "continue", "~=", "glyph" };
	for (size_t i = 0; i < 4; i++)
		cr_expect_neq(rank_of(&words, present[i]), NOWHERE, "%s", present[i]);
	bytes_list_finish(&words);
}

Test(words, directives_come_before_options_and_pieces)
{
	struct bytes_list words =
		words_in(sandbox_write("script", bytes_of_string("-quiet\na loop here\n#show\n")));
	cr_expect_lt(rank_of(&words, "#show"), rank_of(&words, "loop"));
	cr_expect_lt(rank_of(&words, "loop"), rank_of(&words, "-quiet"));
	bytes_list_finish(&words);
}

Test(words, are_cut_from_packed_keywords)
{
	const char *pack = "FLOURISHIMMERIDIANTLEREMITEMPESTRANGERMINATEXTILE\n";
	struct bytes_list words = words_in(sandbox_write("script", bytes_of_string(pack)));
	cr_assert_neq(rank_of(&words, "SHIMMER"), NOWHERE);
	cr_assert_neq(rank_of(&words, "TEMPEST"), NOWHERE);
	bytes_list_finish(&words);
}

Test(words, are_read_from_the_tables_of_a_flex_scanner)
{
	struct bytes_list words = words_in(SCANNER_PATH);
	const char *const tokens[] = { "quorvex",   "quorvexian", "zimbrel",
		                       "/plox-v2/", "<~>",        "thrandle" };
	for (size_t i = 0; i < COUNT_OF(tokens); i++)
		cr_expect_neq(rank_of(&words, tokens[i]), NOWHERE, "%s", tokens[i]);
	cr_expect_lt(rank_of(&words, "zimbrel"), rank_of(&words, "zimbre"));
	bytes_list_finish(&words);
}

Test(words, are_read_from_scanner_tables_with_wide_entries)
{
	struct bytes_list words = words_in(build_path("tests/search/libwide_scanner.so"));
	cr_expect_lt(rank_of(&words, "/plox-v2/"), rank_of(&words, "zimbre"));
	bytes_list_finish(&words);
}

Test(words, tag_openers_and_the_literals_of_a_script_come_first)
{
	const char *script =
		"import other\nif w in(\"grelt\",'vosk'):usage('Start with <?zorp now')\n<?zorp \n";
	struct bytes_list words = words_in(sandbox_write("script", bytes_of_string(script)));
	cr_expect_eq(rank_of(&words, "<?zorp"), 0);
	cr_expect_lt(rank_of(&words, "grelt"), rank_of(&words, "other"));
	cr_expect_lt(rank_of(&words, "vosk"), rank_of(&words, "other"));
	bytes_list_finish(&words);
}

Test(words, come_from_binary_data)
{
	static const uint8_t module[] = "\0\0\xda\5grelt\xda\4vosk\0";
	struct bytes_list words =
		words_in(sandbox_write("module", (struct bytes){ module, sizeof module }));
	cr_expect_neq(rank_of(&words, "grelt"), NOWHERE);
	bytes_list_finish(&words);
}

Test(words, keywords_that_share_a_rule_of_a_scanner_are_whole)
{
	struct bytes_list words = words_in(SCANNER_PATH);
	const char *const tokens[] = { "vrandok", "mistrok",   "ulbex",
		                       "trewik",  "gormwaith", "skelpwaith" };
	for (size_t i = 0; i < COUNT_OF(tokens); i++)
		cr_expect_lt(rank_of(&words, tokens[i]), rank_of(&words, "zimbre"), "%s",
		             tokens[i]);
	bytes_list_finish(&words);
}

Test(words, damaged_scanner_tables_do_no_harm)
{
	struct buffer file = { 0 };
	struct error err;
	cr_assert(file_read(SCANNER_PATH, 1 << 20, &file, &err));
	size_t readable = 0;
	for (uint64_t seed = 0; seed < 40; seed++) {
		struct rng rng = { seed };
		struct buffer damaged = { 0 };
		buffer_append(&damaged, buffer_view(&file));
		for (size_t left = seed * 3; left > 0 && damaged.size > 0; left--)
			damaged.data[rng_below(&rng, damaged.size)] = (uint8_t)rng_below(&rng, 40);
		struct guesses guesses = { 0 };
		struct words words = { 0 };
		scanner_tables_read(buffer_view(&damaged), 0, &guesses);
		guesses_finish(&guesses, &words);
		readable += words.ranked.count > 0;
		for (size_t i = 0; i < words.ranked.count; i++)
			cr_assert_leq(words.ranked.items[i].size, WORDS_MAX_SIZE);
		words_finish(&words);
		buffer_finish(&damaged);
	}
	cr_expect(readable > 0 && readable < 40, "%zu", readable);
	buffer_finish(&file);
}

Test(words, what_is_not_a_readable_file_gives_none)
{
	cr_assert_eq(mkfifo(sandbox_path("pipe"), 0600), 0);
	sandbox_write("empty", bytes_of_string(""));
	const char *const names[] = { "pipe", "empty", "missing", "." };
	for (size_t i = 0; i < 4; i++)
		cr_expect_eq(words_in(sandbox_path(names[i])).count, 0, "%s", names[i]);
}

Test(words, any_file_gives_distinct_words_within_the_limits)
{
	for (uint64_t seed = 0; seed < 12; seed++) {
		struct rng rng = { seed };
		struct buffer file = { 0 };
		buffer_append(&file, bytes_of_string(seed % 3 == 0 ? "\177ELF\2\1\1" : ""));
		for (size_t left = seed == 1 ? 600000 : rng_below(&rng, 3000); left > 0; left--) {
			static const char bytes[] = "abcdefgHIJK_09 \n'\"<=>%";
			buffer_append_byte(
				&file, seed % 3 == 0
					       ? (uint8_t)rng_next(&rng)
					       : (uint8_t)bytes[rng_below(&rng, sizeof bytes - 1)]);
		}
		struct bytes_list words = words_in(sandbox_write("file", buffer_view(&file)));
		struct hash_map seen = { 0 };
		size_t faults = 0;
		for (size_t i = 0; i < words.count; i++)
			faults += words.items[i].size < 2 || words.items[i].size > WORDS_MAX_SIZE ||
			          !hash_map_add(&seen, bytes_hash(words.items[i], 0));
		cr_expect_eq(faults, 0);
		cr_expect(seed == 1 ? words.count == WORDS_MAX_COUNT
		                    : words.count < WORDS_MAX_COUNT);
		hash_map_finish(&seen);
		bytes_list_finish(&words);
		buffer_finish(&file);
	}
}

Test(output_shape, ignores_numbers_and_echoes_but_not_the_targets_own_words)
{
	struct bytes input = bytes_of_string("Quux.size");
	const char *const pairs[][2] = { { "12\n", "7.5\n" },
		                         { "<ptr_1f>", "<ptr_2e>" },
		                         { "quux", "size" },
		                         { "\"x y\"", "\"\"" } };
	for (size_t i = 0; i < 4; i++) {
		uint64_t shape = output_shape(bytes_of_string(pairs[i][0]), input);
		cr_expect_eq(shape, output_shape(bytes_of_string(pairs[i][1]), input), "%s",
		             pairs[i][0]);
		cr_expect_neq(shape, output_shape(bytes_of_string("undefined\n"), input));
	}
}

/* The last lexeme of a lead may be a long name or a whole comment. */
Test(misspelling, changes_one_letter_of_what_fits_in_a_snippet)
{
	static struct lexicon lexicon;
	lexicon_init(&lexicon);
	uint8_t word[3 * SNIPPET_MAX];
	memset(word, 'm', sizeof word);
	for (size_t size = 1; size <= sizeof word; size++) {
		struct bytes text = { word, size };
		struct snippet wrong = misspell(&lexicon, text, 0);
		cr_assert_eq(wrong.size, size_min(size, SNIPPET_MAX));
		cr_assert_eq(bytes_common_start(snippet_view(&wrong), text), wrong.size - 1U);
	}
	cr_assert_eq(misspell(&lexicon, NO_BYTES, 0).size, 0);
	lexicon_finish(&lexicon);
}
