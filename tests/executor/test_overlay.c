/* Files that a run makes are kept in memory, and behave as real ones do. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "tests/executor/rig.h"

enum {
	SERIES = 250
};

TestSuite(overlay, .disabled = !HAS_SNAPSHOTS);

static void compare_series(char *const *argv)
{
	sandbox_write("users", bytes_of_string("the user's"));
	cr_assert(mkdir(sandbox_path("folder"), 0700) == 0 && chdir(sandbox_path(".")) == 0);
	struct executor *executor = open_executor((struct executor_options){
		.argv = argv, .kind = EXECUTOR_PERSISTENT, .notice = skip_if_unconfined });
	for (int seed = 1000; seed < 1000 + SERIES; seed++) {
		char *input = alloc_format("%d", seed);
		struct observation fast = run_text(executor, input), fresh;
		struct error err;
		cr_assert(executor_run_fresh(executor, bytes_of_string(input), 5000, &fresh, NULL,
		                             &err));
		cr_assert(fast.end == RUN_EXITED && bytes_equal(fast.out, fresh.out),
		          "on %s:\n%.*s\nand not:\n%.*s", input, (int)fast.out.size, fast.out.data,
		          (int)fresh.out.size, fresh.out.data);
		free(input);
	}
	cr_expect_lt(executor_status(executor)->deferred_runs, SERIES / 2);
	executor_destroy(executor);
	cr_expect(bytes_equal(sandbox_read(sandbox_path("users")), bytes_of_string("the user's")));
	cr_expect(access("a", F_OK) != 0 && access("folder/c", F_OK) != 0);
}

Test(overlay, random_calls_give_what_they_do_in_a_fresh_process)
{
	compare_series(COMMAND(hazard("file_work")));
}

Test(overlay, so_do_those_on_files_from_before_the_snapshot)
{
	compare_series(COMMAND(hazard("file_work"), "early"));
}

Test(overlay, an_early_file_can_be_removed_in_every_run)
{
	expect_exact(
		(struct expectation){ .options.argv = COMMAND(hazard("shared_state"), "file") });
}

Test(overlay, a_change_shows_in_the_files_time_and_in_its_mapping)
{
	expect_exact((struct expectation){ .options.argv = COMMAND(hazard("mapped_file")),
	                                   .inputs = LIST("m"),
	                                   .slow_inputs = LIST("w", "t") });
}
