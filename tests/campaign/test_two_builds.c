/* Two builds of a target: one after the other with --rebuilt, and side by side with --diff. */
#include <stdlib.h>

#include "tests/campaign/shell.h"

/* Each build is a file with contents of its own. */
#define BUILD                                                                             \
	"build() { rm -f parser; { cat $(type -P edition); echo $1; } >parser; chmod +x " \
	"parser; export EDITION=$1; }\n"
#define RUN "bfuzz run -o out -s 1 -E 1 -t 100 "

static void find_every_kind_of_crash(void)
{
	sandbox_write("rules", bytes_of_string("format = 1\n[crash]\nstderr = corrupt\n"
	                                       "[complete]\nstatus = 0\n[rejected]\n"));
	must(BUILD "build shkrl; mkdir seeds; for f in '!s' '!h' '!k' '!r' '!l' '(19)'; do "
	           "printf $f >seeds/$f; done\n" RUN
	           "-E 300 --guard all --adapter ./rules -i seeds -- ./parser");
	cr_assert_eq(stat_of("out/default", "saved_crashes"), 4);
	cr_assert_eq(stat_of("out/default", "saved_hangs"), 1);
}

Test(rebuilt, tells_mended_findings_of_every_kind_from_those_that_remain)
{
	find_every_kind_of_crash();
	expect_refusal(BUILD "build hkr; " RUN "-- ./parser", 1, "--rebuilt");
	expect_refusal(BUILD "build hkr; " RUN "--rebuilt -- ./parser x", 1, "a different target");
	must("cp -r out before");

	struct shell_result run =
		shell(BUILD "build hkr; " RUN "--rebuilt --fail-on-findings -- ./parser");
	cr_expect_eq(run.status, 4);
	expect_phrase(run.out, "2 mended, 3 remain");
	cr_expect_str_eq(
		must("cd out/default; grep ^mended rebuilds/000001/report | cut -f4 | xargs cat"),
		"!s!l");
	cr_expect_eq(stat_of("out/default", "saved_crashes"), 3);

	expect_phrase(must(BUILD "build ''; " RUN "--rebuilt --guard none -- ./parser"),
	              "unchecked");
	expect_phrase(must(BUILD "build ''; " RUN "--rebuilt --fail-on-findings -- ./parser"),
	              "1 mended, 0 remain");
	must(RUN "--fail-on-findings -- ./parser");

	run = shell(BUILD "build s; " RUN
	                  "--rebuilt --fail-on-findings -i seeds -E 100 -- ./parser");
	cr_expect_eq(run.status, 4);
	expect_phrase(run.out, "returned ");
	cr_expect_eq(numbered_files_in("out/default/crashes").count, 4);
	must("sums() { find \"$@\" -type f -exec md5sum {} + | cut -c-32 | sort -u; }\n"
	     "test -z \"$(comm -23 <(sums before/default/{queue,crashes,hangs,findings}) <(sums "
	     "out))\"");
}

Test(rebuilt, check_fails_on_every_kind_of_finding_only_when_asked)
{
	find_every_kind_of_crash();
	cr_expect_str_eq(
		shell("EDITION=shkrl bfuzz check -t 100 --fail-on-findings "
	              "out/default/{crashes,hangs} -- ./parser >lines; echo $?; cut -f1 lines")
			.out,
		"4\ncrash\ncrash\ncrash\ncrash\nhang\n");
	const char *lines = must("EDITION=s bfuzz check out -- ./parser");
	expect_phrase(lines, "crash\t-\tout/default/crashes/id:");
	expect_phrase(lines, "complete\t-\tout/default/queue/id:");
	expect_phrase(must("mkdir empty; echo -n 1 | bfuzz check --adapter exit --fail-on-findings "
	                   "seeds empty /dev/stdin -- ./parser 2>&1"),
	              "empty holds no input file");
}

Test(rebuilt, the_ci_recipe_follows_a_changing_build)
{
	static const char job[] = BUILD "build %s; sh recipe";
	must("sed -n '/^```sh/,/^```$/p' $BFUZZ_SOURCE_DIR/docs/ci.md | sed '/^```/d; "
	     "s/-V 120/-s 1 -E 3000 -i seeds/; s/ @@//' >recipe; mkdir seeds; printf '!s' "
	     ">seeds/s");
	cr_expect_eq(shell(job, "s").status, 4);
	must("test -s fuzz/report.html; printf '(99)' >fuzz/default/queue/id:000900,own");

	struct shell_result mended = shell(job, "n");
	cr_expect_eq(mended.status, 0, "%s", mended.err);
	expect_phrase(mended.out, "1 mended, 0 remain");
	expect_phrase(mended.out, "queue/id:000900,own  valid -> rejected: (99)");
	expect_phrase(shell(job, "p").out, "queue/id:000900,own  rejected -> valid");
	cr_expect_eq(shell(job, "z").status, 3);
	expect_refusal("bfuzz run -o new -E 1 --adapter exit --require-valid -- edition z", 3,
	               "accepted no input");
}

#define DIFF "bfuzz run --diff -o out -s 1 "

static size_t count_matching(const char *pattern)
{
	return strtoul(must("grep -lE '%s' out/default/differences/* | wc -l", pattern), NULL, 10);
}

Test(diff, each_disagreement_of_silent_targets_is_one_least_entry_and_it_resumes)
{
	expect_phrase(must(DIFF "-E 60000 -- edition qcu -- edition qpen"), "Differences: 5,");
	cr_expect_eq(count_matching("^\\+[0-8]$"), 1);
	cr_expect_eq(count_matching("^9$"), 1);
	cr_expect_eq(count_matching("^.[A-Z].$"), 1);
	cr_expect_eq(count_matching("^\\(.{1,2},\\)$"), 1);
	must("for f in out/default/differences/*; do a=0; b=0\n"
	     "edition cu <$f || a=1; edition pen <$f || b=1\n"
	     "case $a$b$f in 01*accepted_by:1* | 10*accepted_by:2*) ;; *) false; esac; done\n"
	     "input=$(echo out/default/differences/id:000004,*); "
	     "note=out/default/findings/difference-000004.txt\n"
	     "eval \"$(sed -n 's/^first *: //p' $note)\" && a=0 || a=1\n"
	     "eval \"$(sed -n 's/^second *: //p' $note)\" && b=0 || b=1; test $a != $b");

	must(DIFF "-E 20000 -j 2 -- edition qcu -- edition qpen; bfuzz merge -o all out out");
	cr_expect_eq(stat_of("out/default", "saved_differences"), 5);
	cr_expect_eq(numbered_files_in("all/default/differences").count, 5);
	expect_refusal(DIFF "-- edition qcu -- edition q", 1, "a different target");
	expect_refusal("bfuzz run -o out -- edition qcu", 1, "a different target");
	expect_refusal(DIFF "-- edition --", 2, "needs two targets");
}

Test(diff, a_black_box_is_minimised_past_nesting_and_other_wordings_but_not_to_the_empty_input)
{
	must("printf '%%.0s(' {1..99} >deep; printf +1 >>deep; printf '%%.0s)' {1..99} "
	     ">>deep\n" DIFF "-E 3000 --black-box -i deep -- edition w -- edition pe");
	cr_expect_eq(count_matching("^\\+[0-9]$"), 1);
	cr_expect_eq(numbered_files_in("out/default/differences").count, 2);
	expect_phrase(must("cat out/default/similar_differences/*"), "(+");
}

Test(diff, a_crash_of_the_second_is_a_finding_and_a_rebuild_tells_what_now_agrees)
{
	must(BUILD "build sp; printf '!s' >crash; printf +1 >plus; cp parser first\n" DIFF
	           "-E 3000 -i crash -i plus -- env EDITION= ./first -- ./parser");
	cr_expect_eq(stat_of("out/default", "saved_crashes"), 1);
	cr_expect_eq(stat_of("out/default", "saved_differences"), 1);
	const char *news =
		must(BUILD "build s; " DIFF "-E 1 --rebuilt -- env EDITION= ./first -- ./parser");
	expect_phrase(news, "0 mended, 1 remain");
	expect_phrase(news, "differs -> agrees: +");
}
