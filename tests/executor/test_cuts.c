/* Runs end once their verdict is known, and a prediction that proves wrong is dropped. */
#include "tests/executor/rig.h"

enum {
	BATCH = 16,
	BATCHES_TO_LEARN = 5,
	BATCHES_TO_SAMPLE = 10,
};

TestSuite(cuts, .disabled = !HAS_SNAPSHOTS);

/* The last batch of the text is left in seen. Returns how many of its runs were cut. */
static size_t repeat(struct executor *executor, const char *text, int batches,
                     struct observation *seen)
{
	struct bytes inputs[BATCH];
	struct error err;
	size_t cut = 0;
	for (size_t i = 0; i < BATCH; i++)
		inputs[i] = bytes_of_string(text);
	while (batches-- > 0)
		cr_assert(executor_run(executor, inputs, BATCH, RUN_PLAIN, seen, &err), "%s",
		          err.message);
	for (size_t i = 0; i < BATCH; i++)
		cut += seen[i].is_cut;
	return cut;
}

static struct executor *open_and_teach(const char *mode)
{
	struct observation seen[BATCH];
	struct executor *executor = open_executor(
		(struct executor_options){ .argv = COMMAND(hazard("teardown"), mode) });
	executor_allow_cuts(executor, true);
	repeat(executor, ")", BATCHES_TO_LEARN, seen);
	repeat(executor, "a", BATCHES_TO_LEARN, seen);
	return executor;
}

Test(cuts, a_cut_run_has_the_status_and_output_of_a_whole_one)
{
	struct observation seen[BATCH];
	struct executor *executor = open_and_teach("plain");
	cr_expect_geq(repeat(executor, "a)", 1, seen), BATCH - 1);
	cr_expect(seen[0].code == 1 &&
	          bytes_equal(seen[0].err, bytes_of_string("stray bracket at 1\n")));
	cr_expect_gt(repeat(executor, "(a)", BATCHES_TO_SAMPLE, seen), 0);
	for (size_t i = 0; i < BATCH; i++)
		cr_expect(seen[i].code == 0 &&
		          bytes_equal(seen[i].out, bytes_of_string("good, 3 bytes\n")));
	cr_expect_gt(executor_status(executor)->cut_runs, BATCH);

	executor_allow_cuts(executor, false);
	cr_expect_eq(repeat(executor, ")", 1, seen), 0);
	executor_destroy(executor);
}

Test(cuts, another_status_or_a_crash_retires_the_point)
{
	struct observation seen[BATCH];
	struct executor *executor = open_and_teach("status");
	cr_expect_gt(repeat(executor, ")", 1, seen), 0);
	cr_expect_eq(repeat(executor, "!)", BATCHES_TO_SAMPLE, seen), 0);
	cr_expect_eq(seen[0].code, 7);
	executor_destroy(executor);

	executor = open_and_teach("crash");
	cr_expect_eq(repeat(executor, "()", BATCHES_TO_SAMPLE, seen), 0);
	cr_expect_eq(seen[0].end, RUN_SIGNALED);
	executor_destroy(executor);
}

Test(cuts, work_that_only_good_inputs_get_is_never_cut)
{
	struct observation seen[BATCH];
	struct executor *executor = open_and_teach("back-end");
	repeat(executor, "a", BATCHES_TO_SAMPLE, seen);
	cr_expect_eq(executor_status(executor)->cut_runs, 0);
	executor_destroy(executor);
}
