/* Targets that breakpoints could disturb: the verdict stays, and any loss is told once. */
#include <dirent.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "tests/executor/observed.h"

enum {
	GET_MDWE = 66
};

static struct executor_options meddler(enum executor_kind kind, const char *before,
                                       const char *after)
{
	static const char *argv[4];
	argv[0] = hazard("meddler");
	argv[1] = before;
	argv[2] = after;
	return (struct executor_options){ (char *const *)argv, .kind = kind };
}

static void need_protection_keys(void)
{
	int key = pkey_alloc(0, 0);
	if (key < 0)
		cr_skip_test("this processor has no protection keys");
	pkey_free(key);
}

/* Enough runs for what is common to count as such. */
static void explore_often(struct executor *executor)
{
	for (int round = 0; round < 3; round++)
		explore_exactly(executor, LIST("", "(", ")", "()", "1", "2", "3"));
}

/* The inputs get their true verdicts with no help from the audit, and observing goes on. */
static void expect_no_loss(const char *before, const char *const *texts)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		observed_init(&observed, meddler(kind, before, ""), NULL);
		explore_exactly(observed.executor, texts);
		explore_exactly(observed.executor, LIST("!l"));
		cr_assert_eq(
			inputs_that_hit(observed.watcher, observed_block(&observed, "latecomer")),
			1);
		cr_assert_eq(executor_status(observed.executor)->step_downs, 0);
		expect_notice(&observed, NULL);
		observed_finish(&observed);
	}
}

Test(meddling, a_rare_read_of_code_costs_only_that_run)
{
	need_protection_keys();
	expect_no_loss("r", LIST("!r", "!d", "!Sr", "!br", "!p"));
	expect_no_loss("S", LIST("!r"));
}

Test(meddling, crashes_and_the_targets_own_signals_are_real)
{
	expect_no_loss("", LIST("!w", "!Sw", "!i", "!Ti", "!Tit", "!bi", "!e", "!s", "!m"));
	expect_no_loss("TS", LIST("!w", "!i", "!ti"));
}

Test(meddling, handlers_masks_threads_and_children_do_not_hide_blocks)
{
	static const char *const deeds[][2] = {
		{ "", "!TSblt" },
		{ "TSb", "!l" },
		{ "", "!bh" },
		{ "", "!f" },
	};
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		for (size_t i = 0; i < COUNT_OF(deeds); i++) {
			struct observed observed;
			observed_init(&observed, meddler(kind, deeds[i][0], ""), NULL);
			explore_exactly(observed.executor, LIST(deeds[i][1]));
			cr_assert(inputs_that_hit(observed.watcher,
			                          observed_block(&observed, "latecomer")),
			          "%s", deeds[i][1]);
			cr_assert_gt(trace_exactly(&observed, deeds[i][1]).count, 0);
			cr_assert_eq(executor_status(observed.executor)->step_downs, 0);
			observed_finish(&observed);
		}
	}
}

Test(meddling, a_target_with_threads_from_the_start_is_observed)
{
	struct observed observed;
	observed_init(&observed, meddler(EXECUTOR_AUTO, "TSbh", ""), NULL);
	explore_often(observed.executor);
	explore_exactly(observed.executor, LIST("!f"));
	cr_assert_gt(watcher_hits(observed.watcher)->count, 0);
	expect_notice(&observed, NULL);
	observed_finish(&observed);
}

Test(meddling, an_abandoned_trace_is_not_taken_for_an_exit)
{
	struct observed observed;
	struct observation seen;
	struct trace trace;
	struct error err;
	observed_init(&observed, meddler(EXECUTOR_AUTO, "", ""), NULL);
	struct bytes input = bytes_of_string("!Ti)");
	cr_assert(watcher_trace(observed.watcher, &input, 1, &seen, &trace, &err));
	cr_assert_eq(seen.end, RUN_SKIPPED);
	observed_finish(&observed);
}

/* With two executors, as under -j. Neither steps down. */
static void expect_loss(struct executor_options options, const char *notice)
{
	struct observed observed;
	observed_init(&observed, options, NULL);
	struct executor *executors[] = { observed.executor, observed_open(&observed, options) };
	for (size_t i = 0; i < COUNT_OF(executors); i++) {
		enum executor_kind kind = executor_status(executors[i])->kind;
		explore_often(executors[i]);
		cr_assert_not(watcher_is_active(executor_watcher(executors[i])), "%s", notice);
		cr_assert_eq(executor_status(executors[i])->kind, kind);
	}
	expect_notice(&observed, notice);
	executor_destroy(executors[1]);
	observed_finish(&observed);
}

Test(meddling, code_that_every_run_reads_is_left_alone)
{
	need_protection_keys();
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		expect_loss(meddler(kind, "", "Sr"), "meddler is not observed: the target reads");
		expect_loss(meddler(kind, "", "d"), "keeps data among");
	}
}

Test(meddling, code_that_the_target_changes_is_left_alone)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++)
		expect_loss(meddler(kind, "p", ""), "the target changes that code");
	expect_loss(meddler(EXECUTOR_FORK, "", "p"), "the target changes that code");
}

Test(meddling, the_audit_catches_a_read_that_no_key_stops)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		struct error err;
		observed_init(&observed, meddler(kind, "", ""), NULL);
		cr_assert(executor_sample(observed.executor, bytes_of_string("!u"), &err), "%s",
		          err.message);
		cr_assert_not(watcher_is_active(observed.watcher));
		cr_assert_eq(executor_status(observed.executor)->kind, kind);
		explore_exactly(observed.executor, LIST("!u"));
		expect_notice(&observed, "answers otherwise when it has breakpoints");
		observed_finish(&observed);
	}
}

Test(meddling, a_mismatch_with_another_cause_is_not_blamed_on_observing)
{
	struct observed observed;
	observed_init(&observed,
	              (struct executor_options){ .argv = COMMAND(hazard("inconstant"), "pid") },
	              NULL);
	expect_status(observed.executor, "!", 0);
	cr_assert_eq(executor_status(observed.executor)->kind, EXECUTOR_SPAWN);
	cr_assert(strstr(buffer_string(&observed.notices), "need the persistent or the fork"));
	observed_finish(&observed);
}

Test(meddling, runs_that_always_need_a_fresh_process_end_the_observing)
{
	expect_loss(meddler(EXECUTOR_FORK, "T", "i"), "traps or faults of its own");
	expect_loss(meddler(EXECUTOR_FORK, "", "e"), "runs another program");
}

Test(meddling, a_host_may_forbid_writable_code)
{
	if (prctl(GET_MDWE, 0, 0, 0, 0) < 0)
		cr_skip_test("this kernel cannot forbid it");
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++)
		expect_loss(meddler(kind, "m", ""), "does not let code be changed");
}

Test(meddling, a_library_is_still_observed_when_the_program_cannot_be)
{
	need_protection_keys();
	struct observed observed;
	const char *plugin = build_path("tests/targets/libplugin.so");
	observed_init(
		&observed,
		(struct executor_options){ .argv = COMMAND(hazard("branches"), "early", plugin) },
		NULL);
	for (int round = 0; round < 4; round++)
		explore_exactly(observed.executor, LIST("R", "R", "R", "R", "R"));
	explore_exactly(observed.executor, LIST("RLx"));
	cr_assert_eq(inputs_that_hit(observed.watcher, observed_block(&observed, "plugin_x")), 1);
	expect_notice(&observed, "branches is not observed");
	observed_finish(&observed);
}

Test(meddling, a_wrapper_is_followed_and_a_pipeline_is_not)
{
	char *script = alloc_format("#!/bin/sh\nexec %s\n", hazard("branches"));
	const char *wrapper = sandbox_write_script("wrapper", script);
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		observed_init(&observed,
		              (struct executor_options){ COMMAND(wrapper), .kind = kind }, NULL);
		explore_exactly(observed.executor, LIST("()", "a!"));
		cr_assert_eq(
			inputs_that_hit(observed.watcher, observed_block(&observed, "letter_a")),
			2);
		expect_notice(&observed, NULL);
		observed_finish(&observed);
	}
	expect_loss(
		(struct executor_options){ .argv = COMMAND("sh", "-c", "cat | \"$0\"", wrapper) },
		"another process");
	expect_loss((struct executor_options){ COMMAND(wrapper), .kind = EXECUTOR_SPAWN },
	            "need the persistent or the fork executor");
	free(script);
}

static size_t count_descriptors(void)
{
	size_t count = 0;
	DIR *listing = opendir("/proc/self/fd");
	while (readdir(listing))
		count++;
	closedir(listing);
	return count;
}

Test(meddling, no_process_or_descriptor_is_left)
{
	adopt_orphans();
	size_t descriptors = count_descriptors();
	expect_no_loss("", LIST("!w", "!s"));
	cr_assert_eq(count_descendants(), 0);
	cr_assert_eq(count_descriptors(), descriptors);
}
