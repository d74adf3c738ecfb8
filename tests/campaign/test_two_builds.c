/* What changes from one build of a target to the next. */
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
