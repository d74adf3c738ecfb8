#include <criterion/criterion.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/rng.h"
#include "subjects/keyword_trie.h"
#include "subjects/tiny_c/program.h"

static struct compile_error run(struct bytes text, uint32_t variables[VARIABLE_COUNT])
{
	struct program program;
	struct compile_error error = program_compile(&program, text.data, text.size);
	if (!error.reason)
		program_run(&program, variables, 100000);
	free(program.code);
	return error;
}

static uint32_t value_of_a(const char *text)
{
	uint32_t variables[VARIABLE_COUNT] = { 0 };
	cr_assert_null(run(bytes_of_string(text), variables).reason, "%s", text);
	return variables[0];
}

static bool is_viable(const struct buffer *text)
{
	struct compile_error error = run(buffer_view(text), (uint32_t[VARIABLE_COUNT]){ 0 });
	return !error.reason || error.offset == text->size;
}

Test(tinyc, programs_compute)
{
	cr_expect_eq(value_of_a("{b=a=7-2-1; a=a+b;}"), 8);
	cr_expect_eq(value_of_a("a=0-1;"), UINT32_MAX);
	cr_expect_eq(value_of_a("a=1+1<(5-2);"), 1);
	cr_expect_eq(value_of_a("{a=125; j=100; while (a-j) if (a<j) j=j-a; else a=a-j;}"), 25);
	cr_expect_eq(value_of_a("do a=a+10; while (a<45);"), 50);
	cr_expect_eq(value_of_a("if (1) if (0) a=1; else a=2;"), 2);
	cr_expect_eq(value_of_a("{a=3; while (1);}"), 3);
}

Test(tinyc, nesting_is_limited)
{
	for (size_t depth = MAX_NESTING; depth <= MAX_NESTING + 1; depth++) {
		struct buffer text = { 0 };
		for (size_t i = 0; i < depth; i++)
			buffer_append_format(&text, "1<1+(");
		buffer_append_format(&text, "1<1+1");
		for (size_t i = 0; i < depth; i++)
			buffer_append_byte(&text, ')');
		buffer_append_byte(&text, ';');
		const char *reason =
			run(buffer_view(&text), (uint32_t[VARIABLE_COUNT]){ 0 }).reason;
		cr_expect_eq(reason != NULL, depth > MAX_NESTING);
		buffer_finish(&text);
	}
}

/* Exact feedback: each error is at the byte just added, and no viable prefix is a dead end. */
Test(tinyc, a_random_walk_never_has_to_go_back)
{
	static const char alphabet[] = "adefhilosw1=<+-(){};@ ";
	for (uint64_t seed = 0; seed < 200; seed++) {
		struct rng rng = { seed };
		struct buffer text = { 0 };
		while (text.size < 40) {
			buffer_append_byte(&text, ' ');
			size_t first = rng_below(&rng, sizeof alphabet - 1), tried = 0;
			for (; tried < sizeof alphabet - 1; tried++) {
				text.data[text.size - 1] =
					(uint8_t)alphabet[(first + tried) % (sizeof alphabet - 1)];
				if (is_viable(&text))
					break;
				cr_assert_eq(
					run(buffer_view(&text), (uint32_t[VARIABLE_COUNT]){ 0 })
						.offset,
					text.size - 1);
			}
			cr_assert_lt(tried, sizeof alphabet - 1, "stuck at %s",
			             buffer_string(&text));
		}
		buffer_finish(&text);
	}
}

Test(keyword_trie, says_how_far_a_word_agrees)
{
	static const char *const keywords[] = { "in", "int", "if" };
	struct keyword_trie trie;
	cr_assert(keyword_trie_init(&trie, keywords, 3));
	struct keyword_match match = keyword_trie_match(&trie, (const unsigned char *)"int x", 5);
	cr_expect(match.size == 3 && match.keyword == 1);
	match = keyword_trie_match(&trie, (const unsigned char *)"int", 2);
	cr_expect(match.size == 2 && match.keyword == 0);
	match = keyword_trie_match(&trie, (const unsigned char *)"ix", 2);
	cr_expect(match.size == 1 && match.keyword == KEYWORD_NONE);

	char too_long[KEYWORD_TRIE_MAX_NODES + 1] = "";
	memset(too_long, 'a', KEYWORD_TRIE_MAX_NODES);
	cr_expect_not(keyword_trie_init(&trie, (const char *const[]){ too_long }, 1));
}
