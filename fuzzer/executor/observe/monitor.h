/* monitor.h: decide, from what the shims report, which modules can be observed and whether
 * observing is worth going on with. Each loss is told to the user once, however many executors meet
 * it. */
#pragma once
#include "executor/ladder.h"
#include "executor/observe/planner.h"

struct monitor {
	struct planner *planner;
	struct ladder *ladder;
	const struct executor_options *options;
	unsigned losses_seen; /* of the coverage's */
	uint64_t runs;
	uint64_t intrusions[PLAN_MAX_MODULES];
};

/* Of several changes, the later one in this list is reported. */
enum plan_change {
	PLAN_UNCHANGED,
	PLAN_GREW,
	PLAN_SHRANK, /* the servers must start again */
	PLAN_ENDED,
};

/* For each run that an observing server answers. */
void monitor_count_run(struct monitor *monitor, const struct server *server,
                       const struct shim_run *run);

/* Acts on what the servers have reported, and on what other executors have found. */
enum plan_change monitor_review(struct monitor *monitor, struct server *const *servers,
                                size_t count);

/* Ends observing for all who share the coverage, and says why unless it has ended before. */
void monitor_give_up(struct monitor *monitor, const char *reason);
