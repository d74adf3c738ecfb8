/* Crashes and hangs: found, grouped, minimised and reproducible. */
#include <stdio.h>

#include "base/alloc.h"
#include "campaign/findings/triage.h"
#include "tests/campaign/shell.h"

/* Minimising a hang is cut short by the clock, so this one is as small as can be already. */
static const char more_bugs[] =
	"mkdir seeds; printf '{ emit [1, 2]; emit call(3, [4]); }' >seeds/crash\n"
	"printf 'when 5 { emit call(call([])); }' >seeds/same; printf '{ emit 1; emit 7; }' "
	">seeds/abort\n"
	"printf 'when0{}' >seeds/hang\n"
	"bfuzz run -o out -s 1 -E 6000 -t 100+ -i seeds";

Test(findings, a_crash_three_constructs_deep_is_one_minimised_entry_that_reproduces)
{
	const char *summary = must("bfuzz run -o out -s 1 -E 150000 -- planted");
	struct bytes_list crashes = numbered_files_in("out/default/crashes");
	cr_assert_eq(crashes.count, 1);
	cr_expect_gt(stat_of("out/default", "total_crashes"), 1);
	cr_expect_eq(crashes.items[0].size, strlen("{emitcall([]"), "%s", crashes.items[0].data);
	expect_phrase(summary, "SIGSEGV at planted+0x");
	expect_phrase(read_text("out/default/findings/crash-000000.txt"), " store_list\n");
	cr_expect_eq(shell("command=$(sed -n 's/^reproduce : //p' out/default/findings/crash-*)\n"
	                   "ulimit -c 0; cd /; eval \"$command\"; exit $?")
	                     .status,
	             128 + 11);
}

Test(findings, each_cause_is_one_entry_with_its_output_as_text)
{
	must("%s -- planted --more-bugs @@", more_bugs);
	struct bytes_list crashes = numbered_files_in("out/default/crashes");
	struct bytes_list hangs = numbered_files_in("out/default/hangs");
	cr_expect_eq(crashes.count, 2);
	cr_expect(list_has(&crashes, "emit7;"));
	cr_expect(list_has(&hangs, "when0{}"));
	expect_phrase(must("cat out/default/findings/crash-*"), "\\x1b[31m<b>seven</b>\n");

	must("bfuzz run -o out -s 1 -E 1000 -t 100+ -i seeds -- planted --more-bugs @@");
	cr_expect_eq(numbered_files_in("out/default/crashes").count, 2,
	             "a resumed run saved one again");

	const char *page = must("bfuzz report out; cat out/report.html");
	expect_phrase(page, "\\x1b[31m&#60;b&#62;seven");
	expect_phrase(page, "<pre>when0{}</pre>");
	expect_phrase(page, "<polyline points=\"");
	must("! LC_ALL=C grep -P '[^ -~]|<script|src=|href=|url\\(' out/report.html");
}

Test(findings, they_set_the_exit_status_only_when_asked)
{
	cr_expect_eq(shell("%s --fail-on-findings -- planted", more_bugs).status, 4);
	must("bfuzz run -o out -E 1 -- planted\n"
	     "bfuzz run -o sound -s 1 -E 10000 --fail-on-findings -- planted --sound");
}

Test(findings, a_sanitizers_reports_are_told_apart)
{
	if (shell("test -x $BFUZZ_BUILD_DIR/tests/targets/overflow_gcc").status != 0)
		cr_skip_test("needs gcc's sanitizers");
	must("bfuzz run -o out -s 1 -E 20 --adapter exit --strategy random --alphabet chars:oi "
	     "--max-len 4 -- $BFUZZ_BUILD_DIR/tests/targets/overflow_gcc");
	struct bytes_list crashes = numbered_files_in("out/default/crashes");
	cr_expect(crashes.count == 2 && list_has(&crashes, "o") && list_has(&crashes, "i"));
	expect_phrase(must("grep -h ^cause out/default/findings/*"), "overflow.c:11:");
}

Test(findings, minimize_keeps_the_crash_the_hang_or_the_message)
{
	must("printf '{ emit 1; when [2] { emit call(3, [4, 5]); } emit 7; }' >crash\n"
	     "printf '{ emit 1; when 0 { } }' >hang; printf '{ emit [1, call 2]; }' "
	     ">error\n"
	     "for file in crash hang error; do\n"
	     "  bfuzz minimize -t 200+ $file -- planted --more-bugs\n"
	     "done");
	cr_expect_str_eq(read_text("crash.min"), "{emitcall([]", "not the abort, which is shorter");
	cr_expect_str_eq(read_text("hang.min"), "when0{}");
	cr_expect_str_eq(must("tr -d ' 12];}' <error.min"), "emitcall");
	cr_expect_str_eq(must("bfuzz minimize -o - crash -- planted @@"), "{emitcall([]");
}

Test(findings, a_hang_that_contains_a_saved_one_is_the_same_entry)
{
	char *argv[] = { (char *)build_path("tests/campaign/planted"), (char *)"--more-bugs",
		         NULL };
	const struct oracle_options options = { .executor = { .argv = argv, .timeout_ms = 100 } };
	static struct hub hub;
	struct oracle oracle;
	struct error err;
	hub_init(&hub, (struct limits){ 0 }, "", false);
	cr_assert(oracle_init(&oracle, &options, &hub.budget, (struct run_listener){ 0 }, &err) &&
	                  store_init(&hub.store, sandbox_path("out"), "default",
	                             &(struct identity){ .command = "x" },
	                             (struct valid_log_caps){ 0 }, &err),
	          "%s", err.message);
	cr_assert_not_null(freopen(sandbox_path("notices"), "w", stderr));

	/* By itself, the second shrinks to another shape. */
	const char *const inputs[] = { "when0{}", "when0emit1;{}" };
	struct triage triage;
	triage_init(&triage, &hub, &oracle, &(struct guarding){ .oracle = &oracle });
	for (size_t i = 0; i < COUNT_OF(inputs); i++) {
		triage_note(&triage, bytes_of_string(inputs[i]),
		            &(struct observation){ .end = RUN_TIMED_OUT });
		triage_drain(&triage);
	}
	oracle_finish(&oracle);
	struct bytes_list hangs = numbered_files_in("out/default/hangs");
	cr_expect(hangs.count == 1 && list_has(&hangs, "when0{}"));
}

Test(findings, ctrl_c_saves_one_of_the_hangs_that_it_leaves_no_time_to_minimise)
{
	must("mkdir seeds; printf 'when 0 { }' >seeds/one; printf 'when 0 emit 1;' >seeds/two\n"
	     "bfuzz probe -- planted >rules\n"
	     "bfuzz run -o out -s 1 -t 200 -i seeds --adapter rules -- planted --more-bugs &\n"
	     "await 'grep -qs \"^total_timeouts *: [1-9]\" out/default/fuzzer_stats'; kill $!; "
	     "wait $!");
	cr_expect_eq(numbered_files_in("out/default/hangs").count, 1);
}

Test(findings, a_target_that_always_crashes_is_one_entry_and_advice)
{
	const char *summary = must("bfuzz run -o out -s 1 -E 60 -- sh -c 'read x; kill -SEGV $$'");
	cr_expect_eq(numbered_files_in("out/default/crashes").count, 1);
	expect_phrase(summary, "crashes on most inputs");
}
