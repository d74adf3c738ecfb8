/* How a run's report is turned into the name of a bug. */
#include <criterion/criterion.h>

#include "base/alloc.h"
#include "base/rng.h"
#include "campaign/cause.h"
#include "campaign/panic.h"

static const struct {
	const char *report;
	const char *cause;
	bool is_defect;
} reports[] = {
	{ "\nthread 'main' (41) panicked at src/lex.rs:7:20:\nindex out of bounds: the len is 3\n",
	  "panic \"index out of bounds: the len is N\" at src/lex.rs:7:20", true },
	{ "thread 'main' panicked at 'no such state', lex.rs:9:5\nnote: run with a backtrace\n",
	  "panic \"no such state\" at lex.rs:9:5", false },
	{ "panic: runtime error: index out of range [4] with length 4\n\ngoroutine 1 [running]:\n"
	  "main.scan(...)\n\t/src/lex.go:12\nmain.main()\n\t/src/lex.go:30 +0x1d\n",
	  "panic \"runtime error: index out of range [N] with length N\" at /src/lex.go:12", true },
	{ "Traceback (most recent call last):\n  File \"lex.py\", line 9, in <module>\n    scan()\n"
	  "  File \"lex.py\", line 4, in scan\n    table[key]\nKeyError: 'left'\n",
	  "uncaught KeyError at \"lex.py\", line 4", true },
	{ "Exception in thread \"main\" java.lang.NumberFormatException: bad digit\n"
	  "\tat java.base/java.lang.Integer.parseInt(Integer.java:668)\n\tat "
	  "Lex.scan(Lex.java:5)\n",
	  "uncaught java.lang.NumberFormatException \"bad digit\" at Lex.scan(Lex.java:5)", false },
	{ "/src/lex.js:3\n  node.kind\n       ^\n\nTypeError: node is not ready\n"
	  "    at scan (/src/lex.js:3:8)\n\nNode.js v20.1.0\n",
	  "uncaught TypeError \"node is not ready\" at scan (/src/lex.js:3:8)", true },
	{ "lex.rb:2:in `/': divided by 0 (ZeroDivisionError)\n",
	  "uncaught ZeroDivisionError \"divided by N\" at lex.rb:2", true },
};

static struct observation reporting(struct bytes report)
{
	return (struct observation){
		.end = RUN_SIGNALED, .code = 2, .is_reported = true, .err = report
	};
}

Test(causes, each_runtimes_report_is_read_unless_it_is_an_echo)
{
	for (size_t i = 0; i < COUNT_OF(reports); i++) {
		struct observation seen = reporting(bytes_of_string(reports[i].report));
		struct panic panic;
		cr_assert(panic_find(&seen, bytes_of_string("x"), &panic), "%s", reports[i].report);
		cr_expect_eq(panic.is_defect, reports[i].is_defect, "%s", reports[i].report);
		struct cause cause = cause_of_crash(&seen, bytes_of_string("x"));
		cr_expect_str_eq(cause.text, reports[i].cause, "%s", cause.text);
		cr_expect_not(panic_find(&seen, seen.err, &panic), "%s", reports[i].report);
	}
}

Test(causes, a_spoilt_report_gives_printable_text_that_is_the_same_as_itself)
{
	struct rng rng = { 1 };
	struct buffer report = { 0 };
	for (int round = 0; round < 3000; round++) {
		report.size = 0;
		buffer_append(&report,
		              bytes_of_string(reports[rng_below(&rng, COUNT_OF(reports))].report));
		cr_assert_not_null(report.data);
		for (size_t edits = rng_below(&rng, 4); edits > 0; edits--)
			report.data[rng_below(&rng, report.size)] = (uint8_t)rng_below(&rng, 256);
		report.size -= rng_below(&rng, 2) * rng_below(&rng, report.size);
		struct observation seen = reporting(buffer_view(&report));
		struct cause cause = cause_of_crash(&seen, bytes_of_string("x"));
		cr_assert(cause.text[0] && cause_is_same(&cause, &cause));
		for (const char *at = cause.text; *at; at++)
			cr_assert(*at >= ' ' && *at <= '~', "%s", cause.text);
	}
	buffer_finish(&report);
}

Test(causes, one_printed_value_makes_no_new_bug)
{
	static const struct {
		struct cause a;
		struct cause b;
		bool are_same;
	} pairs[] = {
		{ { "SIGABRT \"fatal: no glyph for U+DE00\" at t+0x1" },
		  { "SIGABRT \"fatal: no glyph for U+FFFE\" at t+0x1" },
		  true },
		{ { "SIGABRT \"fatal: no glyph for U+DE00\" at t+0x1" },
		  { "SIGABRT \"fatal: no glyph for U+DE00\" at t+0x2" },
		  false },
		{ { "SIGABRT \"free(): invalid size\" at t+0x1" },
		  { "SIGABRT \"free(): invalid pointer\" at t+0x1" },
		  false },
		{ { "SIGABRT \"Assertion `a < b && c'\" at t+0x1" },
		  { "SIGABRT \"Assertion `a > b && c'\" at t+0x1" },
		  false },
		{ { "SIGSEGV at t+0x1 from t+0x2" }, { "SIGSEGV at t+0x1" }, true },
		{ { "SIGSEGV at t+0x1 from t+0x2" }, { "SIGSEGV at t+0x1 from t+0x3" }, false },
	};
	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		cr_expect_eq(cause_is_same(&pairs[i].a, &pairs[i].b), pairs[i].are_same,
		             "%s and %s", pairs[i].a.text, pairs[i].b.text);
}
