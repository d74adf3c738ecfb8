/* How a run's report is turned into the name of a bug. */
#include <criterion/criterion.h>
#include <signal.h>

#include "base/alloc.h"
#include "base/rng.h"
#include "target/cause.h"
#include "target/panic.h"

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
	/* After other output, and with a space in the path. */
	{ "reading...thread 'main' panicked at my src/lex.rs:7:20:\nno such state\n",
	  "panic \"no such state\" at my src/lex.rs:7:20", false },
	/* Raised in the language's library. */
	{ "panic: strings: negative Repeat count\n\ngoroutine 1 [running]:\n"
	  "strings.Repeat({0x49}, 0x5)\n\t/usr/lib/go-1.19/src/strings/strings.go:538 +0x4d8\n"
	  "main.main()\n\t/src/lex.go:15 +0x105\n",
	  "panic \"strings: negative Repeat count\" at /usr/lib/go-1.19/src/strings/strings.go:538 "
	  "from /src/lex.go:15",
	  false },
	{ "Traceback (most recent call last):\n  File \"lex.py\", line 8, in <module>\n    scan()\n"
	  "  File \"/usr/lib/python3.11/re/a.py\", line 2, in match\n    return go()\n"
	  "  File \"/usr/lib/python3.11/re/b.py\", line 3, in go\n    raise it\nTypeError: no "
	  "text\n",
	  "uncaught TypeError \"no text\" at \"/usr/lib/python3.11/re/b.py\", line 3 from "
	  "\"lex.py\", line 8",
	  true },
	{ "Traceback (most recent call last):\n  File \"<frozen runpy>\", line 8, in run\n"
	  "  File \"/usr/lib/python3.11/re/b.py\", line 3, in go\n    raise it\nTypeError: no "
	  "text\n",
	  "uncaught TypeError \"no text\" at \"/usr/lib/python3.11/re/b.py\", line 3", true },
	/* Caught, and raised again. */
	{ "panic: runtime error: bad index [recovered]\n\tpanic: runtime error: bad index\n\n"
	  "goroutine 1 [running]:\nmain.scan.func1()\n\t/src/lex.go:5 +0x34\n"
	  "panic({0x48, 0x52})\n\t/usr/lib/go/src/runtime/panic.go:884 +0x212\n"
	  "main.scan({0x52?})\n\t/src/lex.go:7 +0x4c\n",
	  "panic \"runtime error: bad index\" at /src/lex.go:7", true },
	{ "Exception in thread \"main\" java.lang.RuntimeException: failed\n\tat "
	  "Lex.main(Lex.java:9)\n"
	  "Caused by: java.lang.NullPointerException\n\tat Lex.scan(Lex.java:5)\n",
	  "uncaught java.lang.NullPointerException at Lex.scan(Lex.java:5)", true },
	{ "  + Exception Group Traceback (most recent call last):\n"
	  "  |   File \"lex.py\", line 18, in <module>\n  |     raise group\n"
	  "  | ExceptionGroup: g (1 sub-exception)\n  +-+------ 1 ------\n"
	  "    | Traceback (most recent call last):\n    |   File \"lex.py\", line 17, in "
	  "<module>\n"
	  "    |     [][1]\n    | IndexError: bad index\n    +--------\n",
	  "uncaught IndexError \"bad index\" at \"lex.py\", line 17", true },
	/* With no message, and with no Error. */
	{ "/src/lex.js:3\nthrow new Error();\n^\n\nError\n    at scan (/src/lex.js:3:7)\n\nNode.js "
	  "v20.1.0\n",
	  "uncaught Error at scan (/src/lex.js:3:7)", false },
	{ "\n/src/lex.js:5\nthrow 7;\n^\n7\n\nNode.js v20.1.0\n", "uncaught value at /src/lex.js:5",
	  false },
	/* Through the scratch folder, and through one that only looks like it. */
	{ "Traceback:\n  File \"/tmp/bfuzz-qwerty/work/src/lex.py\", line 4, in scan\nKeyError\n",
	  "uncaught KeyError at \"src/lex.py\", line 4", true },
	{ "Traceback:\n  File \"/bfuzz-1/my/work/lex.py\", line 4, in scan\nKeyError\n",
	  "uncaught KeyError at \"/bfuzz-1/my/work/lex.py\", line 4", true },
	/* An overflow of the stack is named by what recurs. */
	{ "Exception in thread \"main\" java.lang.StackOverflowError\n\tat Lex.peek(Lex.java:2)\n"
	  "\tat Lex.list(Lex.java:5)\n\tat Lex.list(Lex.java:6)\n\tat Lex.list(Lex.java:6)\n",
	  "stack overflow at Lex.list", true },
	{ "Traceback:\n  File \"lex.py\", line 4, in item\n  File \"lex.py\", line 4, in item\n"
	  "  File \"lex.py\", line 4, in item\n  [Previous line repeated 996 more times]\n"
	  "RecursionError: maximum recursion depth exceeded\n",
	  "stack overflow at item", true },
	{ "RangeError: Maximum call stack size exceeded\n    at list (/lex.js:2:14)\n"
	  "    at list (/lex.js:2:25)\n    at list (/lex.js:2:25)\n\nNode.js v20.1.0\n",
	  "stack overflow at list", true },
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

Test(causes, a_python_thread_may_die_in_a_run_that_succeeds)
{
	struct observation seen = { .end = RUN_EXITED };
	struct panic panic;
	const char *report = "Exception in thread Thread-1 (scan):\nTraceback:\n"
			     "  File \"lex.py\", line 4, in scan\nKeyError: 1\n";
	seen.err = bytes_of_string(report);
	cr_expect(panic_find(&seen, bytes_of_string("x"), &panic));
	seen.err = bytes_of_string(strchr(report, '\n'));
	cr_expect_not(panic_find(&seen, bytes_of_string("x"), &panic),
	              "a report that was only logged");
}

Test(causes, a_signal_after_a_traceback_is_a_crash_of_its_own)
{
	struct observation seen = { .end = RUN_SIGNALED, .code = SIGSEGV };
	seen.err = bytes_of_string("Traceback:\n  File \"lex.py\", line 4, in scan\nKeyError: 1\n");
	cr_expect_str_eq(cause_of_crash(&seen, bytes_of_string("x")).text, "SIGSEGV");
}

Test(causes, a_message_that_is_all_an_echo_is_left_out)
{
	struct observation seen = reporting(bytes_of_string(
		"Traceback:\n  File \"lex.py\", line 4, in scan\nAssertionError: word\n"));
	cr_expect_str_eq(cause_of_crash(&seen, bytes_of_string("(word)")).text,
	                 "uncaught AssertionError at \"lex.py\", line 4");
}

Test(causes, perls_words_for_a_defect_are_alarming)
{
	struct bytes output = bytes_of_string("Illegal division by zero at lex.pl line 3.\n");
	cr_expect_gt(cause_find_alarm(output, bytes_of_string("x")).size, 0);
	cr_expect_eq(cause_find_alarm(output, output).size, 0);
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
