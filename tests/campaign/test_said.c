/* Telling the user what the target said, and what to do about it. */
#include "tests/campaign/shell.h"

#define RUN "bfuzz run -o out -s 1 --guard none "
#define SHORT_RUN RUN "--black-box -E 4000 "

/* All that a script prints, on both streams. */
static const char *said_by(const char *script)
{
	return shell("{\n%s\n} 2>&1", script).out;
}

Test(said, the_summary_and_the_report_count_each_response_and_give_an_example)
{
	const char *summary = must(SHORT_RUN "-- picky @@; bfuzz report out");
	expect_phrase(summary, "What the target said to ");
	expect_phrase(summary, "rejected, exit status 1, as for `");
	expect_phrase(summary, ": expected a value\n");
	/* Every rejection starts with the version. */
	cr_expect_null(strstr(summary, "picky 1.0"), "%s", summary);
	must("awk -F'\\t' '$1 == \"inputs\" { n = $2 } NF == 6 { n -= $2; rows++ }\n"
	     "  END { exit n || rows < 3 }' out/default/responses\n"
	     "grep -qP '^furthest\\t\\d+\\taccepted\\texit status 0\\t' out/default/responses");
	expect_phrase(read_text("out/report.html"), "unexpected end of input</");
}

Test(said, the_words_stay_text_on_the_screen_and_in_the_report)
{
	need_program("script");
	const char *screen = must(
		"SHELL=$BASH NO_COLOR=1 TERM=xterm script -qc \"stty cols 100 rows 40; " SHORT_RUN
		"-- picky @@ fail $'<i>\\033[7m' >summary\" typescript\n"
		"bfuzz report out");
	expect_phrase(screen, "What the target said  inputs, status, example");
	expect_phrase(screen, "`            <i>\\x1b[7m");
	cr_expect_null(strstr(screen, "\033[7m"));
	expect_phrase(read_text("out/report.html"), "&#60;i&#62;\\x1b[7m");
}

Test(said, the_furthest_inputs_are_quoted_though_they_are_few)
{
	const char *said = said_by(SHORT_RUN "-- picky @@ read absent");
	expect_phrase(said, "the furthest inputs, such as `");
	expect_phrase(said, "get exit status 2 and \"absent: No such file or directory\"");
}

Test(said, a_refused_write_is_named_with_the_option_that_allows_it)
{
	must("mkdir here there");
	const char *said = said_by("cd here; " SHORT_RUN "-- picky @@ write ${PWD%/*}/there/x");
	expect_phrase(said, "/there/x, which --writable /");
	must("option=$(grep -om1 -- '--writable [^ ]* allows' <<'END' | cut -d' ' "
	     "-f1,2\n%s\nEND\n)\n"
	     "test ! -e there/x; cd here; rm -r out\n" SHORT_RUN
	     "$option -- picky @@ write ${PWD%%/*}/there/x",
	     said);
	cr_expect_gt(stat_of("here/out/default", "valid_inputs"), 0);
}

Test(said, so_is_a_refused_socket_for_a_sample_too)
{
	const char *said =
		said_by("printf 1 >one; " SHORT_RUN "--adapter exit -i one -- picky @@ socket");
	expect_phrase(said, "sample one is rejected: it got exit status 2 and \"socket: Permission "
	                    "denied\". Confinement refused it a network socket");
	expect_phrase(read_text("out/default/responses"), "which --allow-network allows");
}

Test(said, and_the_limit_on_file_size_though_it_looks_like_a_hang)
{
	const char *said = said_by(SHORT_RUN "-- picky @@ grow big");
	expect_phrase(said, "which --file-limit none allows");
}

Test(said, a_refusal_that_every_run_meets_is_not_blamed)
{
	const char *said = said_by("NOSY=1 " SHORT_RUN "-- picky @@ quit");
	expect_phrase(said, "exit status 2 and \"nothing to do\"");
	expect_phrase(said, "add --ok-status 2");
	cr_expect_null(strstr(said, "--allow-network"), "%s", said);
	expect_phrase(said_by("rm -r out; NOSY=1 " SHORT_RUN "-- picky @@ fail 'no socket'"),
	              "--allow-network");
	must("rm -r out; NOSY=1 " SHORT_RUN "--ok-status 2 -- picky @@ quit");
	cr_expect_gt(stat_of("out/default", "valid_inputs"), 0);
}

/* As a checker of settings, whose first line is the same whatever goes wrong after parsing. */
Test(said, a_section_that_the_target_asks_for_is_tried)
{
	sandbox_write_script("settings", "#!/bin/sh\n"
	                                 "exec >&2; read -r name rest <$1\n"
	                                 "case $name:$rest in\n"
	                                 ":) echo parsed; echo \"no 'zq7' section\" ;;\n"
	                                 "zq7:{}) echo parsed; echo no room ;;\n"
	                                 "*) echo syntax error ;;\n"
	                                 "esac; exit 1\n");
	sandbox_write_script("rules", "format = 1\nmessage-stream = stderr\nmessage-line = first\n"
	                              "[complete]\nstatus = 0\n");
	expect_phrase(said_by(RUN "--black-box --adapter ./rules -E 600 -- ./settings @@"),
	              "such as `zq7 {}\\n`, get exit status 1 and \"parsed | no room\"");
}

Test(said, msgfmt_gets_the_header_that_it_insists_on)
{
	need_program("msgfmt");
	must(RUN "-E 40000 -- msgfmt -c -o /dev/null @@");
	struct bytes_list valid = valid_inputs_of("out/default");
	cr_expect_gt(valid.count, 0);
	expect_accepted(&valid, 3, "msgfmt -c -o x.mo \"$input\"");
}

Test(said, check_shows_the_whole_response_on_request)
{
	cr_expect_str_eq(
		must("printf '[x' >bad; printf 1 >good\n"
	             "LC_ALL=C bfuzz check --adapter exit --response bad good -- picky @@ socket"),
		"incorrect\t-\tbad\n"
		"\texit status 1\n"
		"\tstderr: picky 1.0 <\\x1b[1m>\n"
		"\tstderr: offset 1: expected a value\n"
		"incorrect\t-\tgood\n"
		"\texit status 2\n"
		"\tConfinement refused it a network socket, which --allow-network allows.\n"
		"\tstderr: socket: Permission denied\n");
}

Test(said, a_target_that_dies_before_reading_is_quoted)
{
	expect_refusal("SOURCE=settings.cfg " RUN "-- picky -", 1,
	               "exit status 2 and \"settings.cfg: No such file or directory\"");
	expect_phrase(read_text(".err"), "add -f NAME");
	expect_refusal("echo 'int f(void) { return 0; }' | cc -xc -shared -o libgone.so -\n"
	               "echo 'int f(void); int main(void) { return f(); }' | cc -xc - -L. -lgone\n"
	               "rm libgone.so; " RUN "-- ./a.out",
	               1, "libgone.so: cannot open shared object file");
	expect_phrase(read_text(".err"), "LD_LIBRARY_PATH");
}

Test(said, a_shared_library_is_told_from_a_program)
{
	expect_refusal("cp $BFUZZ_BUILD_DIR/tests/targets/libearly.so .; " RUN "-- ./libearly.so",
	               1, "is a shared library, not a program");
	expect_refusal("chmod -x libearly.so; " RUN "-- ./libearly.so", 1, "is a shared library");
	expect_refusal("echo 'int a;' | cc -xc -c -o a.o -; " RUN "-- ./a.o", 1,
	               "is an object file");
	expect_refusal("ar rc liba.a a.o; " RUN "-- ./liba.a", 1, "is a static library");
}

Test(said, the_manuals_harness_makes_a_target_of_a_library)
{
	must("sed -n '/^    #include <cjson/,/^$/p' $BFUZZ_SOURCE_DIR/docs/nothing-found.md "
	     ">harness.c\n"
	     "test $(grep -c . harness.c) = 5\n"
	     "eval \"$(grep '^    cc .*harness.c' $BFUZZ_SOURCE_DIR/docs/nothing-found.md)\"\n" RUN
	     "-E 3000 -- ./harness");
	cr_expect_gt(stat_of("out/default", "valid_inputs"), 0);
}

Test(said, an_empty_input_that_the_target_takes_comes_first)
{
	need_program("luac5.4");
	must(RUN "--black-box -E 1500 -- luac5.4 -p @@");
	struct bytes_list valid = valid_inputs_of("out/default");
	cr_expect(valid.count > 1 && valid.items[0].size == 0);
}
