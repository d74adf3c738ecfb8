/* The user's sanitizer options hold, and a leak report is a crash. */
#include <stdlib.h>

#include "tests/executor/rig.h"

static bool mentions(struct observation seen, const char *text)
{
	return bytes_contain(seen.err, bytes_of_string(text));
}

static void expect_leaks_are_crashes(const char *program)
{
	setenv("LSAN_OPTIONS", "exitcode=0", 1);
	struct executor *executor =
		open_executor((struct executor_options){ .argv = COMMAND(program) });
	struct observation seen = run_text(executor, "l");
	cr_assert(seen.end == RUN_SIGNALED && mentions(seen, "detected memory leaks"));
	cr_assert_not(mentions(seen, "lose_blocks"), "it was symbolised");
	expect_status(executor, "()", 0);
	expect_status(executor, ")", 1);
	executor_destroy(executor);

	struct error err;
	struct executor_options limited = { .argv = COMMAND(program),
		                            .confinement.memory_bytes = 200 << 20 };
	cr_assert_null(executor_create(&limited, &err));
	cr_assert(strstr(err.message, "-m none"), "%s", err.message);
}

Test(sanitizers, gccs_leak_sanitizer_alone_is_recognised)
{
	expect_leaks_are_crashes(hazard("leaky_gcc"));
}

Test(sanitizers, clangs_leak_sanitizer_alone_is_recognised)
{
	expect_leaks_are_crashes(hazard("leaky_clang"));
}

/* clang's ASan reads UBSAN_OPTIONS too, and last. */
Test(sanitizers, the_users_options_hold_under_clang)
{
	struct executor_options options = {
		.argv = COMMAND(hazard("leaky_clang_address")),
		.kind = EXECUTOR_SPAWN,
		.timeout_ms = 20000,
		.confinement.memory_bytes = EXECUTOR_UNLIMITED,
	};
	struct executor *executor = open_executor(options);
	expect_status(executor, "l", 0);
	executor_destroy(executor);

	setenv("ASAN_OPTIONS", "detect_leaks=1,symbolize=1:allow_addr2line=1", 1);
	executor = open_executor(options);
	struct observation seen = run_text(executor, "l");
	cr_assert(seen.end == RUN_SIGNALED && mentions(seen, "detected memory leaks"));
	cr_assert(mentions(seen, "lose_blocks"), "it was not symbolised");
	executor_destroy(executor);
}
