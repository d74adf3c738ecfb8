/* Cutting runs short loses no crash, and saves nothing that has not run to its end. */
#include "tests/campaign/shell.h"

#define RUN "bfuzz run -o out -s 1 -E 3000 "
#define TEARDOWN "-- \"$BFUZZ_BUILD_DIR/tests/targets/teardown\" "

Test(teardown, a_crash_in_an_exit_handler_is_found)
{
	must(RUN TEARDOWN "crash");
	cr_expect_eq(stat_of("out/default", "saved_crashes"), 1);
	struct bytes_list valid = valid_inputs_of("out/default");
	cr_expect_gt(valid.count, 10);
	expect_accepted(&valid, 100, "\"$BFUZZ_BUILD_DIR/tests/targets/teardown\" crash");
#ifdef __x86_64__
	cr_expect_gt(stat_of("out/default", "execs_cut"), 100);
#endif
}

Test(teardown, an_option_keeps_every_run_whole)
{
	must("bfuzz run -o out -s 1 -E 1000 --whole-runs " TEARDOWN "plain");
	cr_expect_eq(stat_of("out/default", "execs_cut"), 0);
}
