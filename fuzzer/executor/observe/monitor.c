#include "executor/observe/monitor.h"

#include <stdlib.h>

#include "base/alloc.h"

enum {
	/* A run that observing has spoiled is repeated in a fresh process, so these only weigh that
	 * cost. They are counts among all runs so far, since a search dwells on one input at a
	 * time. */
	INTRUSIONS_TO_DROP_A_MODULE = 16,
	RUNS_PER_INTRUSION = 64,
	DISTURBED_RUNS_TO_GIVE_UP = 16,
	RUNS_PER_DISTURBED_RUN = 4,
	/* While no module counts, an input may yet load one or lead into one. */
	RUNS_TO_WAIT_FOR_A_MODULE = 16384,
};

static const char *const troubles[SHIM_TROUBLE_COUNT] = {
	[SHIM_TROUBLE_FORBIDDEN] = "this host does not let code be changed in memory",
	[SHIM_TROUBLE_CODE_CHANGED] = "the target changes that code",
	[SHIM_TROUBLE_CODE_READ] = "the target reads that code, or keeps data among it",
};

static void notice(const struct monitor *monitor, const char *line)
{
	if (monitor->options->notice && line[0])
		monitor->options->notice(monitor->options->notice_context, line);
}

void monitor_give_up(struct monitor *monitor, const char *reason)
{
	if (!coverage_end(monitor->planner->coverage))
		return;
	const char *lead = monitor->options->needs_coverage
	                           ? "blocks and comparisons cannot be seen: "
	                           : "going on without blocks and comparisons: ";
	char *line = alloc_format("%s%s", lead, reason);
	notice(monitor, line);
	free(line);
}

void monitor_count_run(struct monitor *monitor, const struct server *server,
                       const struct shim_run *run)
{
	if (server->watch != SHIM_WATCH_ANY || !monitor->ladder->is_observed)
		return;
	monitor->runs++;
	struct shim_observer *observer = &server->shared->observer;
	uint64_t intrusions =
		run->intrusion ? ++monitor->intrusions[run->intruded_module % PLAN_MAX_MODULES] : 0;
	if (intrusions >= INTRUSIONS_TO_DROP_A_MODULE &&
	    intrusions * RUNS_PER_INTRUSION >= monitor->runs) {
		observer->trouble = run->intrusion;
		observer->troubled_module = run->intruded_module;
	}
}

/* Gives up with the cause if that leaves nothing to observe, so that the user gets one line. */
static void tell_of_loss(struct monitor *monitor, const char *cause)
{
	if (planner_has_blocks(monitor->planner) ||
	    coverage_unmatched_name(monitor->planner->coverage))
		notice(monitor, cause);
	else
		monitor_give_up(monitor, cause[0] ? cause : "no loaded file is to be observed");
}

/* True if it was in the plan. */
static bool drop_module(struct monitor *monitor, size_t index, enum shim_trouble trouble)
{
	const struct code_module *code = monitor->planner->modules[index].code;
	if (!code)
		return false;
	planner_drop_module(monitor->planner, index);
	if (coverage_drop(monitor->planner->coverage, code)) {
		char *line = alloc_format("%s is not observed: %s", basename(code->path),
		                          troubles[trouble]);
		tell_of_loss(monitor, line);
		free(line);
	}
	return true;
}

/* The target names them from its own working folder. True if they add blocks. */
static bool add_new_modules(struct monitor *monitor, struct shim_observer *observer)
{
	bool has_more_blocks = false;
	struct error last_loss = { "" };
	for (size_t i = 0; i < size_min(observer->new_module_count, SHIM_MAX_NEW_MODULES); i++) {
		const struct shim_new_module *entry = &observer->new_modules[i];
		const char *folder =
			entry->path[0] == '/' ? "" : monitor->ladder->launch.scratch.work;
		char *path = alloc_format("%s/%.*s", folder, (int)sizeof entry->path, entry->path);
		char *real = realpath(path, NULL);
		struct error loss;
		has_more_blocks |= planner_add_module(monitor->planner, real ? real : path,
		                                      entry->file, &loss);
		if (loss.message[0]) {
			notice(monitor, last_loss.message);
			last_loss = loss;
		}
		free(real);
		free(path);
	}
	observer->new_module_count = 0;
	tell_of_loss(monitor, last_loss.message);
	return has_more_blocks;
}

/* True if another executor has dropped a module of this plan. */
static bool follow_other_executors(struct monitor *monitor)
{
	struct planner *planner = monitor->planner;
	unsigned losses = coverage_loss_count(planner->coverage);
	bool shrank = false;
	for (size_t i = 0; losses != monitor->losses_seen && i < planner->module_count; i++) {
		const struct code_module *code = planner->modules[i].code;
		if (code && !coverage_observes(planner->coverage, code)) {
			planner_drop_module(planner, i);
			shrank = true;
		}
	}
	monitor->losses_seen = losses;
	return shrank;
}

static void weigh_costs(struct monitor *monitor)
{
	struct coverage *coverage = monitor->planner->coverage;
	uint64_t disturbed = monitor->ladder->disturbed_runs;
	if (disturbed >= DISTURBED_RUNS_TO_GIVE_UP &&
	    disturbed * RUNS_PER_DISTURBED_RUN >= monitor->runs)
		monitor_give_up(monitor, "the target handles traps or faults of its own, runs "
		                         "another program, or ends without its C library");
	if (monitor->runs < RUNS_TO_WAIT_FOR_A_MODULE || coverage_totals(coverage).total > 0)
		return;
	const char *name = coverage_unmatched_name(coverage);
	if (name) {
		char *reason = alloc_format("the target has loaded no file named like %s", name);
		monitor_give_up(monitor, reason);
		free(reason);
	}
	/* Otherwise the user has been told why the program is not observed. */
	coverage_end(coverage);
}

enum plan_change monitor_review(struct monitor *monitor, struct server *const *servers,
                                size_t count)
{
	struct coverage *coverage = monitor->planner->coverage;
	bool grew = false;
	bool shrank = follow_other_executors(monitor);
	for (size_t i = 0; i < count && !coverage_has_ended(coverage); i++) {
		if (!servers[i]->shared)
			continue;
		struct shim_observer *observer = &servers[i]->shared->observer;
		enum shim_trouble trouble = observer->trouble % SHIM_TROUBLE_COUNT;
		observer->trouble = SHIM_TROUBLE_NONE;
		if (trouble == SHIM_TROUBLE_FORBIDDEN)
			monitor_give_up(monitor, troubles[trouble]);
		else if (trouble)
			shrank |= drop_module(monitor, observer->troubled_module % PLAN_MAX_MODULES,
			                      trouble);
		if (observer->new_module_count > 0 && !coverage_has_ended(coverage))
			grew |= add_new_modules(monitor, observer);
	}
	/* The runs that a dropped module has spoiled are not held against the others. */
	if (shrank)
		monitor->ladder->disturbed_runs = 0;
	weigh_costs(monitor);
	if (coverage_has_ended(coverage))
		return PLAN_ENDED;
	if (shrank)
		return PLAN_SHRANK;
	return grew ? PLAN_GREW : PLAN_UNCHANGED;
}
