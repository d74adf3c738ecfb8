#include "executor/spawn.h"

#include "base/clock.h"

enum {
	MAX_KEEPER_LOSSES = 3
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

bool spawn_run(struct process_tree *tree, struct launch *launch, struct run_request request,
               bool traced, struct observation *observation, struct error *err)
{
	enum tree_event event = TREE_LOST;
	for (int tries = 0; event == TREE_LOST && tries < MAX_KEEPER_LOSSES; tries++) {
		if (!scratch_prepare(&launch->scratch, request.input, err) ||
		    !tree_start(tree, traced ? KEEPER_START_TRACED : KEEPER_START, err))
			return false;
		event = tree_wait(tree, -1, clock_now_us() + (uint64_t)request.timeout_ms * 1000);
	}
	switch (event) {
	case TREE_ENDED:
		if (tree->report.start_errno)
			return explain_failed_start(launch, tree->report.start_errno, err);
		*observation = tree_observe(tree, tree->report.wait_status);
		if (request.mode == RUN_TRICKLE && launch->target.route == INPUT_BY_STDIN)
			observation->read_extent =
				extent_from_offset(tree->report.stdin_offset, request.input.size);
		return true;
	case TREE_DEADLINE:
		*observation = tree_time_out(tree);
		return true;
	case TREE_INTERRUPTED:
		tree_kill(tree);
		return fail(err, "interrupted");
	default:
		return fail(err, "the process that starts the target keeps dying");
	}
}
