/* System calls give in every executor what they give in a fresh process. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/executor/rig.h"

enum {
	USUAL_CALLS = 6 /* at the top of odd_calls' table */
};

Test(calls, odd_arguments_get_the_kernels_answer)
{
	char *const *argv = COMMAND(hazard("odd_calls"));
	struct executor *fresh =
		open_executor((struct executor_options){ argv, .kind = EXECUTOR_SPAWN });
	struct executor *fast =
		open_executor((struct executor_options){ argv, .kind = EXECUTOR_PERSISTENT });
	long count = strtol((const char *)run_text(fresh, "?").out.data, NULL, 10);
	cr_assert_gt(count, USUAL_CALLS);
	for (long call = 0; call < count; call++) {
		char text[32];
		snprintf(text, sizeof text, "%ld", call);
		struct observation right = run_text(fresh, text);
		struct observation seen = run_text(fast, text);
		cr_assert(right.end == RUN_EXITED && right.code == 0, "row %ld", call);
		cr_expect(bytes_equal(seen.err, right.err) && bytes_equal(seen.out, right.out),
		          "row %ld: %.*s, not %.*s", call, (int)seen.err.size, seen.err.data,
		          (int)right.err.size, right.err.data);
		if (call < USUAL_CALLS)
			cr_assert_eq(executor_status(fast)->deferred_runs, 0, "row %ld", call);
	}
	executor_destroy(fast);
	executor_destroy(fresh);
}

Test(calls, a_copy_has_the_use_of_its_own_ids_and_locks)
{
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("own_ids")),
		.deferred_inputs = LIST("t", "j", "c", "C", "r", "q", "g", "s", "Q", "w"),
	});
}
