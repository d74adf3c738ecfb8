/* Threads stay in the persistent worker, and give what real ones do. */
#include "tests/executor/rig.h"

TestSuite(threads, .disabled = !HAS_SNAPSHOTS);

Test(threads, one_of_them_may_read_the_input)
{
	expect_exact(
		(struct expectation){ .options.argv = COMMAND(hazard("threads"), "before-read") });
	expect_exact(
		(struct expectation){ .options.argv = COMMAND(hazard("threads"), "after-read") });
}

Test(threads, are_not_taken_for_processes_that_outlive_the_target)
{
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("threads"), "after-read", "always-0") });
}

Test(threads, started_in_each_run)
{
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("pool")),
		.inputs = LIST("c", "w(", "d", "s)", "e"),
		.deferred_inputs = LIST("f", "k"),
	});
}

Test(threads, waiting_at_the_snapshot)
{
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("pool"), "early"),
		.inputs = LIST("c", "w(", "d", "s)", "e"),
		.deferred_inputs = LIST("f", "k", "p"),
	});
}

Test(threads, of_a_static_go_program)
{
	expect_exact((struct expectation){
		.options.argv = COMMAND("tomljson"),
		.inputs = LIST("a = [1, 2.5, {b = 'c'}]\n", "[[a.b]]\nc = 1979-05-27\n"),
	});
}
