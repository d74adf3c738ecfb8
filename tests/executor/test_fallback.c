/* Targets for which auto must step down and say why, or that cannot be run at all. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "tests/executor/rig.h"
#include "tests/executor/short_trial.h"

static void expect_fallback(char *const *argv, enum executor_kind kind, const char *reason)
{
	expect_exact((struct expectation){
		.options.argv = argv,
		.chosen = kind,
		.reason = kind > FASTEST ? reason : NULL,
	});
}

Test(fallback, a_32_bit_program)
{
	expect_fallback(COMMAND(hazard("reader_32"), "read"), EXECUTOR_SPAWN, "32-bit");
}

Test(fallback, a_setuid_program)
{
	const char *copy = sandbox_write("setuid", sandbox_read(hazard("reader")));
	cr_assert_eq(chmod(copy, S_ISUID | S_IRWXU), 0);
	expect_fallback(COMMAND(copy, "read"), EXECUTOR_SPAWN, "setuid");
}

Test(fallback, a_thread_that_starts_before_the_shim)
{
	expect_fallback(COMMAND(hazard("threads"), "before-shim"), EXECUTOR_SPAWN, "threads");
}

Test(fallback, why_persistent_failed_is_told_before_where_it_is_forked)
{
	expect_fallback(COMMAND(hazard("threads"), "before-read", "signals"), EXECUTOR_FORK,
	                "cannot be undone in place; the target's threads");
}

Test(fallback, state_that_copies_would_share)
{
	expect_fallback(COMMAND(hazard("shared_state"), "mapping"), EXECUTOR_FORK, "shared memory");
	expect_fallback(COMMAND(hazard("shared_state"), "pipe"), EXECUTOR_FORK, "descriptor");
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("shared_state"), "idle-pipe"),
		.deferred_inputs = LIST("p", "p("),
	});
	expect_exact((struct expectation){
		.options = { .argv = COMMAND(hazard("shared_state"), "posix-timer"),
	                     .timeout_ms = 400 },
		.slow_inputs = LIST("l"),
	});
	expect_fallback(COMMAND(hazard("shared_state"), "folder"), EXECUTOR_FORK, "makes files");
}

Test(fallback, a_wrapper_that_does_not_exec)
{
	expect_fallback(COMMAND("sh", "-c", "\"$0\" read; exit $?", hazard("reader")),
	                EXECUTOR_FORK, "without reading");
}

static void expect_sanitizer_crashes(const char *program)
{
	/* The user's settings must not turn a report into an exit status. */
	setenv("ASAN_OPTIONS", "abort_on_error=0:exitcode=1", 1);
	FOR_EACH_KIND (kind) {
		struct executor *executor = open_executor(
			(struct executor_options){ .argv = COMMAND(program), .kind = kind });
		for (int round = 0; round < 2; round++) {
			expect_status(executor, ")", 1);
			cr_assert_eq(run_text(executor, "o").end, RUN_SIGNALED);
			expect_status(executor, "()", 0);
			cr_assert_eq(run_text(executor, "i").end, RUN_SIGNALED);
		}
		struct observation seen;
		struct error err;
		cr_assert(executor_run_fresh(executor, bytes_of_string("o"), 5000, &seen, NULL,
		                             &err));
		cr_assert(bytes_contain(seen.err, bytes_of_string("heap-buffer-overflow")));
		cr_assert(strstr(seen.site->place, " main"), "%s", seen.site->place);
		executor_destroy(executor);
	}
	struct error err;
	struct executor_options limited = { .argv = COMMAND(program),
		                            .confinement.memory_bytes = 200 << 20 };
	cr_assert_null(executor_create(&limited, &err));
	cr_assert(strstr(err.message, "-m none"), "%s", err.message);
}

Test(fallback, a_gcc_sanitizer_report_is_a_crash)
{
	expect_sanitizer_crashes(hazard("overflow_gcc"));
}

Test(fallback, a_clang_sanitizer_report_is_a_crash)
{
	expect_sanitizer_crashes(hazard("overflow_clang"));
}

static void expect_refusal(char *const *argv, const char *message)
{
	struct error err;
	cr_assert_null(executor_create(&(struct executor_options){ .argv = argv }, &err));
	cr_assert(strstr(err.message, message), "%s", err.message);
}

Test(fallback, targets_that_cannot_run_are_explained)
{
	adopt_orphans();
	expect_refusal(COMMAND("no-such-program"), "not on PATH");
	expect_refusal(COMMAND(sandbox_path("missing")), "cannot find");
	expect_refusal(COMMAND(sandbox_path(".")), "not a file");
	expect_refusal(COMMAND(sandbox_write("data", bytes_of_string("x"))), "chmod +x");
	expect_refusal(COMMAND(sandbox_write_script("bare", "exit 0\n")), "#! line");
	expect_refusal(COMMAND(sandbox_write_script("lost", "#!/no/such/shell\n")), "interpreter");
	cr_assert_eq(count_descendants(), 0);
}

static bool ignores_input(char *const *argv)
{
	struct error err;
	struct executor *executor =
		create_after_full_trial(&(struct executor_options){ .argv = argv }, &err);
	cr_assert_not_null(executor, "%s", err.message);
	bool ignores = executor_status(executor)->ignores_input;
	executor_destroy(executor);
	return ignores;
}

Test(fallback, ignoring_the_input_is_told_from_accepting_it_all)
{
	cr_assert(ignores_input(COMMAND("true")));
	cr_assert(ignores_input(COMMAND("false", "@@")));
	cr_assert_not(ignores_input(COMMAND("sh", "-c", "cat >/dev/null")));
	cr_assert_not(ignores_input(COMMAND("sh", "-c", "cat \"$0\" >/dev/null", "@@")));
}
