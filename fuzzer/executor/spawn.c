#include "executor/spawn.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "executor/refusals.h"
#include "executor/waiting.h"

enum {
	MAX_KEEPER_LOSSES = 3,
	KIN_PATIENCE_MS = 400,
	KIN_LINGERINGS_TO_GIVE_UP = 2,
	MAX_SCHEDSTAT_BYTES = 256,
	MIN_GRACE_US = 2000,
};

static bool explain_failed_start(const struct launch *launch, int cause, struct error *err)
{
	const char *advice = "";
	if (cause == ENOEXEC)
		advice = "; a script needs a #! line, and a binary must be for this processor";
	else if (cause == ENOENT)
		advice = "; the interpreter or loader that it names is missing";
	return fail(err, "cannot start %s: %s%s", launch->target.program, strerror(cause), advice);
}

/* With no shim nothing trickles, but stdio gives back at exit what it read and did not use. */
static size_t extent_from_offset(off_t offset, size_t input_size)
{
	if (offset < 0)
		return READ_EXTENT_UNKNOWN;
	return (size_t)offset < input_size ? (size_t)offset : input_size + 1;
}

bool spawn_waits_for_kin(const struct launch *launch)
{
	return !launch->options->signals_only &&
	       launch->kin.lingered < launch->kin.ended + KIN_LINGERINGS_TO_GIVE_UP;
}

static uint32_t kin_patience_ms(const struct launch *launch)
{
	if (launch->kin.does_the_work)
		return KEEPER_WAITS_FOR_EVER;
	return spawn_waits_for_kin(launch) ? KIN_PATIENCE_MS : 0;
}

static struct observation observe_report(struct process_tree *tree, struct launch *launch)
{
	const struct keeper_report *report = &tree->report;
	if (WIFSIGNALED(report->wait_status) && WTERMSIG(report->wait_status) == SIGXFSZ)
		refusals_add(launch->confinement.refusals, REFUSED_FILE_SIZE, "");
	launch->kin.ended += report->kin == KIN_ENDED;
	launch->kin.lingered += report->kin == KIN_LINGERED;
	bool kin_decide = launch->kin.does_the_work && report->wait_status == 0;
	if (report->was_killed || (kin_decide && report->kin == KIN_LINGERED))
		return tree_time_out(tree);
	return tree_observe(tree, kin_decide ? report->kin_status : report->wait_status);
}

/* How long the process has waited for a core; 0 if the kernel does not say. */
static uint64_t queued_us(pid_t process)
{
	char path[64];
	struct buffer text = { 0 };
	struct error ignored;
	snprintf(path, sizeof path, "/proc/%d/schedstat", process);
	const char *second_field = file_read(path, MAX_SCHEDSTAT_BYTES, &text, &ignored)
	                                   ? strchr(buffer_string(&text), ' ')
	                                   : NULL;
	uint64_t nanoseconds = second_field ? strtoull(second_field, NULL, 10) : 0;
	buffer_finish(&text);
	return nanoseconds / 1000;
}

/* For a run that has reached its limit: gives back the time that a busy machine took from it. */
static enum tree_event wait_out_grace(struct process_tree *tree, uint64_t grace_us)
{
	uint64_t limit_us = clock_now_us();
	enum tree_event event = TREE_DEADLINE;
	while (event == TREE_DEADLINE) {
		uint64_t until_us = limit_us + size_min(queued_us(tree_target_pid(tree)), grace_us);
		if (until_us < clock_now_us() + MIN_GRACE_US)
			break;
		event = tree_wait(tree, -1, until_us);
	}
	return event;
}

bool spawn_run(struct process_tree *tree, struct launch *launch, struct run_request request,
               enum tracing tracing, const struct run_setting *setting,
               struct observation *observation, struct error *err)
{
	struct keeper_command start = { KEEPER_START, tracing, kin_patience_ms(launch), *setting };
	enum tree_event event = TREE_LOST;
	for (int tries = 0; event == TREE_LOST && tries < MAX_KEEPER_LOSSES; tries++) {
		launch->confinement.refusals->count = 0;
		if (!scratch_prepare(&launch->scratch, request.input, err) ||
		    !tree_start(tree, start, err))
			return false;
		event = waiting_watch_run(tree, launch, -1, request.timeout_ms);
	}
	if (event == TREE_DEADLINE && setting->grace_ms)
		event = wait_out_grace(tree, setting->grace_ms * UINT64_C(1000));
	switch (event) {
	case TREE_ENDED:
		if (tree->report.start_errno)
			return explain_failed_start(launch, tree->report.start_errno, err);
		*observation = observe_report(tree, launch);
		if (request.mode == RUN_TRICKLE && launch->target.route == INPUT_BY_STDIN)
			observation->read_extent =
				extent_from_offset(tree->report.stdin_offset, request.input.size);
		return true;
	case TREE_AT_REST:
		*observation = waiting_observe(tree);
		return true;
	case TREE_DEADLINE:
		tree_kill(tree);
		*observation = observe_report(tree, launch);
		return true;
	case TREE_INTERRUPTED:
		tree_kill(tree);
		return fail(err, "interrupted");
	default:
		return fail(err, "the process that starts the target keeps dying");
	}
}
