#include "executor/waiting.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/complaint.h"
#include "executor/census.h"

enum {
	FIRST_LOOK_US = 1000,
	/* A target that wakes now and then may be caught awake. */
	LOOKS_AT_THE_LIMIT = 4,
};

struct watch {
	struct process_tree *tree;
	struct launch *launch;
	int fd;
	struct census census;
};

static void notice(const struct launch *launch, const char *line)
{
	if (launch->options->notice)
		launch->options->notice(launch->options->notice_context, line);
}

static bool complains(const struct process_tree *tree)
{
	struct observation so_far = tree_observe(tree, 0);
	return text_complains(so_far.err) || text_complains(so_far.out);
}

/* Threads that hand work to each other can all be seen asleep, so that takes two looks. */
static enum activity look(struct watch *watch)
{
	const struct process_tree *tree = watch->tree;
	struct census last = watch->census;
	watch->census = census_take(tree->setup.shim_fds ? tree_target_pid(tree) : tree->keeper,
	                            watch->launch->confinement.options.allow_network);
	bool has_stirred = last.activity != ACTIVITY_BLOCKED || last.sleeps != watch->census.sleeps;
	return watch->census.activity == ACTIVITY_BLOCKED && has_stirred ? ACTIVITY_DOZING
	                                                                 : watch->census.activity;
}

/* Looks ever less often, from first_us on. */
static enum tree_event await_blocking(struct watch *watch, uint64_t first_us, uint64_t deadline_us)
{
	for (uint64_t next_us = first_us, step_us = FIRST_LOOK_US;; step_us += step_us / 4) {
		enum tree_event event =
			tree_wait(watch->tree, watch->fd, size_min(next_us, deadline_us));
		if (event != TREE_DEADLINE || next_us >= deadline_us)
			return event;
		enum activity activity = look(watch);
		if (activity == ACTIVITY_DOZING && watch->census.activity == ACTIVITY_BLOCKED)
			activity = look(watch);
		if (activity == ACTIVITY_BLOCKED)
			return TREE_AT_REST;
		next_us = clock_now_us() + step_us;
	}
}

static enum tree_event await_dozing(struct watch *watch)
{
	enum tree_event event = TREE_DEADLINE;
	for (int i = 0; event == TREE_DEADLINE && i < LOOKS_AT_THE_LIMIT; i++)
		event = look(watch) == ACTIVITY_BUSY
		                ? tree_wait(watch->tree, watch->fd, clock_now_us() + FIRST_LOOK_US)
		                : TREE_AT_REST;
	return event;
}

/* For a run that has waited out the full limit. Says whether that is its answer. */
static bool decide(const struct watch *watch)
{
	struct waiting_record *record = &watch->launch->waiting;
	if (record->meaning == WAITING_UNDECIDED && !complains(watch->tree)) {
		record->meaning = WAITING_ACCEPTS;
		notice(watch->launch,
		       "the target stays open, idle and with no complaint, and has never exited "
		       "with "
		       "status 0, so that counts as accepting. --waiting hang makes it a hang");
	} else if (record->meaning != WAITING_ACCEPTS && !record->was_mentioned) {
		record->was_mentioned = true;
		notice(watch->launch,
		       "the target stays open and idle on some inputs, which counts as "
		       "a hang. If that is how it answers, add --waiting accept");
	}
	return record->meaning == WAITING_ACCEPTS;
}

enum tree_event waiting_watch_run(struct process_tree *tree, struct launch *launch, int fd,
                                  uint32_t timeout_ms)
{
	const struct waiting_record *record = &launch->waiting;
	uint64_t start_us = clock_now_us();
	uint64_t deadline_us = start_us + (uint64_t)timeout_ms * 1000;
	bool may_decide = !tree->setup.shim_fds && timeout_ms >= record->full_timeout_ms &&
	                  launch->options->waiting != WAITING_HANGS &&
	                  (record->meaning == WAITING_UNDECIDED || !record->was_mentioned);
	if (record->meaning != WAITING_ACCEPTS && !may_decide)
		return tree_wait(tree, fd, deadline_us);

	struct watch watch = { tree, launch, fd, { .activity = ACTIVITY_BUSY } };
	uint64_t patience_us = record->meaning == WAITING_ACCEPTS
	                               ? FIRST_LOOK_US
	                               : (uint64_t)record->full_timeout_ms * 1000;
	enum tree_event event = await_blocking(&watch, start_us + patience_us, deadline_us);
	if (event == TREE_DEADLINE)
		event = await_dozing(&watch);
	if (event != TREE_AT_REST)
		return event;
	/* It may have printed since the last wait. */
	event = tree_wait(tree, fd, 0);
	if (event != TREE_DEADLINE)
		return event;
	if (!decide(&watch))
		return tree_wait(tree, fd, deadline_us);
	/* Sparing the server saves a start. Parents go first, or they would report on their
	 * children. */
	for (size_t i = 0; tree->setup.shim_fds && i < watch.census.count; i++)
		confinement_kill(watch.census.processes[i], false);
	if (!tree->setup.shim_fds)
		tree_kill(tree);
	return TREE_AT_REST;
}

struct observation waiting_observe(const struct process_tree *tree)
{
	struct observation observation = tree_observe(tree, 0);
	observation.is_waiting = observation.end == RUN_EXITED;
	if (observation.is_waiting)
		observation.code = complains(tree);
	return observation;
}

void waiting_learn(struct launch *launch, const struct observation *observations, size_t count)
{
	struct waiting_record *record = &launch->waiting;
	if (record->meaning == WAITING_HANGS || record->is_settled)
		return;
	size_t i = 0;
	while (i < count && (observations[i].end != RUN_EXITED || observations[i].code != 0 ||
	                     observations[i].is_waiting))
		i++;
	if (i == count)
		return;
	if (record->meaning == WAITING_ACCEPTS) {
		record->was_mentioned = true;
		notice(launch,
		       "the target has now exited with status 0, so staying open counts as a "
		       "hang from here on. Inputs that were saved as valid before may be such "
		       "hangs. Settle it with --waiting hang or --waiting accept");
	}
	record->meaning = WAITING_HANGS;
}
