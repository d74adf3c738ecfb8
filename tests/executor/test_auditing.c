/* Replaying samples in a fresh process, and finding where a crash happened. */
#include <stdio.h>

#include "tests/executor/rig.h"

Test(auditing, a_mismatch_steps_down_and_the_batch_is_run_again)
{
	struct buffer notices = { 0 };
	struct executor *executor = open_executor((struct executor_options){
		.argv = COMMAND(hazard("inconstant"), "pid"),
		.notice = keep_notice,
		.notice_context = &notices,
	});
	const struct executor_status *status = executor_status(executor);
	if (status->kind != EXECUTOR_PERSISTENT)
		cr_skip_test("needs a snapshot after the start");
	expect_status(executor, "!\x1b", 0);
	cr_assert_eq(status->kind, EXECUTOR_SPAWN);
	cr_assert_eq(status->step_downs, 2);
	cr_assert(strstr(buffer_string(&notices), "from persistent to fork"));
	cr_assert(strstr(buffer_string(&notices), "from fork to spawn"));
	cr_assert(strstr(buffer_string(&notices), "\"!\\x1b\""));
	executor_destroy(executor);
	buffer_finish(&notices);
}

Test(auditing, a_named_executor_is_refused_rather_than_swapped)
{
	if (!HAS_SNAPSHOTS)
		cr_skip_test("needs a snapshot after the start");
	struct executor *executor = open_executor((struct executor_options){
		.argv = COMMAND(hazard("inconstant"), "pid"),
		.kind = EXECUTOR_PERSISTENT,
	});
	struct error err;
	cr_assert(executor_sample(executor, bytes_of_string("()"), &err));
	cr_assert_eq(executor_status(executor)->good_samples, 1);
	cr_assert_not(executor_sample(executor, bytes_of_string("!"), &err));
	cr_assert(strstr(err.message, "disagreed with a fresh process"), "%s", err.message);
	executor_destroy(executor);
}

Test(auditing, a_rejection_in_other_words_is_a_mismatch_only_if_it_is_common)
{
	if (!HAS_SNAPSHOTS)
		cr_skip_test("needs a snapshot after the start");
	struct executor *executor = open_executor(
		(struct executor_options){ .argv = COMMAND(hazard("inconstant"), "wording") });
	const struct executor_status *status = executor_status(executor);
	struct error err;
	for (int i = 0; i < 40; i++)
		cr_assert(executor_sample(executor, bytes_of_string(i % 10 ? ")" : "!("), &err));
	cr_assert_eq(status->kind, EXECUTOR_PERSISTENT);
	cr_assert_eq(status->stable_samples, 36);
	for (int i = 0; i < 10; i++)
		cr_assert(executor_sample(executor, bytes_of_string("!("), &err));
	cr_assert_eq(status->kind, EXECUTOR_SPAWN);
	executor_destroy(executor);
}

Test(auditing, numbers_that_a_fork_gets_otherwise_too_are_no_mismatch)
{
	if (!HAS_SNAPSHOTS)
		cr_skip_test("needs a snapshot after the start");
	struct executor *executor = open_executor(
		(struct executor_options){ .argv = COMMAND(hazard("inconstant"), "numbers") });
	struct error err;
	cr_assert(executor_sample(executor, bytes_of_string("!"), &err));
	cr_assert_eq(executor_status(executor)->stable_samples, 0);
	cr_assert_eq(executor_status(executor)->kind, EXECUTOR_PERSISTENT);
	executor_destroy(executor);
}

Test(auditing, output_that_varies_by_itself_is_no_mismatch)
{
	struct executor *executor = open_executor(
		(struct executor_options){ .argv = COMMAND(hazard("inconstant"), "ids") });
	struct error err;
	for (int i = 0; i < 20; i++)
		cr_assert(executor_sample(executor, bytes_of_string("()"), &err));
	const struct executor_status *status = executor_status(executor);
	cr_assert_eq(status->kind, FASTEST);
	cr_assert(status->samples == 20 && status->good_samples == 20 &&
	          status->stable_samples == 0);
	executor_destroy(executor);
}

static struct crash_site site_of(struct executor *executor, const char *text)
{
	struct observation seen;
	struct error err;
	cr_assert(executor_run_fresh(executor, bytes_of_string(text), 5000, &seen, NULL, &err));
	return seen.site ? *seen.site : (struct crash_site){ 0 };
}

Test(auditing, a_crash_is_placed_in_the_targets_own_code)
{
	struct executor *executor = open_executor(
		(struct executor_options){ .argv = COMMAND("env", hazard("ending")) });
	struct crash_site fault = site_of(executor, "f");
	struct crash_site overflow = site_of(executor, "o");
	struct crash_site aborted = site_of(executor, "a");
	cr_assert(strstr(fault.place, "ending+0x") && strstr(fault.place, "fault_here"), "%s",
	          fault.place);
	cr_assert(strstr(overflow.place, "recurse"), "%s", overflow.place);
	cr_assert(strstr(aborted.place, "main"), "%s", aborted.place);
	struct crash_site again = site_of(executor, "F, deep in a recursion");
	cr_assert_eq(strncmp(again.place, fault.place, strlen(again.place)), 0, "%s", again.place);
	cr_assert_not_null(strstr(again.place, "fault_here"));
	cr_assert_eq(site_of(executor, "()").place[0], '\0');
	executor_destroy(executor);
}

Test(auditing, many_deferred_runs_are_explained_once)
{
	if (!HAS_SNAPSHOTS)
		cr_skip_test("there is no persistent mode here");
	struct buffer notices = { 0 };
	struct executor *executor = open_executor((struct executor_options){
		.argv = COMMAND(hazard("ending")),
		.notice = keep_notice,
		.notice_context = &notices,
	});
	for (size_t i = 0; i < 520; i++)
		run_text(executor, "a");
	const char *said = strstr(buffer_string(&notices), "of runs need a forked process");
	cr_assert(said && !strstr(said + 1, "of runs need"), "%s", buffer_string(&notices));
	executor_destroy(executor);
	buffer_finish(&notices);
}
