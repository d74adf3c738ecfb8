/* Resuming, kills, full disks, refusals and caps. */
#include <stdio.h>

#include "campaign/pending_inputs.h"
#include "tests/campaign/shell.h"

#define CAMPAIGN "bfuzz run -o out -s 1 "
#define TARGET " -- planted --sound"

/* Everything in the copy `before` is still there, as it was. */
#define NOTHING_LOST                                                                 \
	"cmp -n $(head -n $(wc -l <before/valid.jsonl) before/valid.jsonl | wc -c) " \
	"  before/valid.jsonl out/default/valid.jsonl\n"                             \
	"test -z \"$(diff -rq before/queue out/default/queue | grep -v '^Only in out')\"\n"

Test(lose_nothing, the_same_folder_resumes_with_counters_corpus_tokens_and_adapter)
{
	must(CAMPAIGN "-E 30000" TARGET "; cp -r out/default before\n"
	              "sed -i 's/^format = 1/&\\ntoken = edited/' out/default/adapter");
	struct shell_result again = shell(CAMPAIGN "-E 30000" TARGET);
	expect_phrase(again.err, "resuming out/default");
	expect_phrase(again.err, "adapter: out/default/adapter");
	expect_phrase(read_text("out/default/adapter"), "edited");
	must(NOTHING_LOST
	     "grep -q emit before/tokens.dict\n"
	     "cmp -n $(wc -c <before/tokens.dict) before/tokens.dict out/default/tokens.dict\n"
	     "test $(grep -c '^#' out/default/plot_data) = 1");
	cr_expect_geq(stat_of("out/default", "execs_done"), 60000);
	size_t count = valid_inputs_of("out/default").count;
	cr_expect_eq(stat_of("out/default", "valid_inputs"), count);
	cr_expect_gt(count, stat_of("before", "valid_inputs") * 3 / 2,
	             "the seed repeated its work");
}

Test(lose_nothing, a_kill_at_any_moment_loses_and_repeats_nothing)
{
	must(CAMPAIGN "-E 6000" TARGET "\n"
	              "for delay in 0.01 0.04 0.09 0.27 0.33 0.55; do\n"
	              "  rm -rf before; cp -r out/default before\n"
	              "  " CAMPAIGN TARGET
	              " & sleep $delay; kill -KILL $!; wait $! || test $? = 137\n"
	              "  " NOTHING_LOST "done\n"
	              "printf '{\"seconds\":9.000,\"exe' >>out/default/valid.jsonl\n" CAMPAIGN
	              "-E 6000" TARGET "\n" NOTHING_LOST);
	cr_expect_eq(stat_of("out/default", "valid_inputs"), valid_inputs_of("out/default").count);
	struct bytes_list queue = numbered_files_in("out/default/queue");
	expect_accepted(&queue, 100, "planted --sound");
}

static void expect_recovery_from_failed_write(void)
{
	size_t count = valid_inputs_of("out/default").count;
	must(NOTHING_LOST CAMPAIGN "-E 10000" TARGET "\n" NOTHING_LOST);
	cr_expect_gt(valid_inputs_of("out/default").count, count);
	struct bytes_list queue = numbered_files_in("out/default/queue");
	expect_accepted(&queue, 100, "planted --sound");
}

Test(lose_nothing, a_write_that_fails_half_way_is_taken_back)
{
	need_program("prlimit");
	must(CAMPAIGN "-E 6000" TARGET "; cp -r out/default before");
	expect_refusal(CAMPAIGN "-V 60" TARGET " & await 'grep -q strategy: .err'\n"
	                        "prlimit --pid $! --fsize=200001; wait $!",
	               1, "cannot write out/default/valid.jsonl: File too large");
	expect_recovery_from_failed_write();
}

Test(lose_nothing, a_full_disk_ends_the_campaign_with_everything_whole)
{
	/* The small disk exists only in a mount namespace of the test's own. */
	if (shell("mkdir disk; unshare -rm mount -t tmpfs none disk").status != 0)
		cr_skip_test("needs a mount namespace");
	must(CAMPAIGN "-E 6000" TARGET "; cp -r out/default before");
	expect_refusal(
		"unshare -rm bash -c 'mount -t tmpfs -o size=$(($(du -sk out | cut -f1) + 300))k "
		"none disk; mv out disk; (cd disk; " CAMPAIGN "-V 60" TARGET
		"); status=$?; mv disk/out .; exit $status'",
		1, "No space left on device");
	expect_recovery_from_failed_write();
}

Test(lose_nothing, a_disk_that_is_full_during_inference_is_named)
{
	if (shell("mkdir disk; unshare -rm mount -t tmpfs none disk").status != 0)
		cr_skip_test("needs a mount namespace");
	/* The target fills the disk when it first finds the campaign's folder there. */
	sandbox_write_script("filler", "#!/bin/sh\ntest -d $1/out && cat /dev/zero >>$1/fill\n"
	                               "exec planted --sound\n");
	expect_refusal(
		"unshare -rm bash -c 'mount -t tmpfs -o size=200k none disk\n"
		"bfuzz run -o disk/out --executor spawn --writable disk -- ./filler $PWD/disk'",
		1, "fuzzer_stats: No space left on device");
	cr_expect_null(strstr(read_text(".err"), "adapter: inferred"));
	cr_expect_null(strstr(read_text(".err"), "Allow more time"));
}

Test(lose_nothing, a_second_campaign_on_one_instance_is_refused)
{
	expect_refusal(CAMPAIGN TARGET " & await 'test -e out/default/fuzzer_stats'\n" CAMPAIGN
	                               "-E 1" TARGET,
	               1, "out/default is in use by a running campaign");
}

Test(lose_nothing, another_target_build_or_format_is_refused)
{
	must("cp $(type -P planted) own; " CAMPAIGN
	     "-E 6000 -- ./own --sound; cp -r out/default before");
	expect_refusal(CAMPAIGN "-E 1 -- ./own", 1, "a different target, `./own --sound`");
	expect_refusal(CAMPAIGN "-E 1 -- tinyc", 1, "a different target");
	expect_refusal("echo >>own; " CAMPAIGN "-E 1 -- ./own --sound", 1, "a different build");
	expect_refusal("bfuzz run -o out/default -E 1" TARGET, 1, "the folder above it");
	must("diff -r before out/default\n" CAMPAIGN "-E 1" TARGET);
	expect_refusal("sed -i '/^bfuzz_format/s/1/2/' out/default/fuzzer_setup\n" CAMPAIGN
	               "-E 1" TARGET,
	               1, "is in format 2");
}

static void expect_counting_past(const char *cap, const char *size, size_t most_lines)
{
	struct shell_result capped = shell(CAMPAIGN "-E 120000 %s %s" TARGET, cap, size);
	cr_assert_eq(capped.status, 0, "%s", capped.err);
	expect_phrase(capped.err, cap);
	size_t lines = valid_inputs_of("out/default").count;
	cr_expect(lines > 0 && lines <= most_lines, "%zu lines", lines);

	uint64_t exact = stat_of("whole/default", "valid_inputs");
	uint64_t estimate = stat_of("out/default", "valid_inputs");
	cr_assert_gt(exact, 2 * most_lines);
	cr_expect(estimate > exact * 97 / 100 && estimate < exact * 103 / 100);
	cr_expect_eq(stat_of("out/default", "corpus_count"),
	             stat_of("whole/default", "corpus_count"));

	must(CAMPAIGN "-E 60000 %s %s" TARGET, cap, size);
	cr_expect_gt(stat_of("out/default", "valid_inputs"), estimate * 11 / 10);
	cr_expect_leq(valid_inputs_of("out/default").count, most_lines);
}

Test(lose_nothing, past_the_disk_or_the_memory_cap_counting_and_the_queue_go_on)
{
	must("bfuzz run -o whole -s 1 -E 120000" TARGET);
	expect_counting_past("--disk-cap", "8k", 8192 / 40);
	must("test $(wc -c <out/default/valid.jsonl) -le 8192; rm -r out");
	expect_counting_past("--memory-cap", "1k", 1024 / 4);
}

/* The target is one that a snapshot gets wrong on inputs that start with "!". */
Test(lose_nothing, after_a_step_down_only_what_a_fresh_process_accepts_is_saved)
{
	char *argv[] = { (char *)build_path("tests/targets/inconstant"), (char *)"pid", NULL };
	static struct hub hub;
	struct oracle oracle;
	struct error err;
	hub_init(&hub, (struct limits){ 0 }, "", false);
	cr_assert(oracle_init(&oracle, &(struct oracle_options){ .executor.argv = argv },
	                      &hub.budget, (struct run_listener){ 0 }, &err) &&
	                  oracle_load_adapter(&oracle, "exit", &err) &&
	                  store_init(&hub.store, sandbox_path("out"), "default",
	                             &(struct identity){ .command = "x" },
	                             (struct valid_log_caps){ 0 }, &err),
	          "%s", err.message);
	if (executor_status(oracle.executor)->kind != EXECUTOR_PERSISTENT)
		cr_skip_test("needs a snapshot after the start");

	struct pending_inputs pending = { .hub = &hub, .oracle = &oracle };
	const struct bytes inputs[] = { bytes_of_string("()"), bytes_of_string(")"),
		                        bytes_of_string("!)") };
	const struct verdict all_valid[3] = { { .kind = VERDICT_COMPLETE } };
	pending_inputs_keep(&pending, inputs[0], "right");
	pending_inputs_keep(&pending, inputs[1], "wrong");
	pending_inputs_record(&pending, inputs, all_valid, 3);
	cr_assert_not_null(freopen(sandbox_path("notices"), "w", stderr));
	pending_inputs_vouch(&pending);
	pending_inputs_commit(&pending);
	oracle_finish(&oracle);

	struct bytes_list valid = valid_inputs_of("out/default");
	struct bytes_list queue = numbered_files_in("out/default/queue");
	cr_expect(valid.count == 1 && list_has(&valid, "()"));
	cr_expect(queue.count == 1 && list_has(&queue, "()"));
	expect_phrase(read_text("notices"), "the 3 newest valid inputs were in doubt; 1 ");
}

Test(lose_nothing, a_copy_that_went_on_merges_back_into_its_original)
{
	must(CAMPAIGN "-E 3000" TARGET "; cp -r out copy\n"
	              "bfuzz run -o copy -s 1 -E 5000" TARGET
	              "; ! cmp -s {out,copy}/default/valid.jsonl\n"
	              "bfuzz merge -o out out copy; cmp {out,copy}/default/valid.jsonl");
}

Test(lose_nothing, a_campaign_whose_setup_a_power_cut_has_emptied_is_resumed)
{
	must("bfuzz run -o out -s 1 -E 2000 -- planted --sound; cp out/default/valid.jsonl before\n"
	     ": >out/default/fuzzer_setup");
	expect_refusal("bfuzz report out", 1, "fuzzer_setup is empty");
	expect_refusal("bfuzz run -o out -E 100 -- tinyc", 1, "a different target");
	must("bfuzz run -o out -s 2 -E 500 -- planted --sound; bfuzz report out\n"
	     "cmp -n $(wc -c <before) before out/default/valid.jsonl\n"
	     "mkdir -p out/afl/queue; : >out/afl/fuzzer_setup");
	expect_refusal("bfuzz run -o out -S afl -- planted --sound", 1, "fuzzer_setup is empty");
	must("test ! -s out/afl/fuzzer_setup");
}

Test(lose_nothing, so_is_one_whose_every_file_it_has_left_empty_or_as_zeros)
{
	must("run() { bfuzz run -s 1 --guard none --diff \"$@\" -- planted --sound -- tinyc; }\n"
	     "run -o empty -E 8000; cp -r empty zeros\n"
	     "find empty -type f -exec truncate -s 0 {} +\n"
	     "find zeros -type f -exec shred -xzn 0 {} +\n"
	     "for o in empty zeros; do\n"
	     "  bfuzz check $o -- planted --sound; run -o $o -E 8000; bfuzz report $o\n"
	     "  grep -q '^format' $o/default/adapter; grep -q '^format' $o/default/second_adapter\n"
	     "done");
	struct bytes_list valid = valid_inputs_of("zeros/default");
	cr_expect_gt(valid.count, 0);
	bytes_list_finish(&valid);
}
