/* The default strategy on real programs, with nothing configured. */
#include "tests/campaign/shell.h"

static void expect_every_keyword(const char *mode, const char *option)
{
	static const char *const keywords[] = { "blenth", "drazzle", "nuft", "quon", "skree",
		                                "twibe",  "ulmo",    "vorp", "yarlo" };
	const char *subject = build_path("tests/subjects/invented");
	must("bfuzz run -o out -s 1 -E 60000 %s -- '%s' %s", mode, subject, option);
	struct bytes_list queue = numbered_files_in("out/default/queue");
	const char *dictionary = read_text("out/default/tokens.dict");
	for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
		expect_phrase(dictionary, keywords[i]);
		/* The language has no strings or comments, so a whole word is syntax. */
		must("grep -rqw %s out/default/queue", keywords[i]);
	}
	cr_expect_lt(queue.count, 2000);
	bytes_list_finish(&queue);
}

Test(invented, a_target_that_gives_positions_yields_every_keyword)
{
	expect_every_keyword("--black-box", "");
}

Test(invented, a_silent_target_yields_every_keyword)
{
	expect_every_keyword("--black-box", "--silent");
}

Test(invented, comparisons_yield_every_keyword)
{
	expect_every_keyword("", "");
}

Test(invented, keywords_that_share_a_rule_of_a_scanner_reach_the_dictionary)
{
	must("bfuzz run -o out -s 1 -E 10000 -- '%s'", build_path("tests/search/one_rule"));
	const char *dictionary = read_text("out/default/tokens.dict");
	expect_phrase(dictionary, "\"brindlow\"");
	expect_phrase(dictionary, "\"askerpat\"");
	expect_phrase(dictionary, "\"wolmenot\"");
}

static void expect_whole_jpeg(const char *mode)
{
	must("bfuzz run -o out -s 1 -E 80000 %s -- jpeg", mode);
	struct bytes_list queue = numbered_files_in("out/default/queue");
	cr_assert_gt(queue.count, 0);
	expect_accepted(&queue, 10, "jpeg");
	bytes_list_finish(&queue);
}

Test(subjects, auto_finds_a_whole_jpeg)
{
	expect_whole_jpeg("");
}

Test(subjects, so_does_a_black_box)
{
	expect_whole_jpeg("--black-box");
}
