/* Whatever the target does costs one run, and nothing outlives the controller. */
#include <seccomp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/rng.h"
#include "executor/confine.h"
#include "executor/observe/watcher.h"
#include "tests/executor/rig.h"

static struct executor *open_unruly(enum executor_kind kind)
{
	return open_executor(
		(struct executor_options){ .argv = COMMAND(hazard("unruly")), .kind = kind });
}

Test(survival, a_hang_a_flood_or_a_stop_costs_one_run)
{
	adopt_orphans();
	FOR_EACH_KIND (kind) {
		struct executor *executor = open_unruly(kind);
		for (const char *const *text = LIST("l", "f", "s", "w"); *text; text++) {
			executor_set_timeout(executor, 30);
			cr_assert_eq(run_text(executor, *text).end, RUN_TIMED_OUT, "%s", *text);
			executor_set_timeout(executor, 5000);
			expect_status(executor, ")", 1);
			expect_status(executor, "()", 0);
		}
		cr_assert_eq(executor_status(executor)->kind, kind);
		executor_destroy(executor);
		cr_assert_eq(count_descendants(), 0);
	}
}

Test(survival, descendants_end_with_their_run)
{
	adopt_orphans();
	FOR_EACH_KIND (kind) {
		struct executor *executor = open_unruly(kind);
		/* The trial may have left the server down. */
		expect_status(executor, "()", 0);
		size_t serving = find_descendants("unruly", NULL, 0);
		for (int i = 0; i < 10; i++)
			expect_status(executor, "d", 0);
		cr_assert_leq(find_descendants("unruly", NULL, 0), serving);
		executor_destroy(executor);
	}
}

Test(survival, a_daemon_that_ends_along_with_its_parent_keeps_its_status)
{
	struct executor *executor =
		open_executor((struct executor_options){ .argv = COMMAND(hazard("daemon")) });
	for (int i = 0; i < 1000; i++)
		expect_status(executor, ")", 1);
	executor_destroy(executor);
}

Test(survival, a_target_that_smashes_memory_or_kills_its_server_gets_a_true_verdict)
{
	FOR_EACH_KIND (kind) {
		struct executor *executor = open_unruly(kind);
		for (int round = 0; round < 4; round++) {
			cr_assert_eq(run_text(executor, "o").code, SIGSEGV);
			expect_status(executor, "k(", 255);
			expect_status(executor, "()", 0);
		}
		executor_destroy(executor);
	}
}

Test(survival, any_process_may_be_killed_from_outside)
{
	adopt_orphans();
	FOR_EACH_KIND (kind) {
		struct executor *executor = open_unruly(kind);
		struct rng rng = { 1 };
		for (int round = 0; round < 20; round++) {
			pid_t pids[16];
			size_t count = size_min(find_descendants(NULL, pids, 16), 16);
			if (count)
				kill(pids[rng_below(&rng, count)], SIGKILL);
			expect_status(executor, "(", 255);
			expect_status(executor, "d)", 1);
		}
		cr_assert_eq(executor_status(executor)->kind, kind);
		executor_destroy(executor);
	}
}

Test(survival, a_slow_trial_is_announced)
{
	struct buffer said = { 0 };
	executor_destroy(open_executor(
		(struct executor_options){ .argv = COMMAND("sh", "-c", "sleep 0.4; cat"),
	                                   .kind = EXECUTOR_SPAWN,
	                                   .notice = keep_notice,
	                                   .notice_context = &said }));
	cr_expect(strstr(buffer_string(&said), "will take a while"));
	buffer_finish(&said);
}

Test(survival, a_slow_start_is_not_held_against_a_run)
{
	struct executor *executor = open_executor((struct executor_options){
		.argv = COMMAND(hazard("slow_start")), .timeout_ms = 50 });
	cr_assert_eq(executor_status(executor)->kind, FASTEST);
	struct observation seen;
	struct error err;
	cr_assert(executor_run_fresh(executor, bytes_of_string("()"), 50, &seen, NULL, &err));
	cr_assert_eq(seen.end, RUN_EXITED);
	expect_status(executor, "()", 0);
	executor_destroy(executor);
}

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
	interrupted = signal;
}

Test(survival, an_interruption_ends_the_wait)
{
	signal(SIGALRM, interrupt);
	FOR_EACH_KIND (kind) {
		interrupted = 0;
		struct executor *executor = open_executor((struct executor_options){
			.argv = COMMAND(hazard("unruly")),
			.kind = kind,
			.timeout_ms = 1000000,
			.interrupted = &interrupted,
		});
		struct bytes endless = bytes_of_string("l");
		struct observation seen;
		struct error err;
		ualarm(20000, 0);
		cr_assert_not(executor_run(executor, &endless, 1, RUN_PLAIN, &seen, &err));
		cr_assert_str_eq(err.message, "interrupted");
		executor_destroy(executor);
	}
}

static bool start_lanes(struct executor *executor)
{
	struct watcher *watcher = executor_watcher(executor);
	struct bytes input = bytes_of_string("()");
	struct observation seen;
	struct trace trace;
	struct error err;
	return executor_observe(executor, &err) &&
	       (!watcher_is_active(watcher) ||
	        watcher_trace(watcher, &input, 1, &seen, &trace, &err));
}

static _Noreturn void control_until_killed(const char *program, enum executor_kind kind,
                                           bool observes, const char *text, int ready_fd)
{
	struct error err;
	const struct bytes_list no_names = { 0 };
	struct executor_options options = { COMMAND(program), .kind = kind,
		                            .coverage =
		                                    observes ? coverage_create(&no_names) : NULL };
	struct executor *executor = executor_create(&options, &err);
	struct bytes input = bytes_of_string(text);
	struct observation seen;
	if (executor && (!observes || start_lanes(executor)) && write(ready_fd, "", 1) == 1)
		while (executor_run(executor, &input, 1, RUN_PLAIN, &seen, &err))
			;
	_exit(1);
}

Test(survival, nothing_outlives_a_killed_controller, .timeout = 50)
{
	static const char *const texts[] = { "w", "l", "s", "d", "()" };
	const char *program = hazard("unruly");
	const char *temporary = sandbox_path("tmp");
	cr_assert_eq(mkdir(temporary, 0700), 0);
	setenv("AFL_TMPDIR", temporary, 1);
	adopt_orphans();
	struct rng rng = { 1 };
	for (int round = 0; round < 30; round++) {
		int ready[2];
		cr_assert_eq(pipe(ready), 0);
		pid_t controller = fork();
		cr_assert_geq(controller, 0);
		if (controller == 0)
			control_until_killed(program,
			                     FASTEST + round % (EXECUTOR_SPAWN - FASTEST + 1),
			                     round % 2, texts[round % 5], ready[1]);
		char byte;
		close(ready[1]);
		cr_assert_eq(read(ready[0], &byte, 1), 1);
		close(ready[0]);
		usleep((useconds_t)rng_below(&rng, 10000));
		kill(controller, SIGKILL);
		/* A survivor would keep this waiting until the test's time limit. */
		while (wait(NULL) > 0)
			;
	}
	cr_assert_eq(rmdir(temporary), 0, "a scratch folder was left");
}

/* Whether confinement_kill reaches the kernel, which here stops the caller instead of obeying. */
static bool tries_to_kill(pid_t pid, bool whole_group)
{
	pid_t child = fork();
	if (child == 0) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 });
		scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
		if (seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, SCMP_SYS(kill), 0) != 0 ||
		    seccomp_load(filter) != 0)
			_exit(1);
		confinement_kill(pid, whole_group);
		_exit(0);
	}
	int status;
	cr_assert_eq(waitpid(child, &status, 0), child);
	cr_assert(WIFSIGNALED(status) || WEXITSTATUS(status) == 0);
	return WIFSIGNALED(status);
}

Test(survival, clean_up_never_signals_every_process_or_its_own_group)
{
	for (pid_t pid = -1; pid <= 1; pid++)
		cr_assert(!tries_to_kill(pid, false) && !tries_to_kill(pid, true));
	cr_assert(tries_to_kill(getpid(), false));
}
