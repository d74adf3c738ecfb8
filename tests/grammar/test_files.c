/* Reading and writing grammars. */
#include "base/alloc.h"
#include "grammar/cfg/read.h"
#include "grammar/cfg/write.h"
#include "tests/grammar/language.h"

static bool gives(const struct grammar *grammar, const char *text)
{
	return derives(grammar, bytes_of_string(text), false);
}

Test(grammar_files, each_fault_is_named)
{
	static const char *const cases[][2] = {
		{ "", "is empty" },
		{ "{}", "holds no rules" },
		{ "[1]", "holds no rules" },
		{ "{\n\"<start>\": [[", "g:2: not a grammar in JSON" },
		{ "{\"<start>\": []}", "<start> needs a list of alternatives" },
		{ "{\"<start>\": [\"a\"]}", "is not a list" },
		{ "{\"<start>\": [[1]]}", "is not a string" },
		{ "{\"<a>\": [[null]]}", "is not a string" },
		{ "{\"<start>\": [[]], \"<start>\": [[]]}", "duplicate" },
		{ "{\"<start>\": [[\"a\", \"<start>\"]]}", "<start> never ends" },
		{ "{\"<start>\": [[], [\"<\\u001b>\"]], \"<\\u001b>\": [[\"<\\u001b>\"]]}",
		  "<\\x1b> never ends" },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct grammar grammar = { 0 };
		struct error err = { "" };
		cr_expect(!grammar_parse(&grammar, bytes_of_string(cases[i][0]), "g", &err));
		cr_expect(strstr(err.message, cases[i][1]), "%s: %s", cases[i][0], err.message);
		grammar_finish(&grammar);
	}
}

Test(grammar_files, a_mark_line_ends_and_another_root_name_are_fine)
{
	struct grammar grammar = grammar_of(
		"\xef\xbb\xbf {\r\n`<b>`: [[`\\u00e9`], []],\r\n`<top>`: [[`<b>`, `<c>`]]} ");
	cr_expect(gives(&grammar, "\xe9<c>") && gives(&grammar, "<c>") && !gives(&grammar, "\xe9"));
	grammar_finish(&grammar);
}

Test(grammar_files, a_string_that_cannot_be_bytes_is_text_in_utf8)
{
	struct grammar grammar = grammar_of("{`<start>`: [[`\\u00e9\\u20ac`, `\\u00e9`]]}");
	cr_expect(gives(&grammar, "\xc3\xa9\xe2\x82\xac\xe9"));
	grammar_finish(&grammar);
}

Test(grammar_files, spare_rules_and_a_recursive_root_are_fine)
{
	static const char *const files[] = {
		"{`<spare>`: [[`c`]], `<START>`: [[`<a>`, `;`]], `<a>`: [[`a`]]}",
		"{`<first>`: [[`<a>`, `;`]], `<a>`: [[`a`]], `<spare>`: [[`c`]]}",
		"{`<list>`: [[`<a>`, `;`]], `<a>`: [[`a`], [`(`, `<list>`, `)`]]}",
	};
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		struct grammar grammar = grammar_of(files[i]);
		cr_expect(gives(&grammar, "a;") && !gives(&grammar, "c") && !gives(&grammar, "a"),
		          "%s", files[i]);
		grammar_finish(&grammar);
	}
}

Test(grammar_files, what_is_written_reads_back_the_same)
{
	static const char *const texts[] = { "\"", "\\", "\xff", "\n", "<rule_1>" };
	struct bytes_list all = all_texts("\"\\\xff\n", 3);
	bytes_list_add(&all, bytes_of_string("<rule_1>"));
	for (uint64_t seed = 0; seed < 40; seed++) {
		struct grammar written = random_grammar(&(struct rng){ seed }, texts, 5, true);
		struct buffer json = { 0 };
		grammar_print_json(&written, &json);
		struct grammar read = grammar_of(buffer_string(&json));
		size_t same = 0;
		for (size_t i = 0; i < all.count; i++)
			same += derives(&read, all.items[i], false) ==
			        derives(&written, all.items[i], false);
		cr_assert_eq(same, all.count, "%s", buffer_string(&json));
		buffer_finish(&json);
		grammar_finish(&read);
		grammar_finish(&written);
	}
	bytes_list_finish(&all);
}

Test(grammar_files, damaged_files_are_read_or_refused_with_a_reason)
{
	static const char whole[] =
		"{\"<start>\": [[\"<a>\", \"\\u00e9\"], []], \"<a>\": [[\"x\"]]}";
	struct rng rng = { 1 };
	size_t read = 0, refused = 0;
	for (size_t i = 0; i < 3000; i++) {
		uint8_t text[sizeof whole];
		memcpy(text, whole, sizeof whole);
		text[rng_below(&rng, sizeof whole - 1)] = whole[rng_below(&rng, sizeof whole)];
		struct grammar grammar = { 0 };
		struct error err = { "" };
		read += grammar_parse(&grammar, (struct bytes){ text, sizeof whole - 1 }, "g",
		                      &err);
		refused += err.message[0] == 'g';
		grammar_finish(&grammar);
	}
	cr_expect(read > 0 && refused > 0 && read + refused == 3000);
}

static void expect_printed(void (*print)(const struct grammar *, struct buffer *),
                           const char *wanted)
{
	struct grammar grammar = { 0 };
	struct byte_set set = { 0 };
	for (const char *byte = "abc]"; *byte; byte++)
		byte_set_add(&set, (uint8_t)*byte);
	grammar_add_rule(&grammar, "start");
	struct symbol item = grammar_add_rule(&grammar, "item");
	grammar_add_rule(&grammar, "unused");
	grammar_add(&grammar, GRAMMAR_START,
	            (struct symbol[]){ grammar_text(&grammar, bytes_of_string("{\\")), item }, 2);
	grammar_add(&grammar, item.id, NULL, 0);
	grammar_add(&grammar, item.id, (struct symbol[]){ grammar_set(&grammar, &set) }, 1);
	struct buffer text = { 0 };
	print(&grammar, &text);
	cr_expect(strstr(buffer_string(&text), wanted), "%s", buffer_string(&text));
	cr_expect(!strcasestr(buffer_string(&text), "unused"));
	buffer_finish(&text);
	grammar_finish(&grammar);
}

Test(grammar_files, each_format_spells_sets_braces_and_backslashes_its_own_way)
{
	expect_printed(grammar_print_bnf,
	               "<start> ::= \"{\\\\\" <item>\n<item> ::= \"\" | [\\]a-c]\n");
	expect_printed(grammar_print_json, "\"<bytes_1>\": [[\"]\"], [\"a\"], [\"b\"], [\"c\"]]");
	expect_printed(grammar_print_nautilus, "ctx.rule(\"START\", b\"\\\\{{Backslash}{ITEM}\")\n"
	                                       "ctx.rule(\"ITEM\", b\"\")\n"
	                                       "ctx.rule(\"ITEM\", b\"{BYTES_1}\")\n");
}
