/* The readers and writers of what a campaign stores. */
#include <criterion/criterion.h>
#include <jansson.h>

#include "base/alloc.h"
#include "base/complaint.h"
#include "base/escape.h"
#include "base/rng.h"
#include "base/text.h"
#include "campaign/store/dictionary.h"
#include "campaign/store/valid_line.h"
#include "campaign/ui/screen.h"

static struct bytes random_bytes(struct rng *rng, size_t most, struct buffer *bytes)
{
	static const char awkward[] = "\"\\\n\r#u0x}";
	bytes->size = 0;
	for (size_t size = rng_below(rng, most + 1); size > 0; size--)
		buffer_append_byte(bytes, rng_one_in(rng, 2)
		                                  ? (uint8_t)rng_next(rng)
		                                  : awkward[rng_below(rng, sizeof awkward)]);
	return buffer_view(bytes);
}

Test(valid_line, is_the_contracts_line)
{
	struct buffer line = { 0 };
	struct valid_stamp stamp = valid_stamp_at(120000, 345);
	valid_line_append(&line, &stamp, (struct bytes){ (const uint8_t *)"[\"\n\0\xe9", 5 });
	cr_expect_str_eq(
		buffer_string(&line),
		"{\"seconds\":0.120,\"execs\":345,\"input\":\"[\\\"\\n\\u0000\\u00e9\"}\n");
	buffer_finish(&line);
}

Test(valid_line, any_bytes_come_back_and_no_part_of_a_line_is_taken_for_one)
{
	struct rng rng = { 1 };
	struct valid_stamp stamp = valid_stamp_at(1, 1);
	struct buffer input = { 0 }, line = { 0 }, back = { 0 };
	for (int i = 0; i < 1000; i++) {
		line.size = 0;
		valid_line_append(&line, &stamp, random_bytes(&rng, 30, &input));
		json_t *json = json_loadb((const char *)line.data, line.size, JSON_ALLOW_NUL, NULL);
		cr_assert_not_null(json);
		json_decref(json);
		cr_assert(valid_line_parse(buffer_view(&line), &back));
		cr_assert(bytes_equal(buffer_view(&back), buffer_view(&input)));
		line.size = rng_below(&rng, line.size);
		cr_assert_not(valid_line_parse(buffer_view(&line), &back));
		/* Whatever this says, it must stay within the line. */
		buffer_append(&line, bytes_of_string("\"}\n"));
		valid_line_parse(buffer_view(&line), &back);
	}
	buffer_finish(&input);
	buffer_finish(&line);
	buffer_finish(&back);
}

/* The tokens with a bar after each, or the error. Valid until the next call. */
static const char *read_dictionary(const char *text, unsigned long level)
{
	static struct error result;
	struct dictionary dictionary = { 0 };
	if (dictionary_parse(&dictionary, bytes_of_string(text), level, "d", &result)) {
		result.message[0] = '\0';
		for (size_t i = 0; i < dictionary.tokens.count; i++)
			error_set(&result, 0, "%s%s|", result.message,
			          dictionary.tokens.items[i].data);
	}
	dictionary_finish(&dictionary);
	return result.message;
}

Test(dictionary, reads_the_same_however_it_was_saved)
{
	static const char *const variants[] = {
		"kw=\"if\"\n\" \\x41\\\\\"\n",
		"kw=\"if\"\r\n\" \\x41\\\\\"\r\n",
		"kw=\"if\"\r\" \\x41\\\\\"",
		"\xef\xbb\xbfkw=\"if\"\n\" \\x41\\\\\"",
		"\n# \"no\"\n  KW = \"if\" \t\n\n\t\" \\X41\\\\\"  \n\n",
		"## Recommended dictionary. ##\n\"if\" # Uses: 12\n\"\\040\\101\\134\"\t#\n",
		"kw_1[2]=\"if\"\n\"\"\n\"if\"\n\" A\\\\\"\nlater@1=\"no\"\n",
	};
	for (size_t i = 0; i < COUNT_OF(variants); i++)
		cr_expect_str_eq(read_dictionary(variants[i], 0), "if| A\\|", "variant %zu", i);
	cr_expect_str_eq(read_dictionary("a@1=\"one\"\nb@2=\"two\"\n\"a\"b\\r\"", 1),
	                 "one|a\"b\r|");
}

Test(dictionary, names_a_bad_line)
{
	static const char *const cases[][2] = {
		{ "\"a\"\r\n\r\nword\r\n", "d:3: expected a token in double quotes" },
		{ "\"open\n", "d:1: the line must end with" },
		{ "\"", "d:1: the line must end with" },
		{ "\"a\" why\n", "d:1: the line must end with" },
		{ "\n\"\\q\"", "d:2: unknown escape" },
		{ "\"\\400\"", "d:1: unknown escape" },
		{ "\"\\x4\"", "d:1: unknown escape" },
		{ "\"a\\\"", "d:1: unknown escape" },
		{ "\xff\xfe\"", "d is in UTF-16" },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *message = read_dictionary(cases[i][0], 0);
		cr_expect_eq(strstr(message, cases[i][1]), message, "%s", message);
	}
}

Test(dictionary, any_tokens_come_back_and_any_text_is_survived)
{
	struct rng rng = { 2 };
	struct dictionary written = { 0 }, read = { 0 };
	struct buffer token = { 0 }, text = { 0 };
	struct error err;
	for (int i = 0; i < 500; i++)
		dictionary_add(&written, random_bytes(&rng, 64, &token));
	dictionary_print(&written, &text);
	cr_assert(dictionary_parse(&read, buffer_view(&text), 0, "d", &err), "%s", err.message);
	cr_assert_eq(read.tokens.count, written.tokens.count);
	for (size_t i = 0; i < read.tokens.count; i++)
		cr_assert(bytes_equal(read.tokens.items[i], written.tokens.items[i]));
	for (int i = 0; i < 3000; i++)
		if (!dictionary_parse(&read, random_bytes(&rng, 8, &token), 0, "d", &err))
			cr_assert_eq(err.message[0], 'd');
	dictionary_finish(&written);
	dictionary_finish(&read);
	buffer_finish(&token);
	buffer_finish(&text);
}

Test(stats, come_back_and_hold_nothing_for_a_shell_to_run)
{
	struct stats stats = { .execs_done = UINT64_MAX,
		               .run_time = 7,
		               .run_time_ms = 7500,
		               .banner = "a\"$`\\\n\033b" };
	struct buffer text = { 0 };
	stats_print(&stats, "$(x)\n", &text);
	cr_expect_null(strpbrk(buffer_string(&text), "\"$`\\\033"));
	cr_expect_eq(
		strncmp(buffer_string(&text), "start_time        : 0\nlast_update       : ", 42),
		0);
	struct stats back;
	stats_parse(&back, buffer_view(&text));
	cr_expect(back.execs_done == UINT64_MAX && back.run_time == 7 && back.run_time_ms == 7500);
	cr_expect_str_eq(back.banner, "a______b");
	buffer_finish(&text);
}

Test(stats, a_plot_row_comes_back_and_the_header_is_not_one)
{
	struct stats stats = { .run_time = 3,
		               .corpus_count = 4,
		               .saved_hangs = 5,
		               .valid_inputs = 6,
		               .recent_execs_per_sec = 7.5 };
	struct buffer text = { 0 };
	struct plot_row row;
	plot_print_header(&text);
	cr_expect_not(plot_parse_row(buffer_view(&text), &row));
	text.size = 0;
	plot_print_row(&stats, &text);
	cr_assert(plot_parse_row(buffer_view(&text), &row));
	cr_expect(row.seconds == 3 && row.corpus_count == 4 && row.saved_hangs == 5 &&
	          row.valid_inputs == 6 && row.execs_per_sec == 7.5);
	text.size /= 2;
	cr_expect_not(plot_parse_row(buffer_view(&text), &row));
	buffer_finish(&text);
}

static void fill_randomly(struct rng *rng, char *field, size_t capacity)
{
	struct buffer bytes = { 0 }, text = { 0 };
	escape_for_display(&text, random_bytes(rng, capacity, &bytes), capacity);
	snprintf(field, capacity, "%s", buffer_string(&text));
	buffer_finish(&bytes);
	buffer_finish(&text);
}

static void make_responses(struct rng *rng, struct response_table *table)
{
	memset(table, 0, sizeof *table);
	table->inputs = rng_next(rng);
	table->count = rng_below(rng, RESPONSE_TABLE_ROWS + 1);
	fill_randomly(rng, table->advice, rng_one_in(rng, 2) ? 1 : 80);
	for (size_t i = 0; i < table->count; i++) {
		struct response_row *row = &table->rows[i];
		row->count = rng_next(rng);
		row->is_furthest = i == 0;
		fill_randomly(rng, row->verdict, sizeof row->verdict);
		fill_randomly(rng, row->ending, sizeof row->ending);
		fill_randomly(rng, row->example, sizeof row->example);
		fill_randomly(rng, row->words, sizeof row->words);
	}
}

Test(response_table, comes_back_whole_and_a_spoiled_one_gives_only_text)
{
	static struct response_table table, back;
	struct rng rng = { 5 };
	struct buffer text = { 0 };
	for (int i = 0; i < 100; i++) {
		make_responses(&rng, &table);
		text.size = 0;
		response_table_print(&table, &text);
		response_table_parse(&back, buffer_view(&text));
		cr_assert(back.count == table.count && back.inputs == table.inputs);
		cr_assert_str_eq(back.advice, table.advice);
		for (size_t row = 0; row < table.count; row++) {
			cr_assert_eq(back.rows[row].count, table.rows[row].count);
			cr_assert_str_eq(back.rows[row].example, table.rows[row].example);
			cr_assert_str_eq(back.rows[row].words, table.rows[row].words);
		}
		for (int spoiled = 0; spoiled < 20; spoiled++)
			text.data[rng_below(&rng, text.size)] = (uint8_t)rng_next(&rng);
		response_table_parse(&back, buffer_view(&text));
		text.size = 0;
		response_table_summarise(&back, RESPONSE_TABLE_ROWS, &text);
		for (size_t at = 0; at < text.size; at++)
			if (text.data[at] != '\n' && !text_is_printable(text.data[at]))
				cr_assert_fail("%s", buffer_string(&text));
	}
	buffer_finish(&text);
}

Test(complaint, a_place_is_told_from_a_time_and_a_version)
{
	cr_expect(text_names_a_place(bytes_of_string("parsing [@@:12]: bad")));
	cr_expect(text_names_a_place(bytes_of_string("At Line 3")));
	cr_expect_not(text_names_a_place(bytes_of_string("23:47:06 v2.6: failed (13: No)")));
	cr_expect_not(text_tells_of_denial(bytes_of_string("' ' is not permitted in a name")));
}

Test(text, words_are_quoted_for_a_shell)
{
	const char *words[] = { "plain/@@", "", "it's $x", "a\n'\xff", NULL };
	struct buffer text = { 0 };
	text_append_shell_words(&text, (char *const *)words);
	cr_expect_str_eq(buffer_string(&text),
	                 "plain/@@ '' 'it'\\''s $x' \"$(printf 'a\\012\\047\\377')\"");
	cr_expect_str_eq(text_of_count(1234567).text, "1,234,567");
	cr_expect_str_eq(text_of_duration(3 * 3600 + 420).text, "3 h 07 min");
	buffer_finish(&text);
}

Test(screen, fits_any_terminal_and_shows_any_bytes_as_text)
{
	struct rng rng = { 3 };
	static struct status status = { .folder = "\033]0;x\a",
		                        .elapsed_us = STATUS_PATIENCE_US,
		                        .stats.execs_done = UINT64_MAX };
	struct buffer bytes = { 0 }, text = { 0 };
	for (int i = 0; i < 200; i++) {
		recent_lines_add(&status.inputs, random_bytes(&rng, 600, &bytes));
		recent_lines_add(&status.tokens, random_bytes(&rng, 20, &bytes));
		make_responses(&rng, &status.responses);
		struct screen_shape shape = { 40 + rng_below(&rng, 100), 10 + rng_below(&rng, 40),
			                      false };
		text.size = 0;
		size_t claimed = screen_print(&status, shape, &text);
		size_t rows = 0, column = 0;
		for (size_t at = 0; at < text.size; at++) {
			rows += text.data[at] == '\n';
			column = text.data[at] == '\n' ? 0 : column + 1;
			if (column >= shape.columns ||
			    (column && !text_is_printable(text.data[at])))
				cr_assert_fail("%s", buffer_string(&text));
		}
		cr_assert(rows == claimed && rows < shape.rows && column == 0);
		cr_assert(shape.rows < (shape.columns <= 78 ? 10 : 20) ||
		          strstr(buffer_string(&text), "Nothing is being found"));
	}
	buffer_finish(&bytes);
	buffer_finish(&text);
}
