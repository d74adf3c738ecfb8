/* Kernels that lack a feature, imitated by a filter that refuses it to this test's processes. */
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/executor/observed.h"
#include "tests/executor/old_landlock.h"

static void refuse(int call, int error, unsigned comparisons, struct scmp_arg_cmp comparison)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	cr_assert_eq(seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(error), call, comparisons,
	                                    &comparison),
	             0);
	cr_assert_eq(seccomp_load(filter), 0);
	seccomp_release(filter);
}

Test(old_kernels, without_syscall_dispatch_the_target_is_forked_before_main)
{
	refuse(SCMP_SYS(prctl), EINVAL, 1, SCMP_A0(SCMP_CMP_EQ, PR_SET_SYSCALL_USER_DISPATCH));
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("reader"), "getc"),
		.chosen = EXECUTOR_FORK,
		.reason = "forked before main",
	});
}

Test(old_kernels, without_a_protection_key_code_is_opened_page_by_page)
{
	refuse(SCMP_SYS(pkey_alloc), ENOSPC, 0, SCMP_A0(SCMP_CMP_EQ, 0));
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		observed_init(&observed,
		              (struct executor_options){ COMMAND(hazard("meddler"), "", ""),
		                                         .kind = kind },
		              NULL);
		expect_status(observed.executor, "!l", 0);
		explore_exactly(observed.executor, LIST("!w", "!l"));
		cr_assert_eq(
			inputs_that_hit(observed.watcher, observed_block(&observed, "latecomer")),
			2);
		cr_assert_gt(trace_exactly(&observed, "!l").count, 0);
		observed_finish(&observed);
	}
}

/* Returns the notices. */
static const char *expect_bystander_spared(void)
{
	adopt_orphans();
	pid_t bystander = start_bystander();
	static struct buffer notices;
	struct executor *executor = open_executor((struct executor_options){
		.argv = COMMAND(hazard("side_effects")),
		.notice = keep_notice,
		.notice_context = &notices,
	});
	char command[32];
	snprintf(command, sizeof command, "!%d", bystander);
	expect_status(executor, command, 1);
	/* The keeper, under the same filter, can still end its own. */
	executor_destroy(executor);
	cr_assert_eq(count_descendants(), 1);
	kill(bystander, SIGKILL);
	waitpid(bystander, NULL, 0);
	return buffer_string(&notices);
}

Test(old_kernels, without_landlock_the_user_is_told_and_signals_stay_inside)
{
	refuse(SCMP_SYS(landlock_create_ruleset), ENOSYS, 0, SCMP_A0(SCMP_CMP_EQ, 0));
	cr_assert(strstr(expect_bystander_spared(), "no Landlock"));
}

Test(old_kernels, without_a_supervisor_the_user_is_told_and_kill_is_refused)
{
	pretend_landlock_abi(2);
	refuse(SCMP_SYS(seccomp), EBUSY, 1,
	       SCMP_A1(SCMP_CMP_MASKED_EQ, SECCOMP_FILTER_FLAG_NEW_LISTENER,
	               SECCOMP_FILTER_FLAG_NEW_LISTENER));
	const char *notices = expect_bystander_spared();
	cr_assert(strstr(notices, "refused kill") && strstr(notices, "truncate"), "%s", notices);
}

Test(old_kernels, without_seccomp_the_user_is_told_of_each_gap)
{
	pretend_landlock_abi(2);
	refuse(SCMP_SYS(seccomp), ENOSYS, 0, SCMP_A0(SCMP_CMP_EQ, 0));
	struct buffer notices = { 0 };
	executor_destroy(open_executor((struct executor_options){
		.argv = COMMAND("true"),
		.kind = EXECUTOR_SPAWN,
		.notice = keep_notice,
		.notice_context = &notices,
	}));
	for (const char *const *gap = LIST("network", "modes", "truncate", "signal"); *gap; gap++)
		cr_assert(strstr(buffer_string(&notices), *gap), "%s", *gap);
	buffer_finish(&notices);
}
