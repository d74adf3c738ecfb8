/* spawn.h: a new process for each input. It is the standard that the other executors must meet. */
#pragma once
#include "executor/process_tree.h"

/* One run to make. */
struct run_request {
	struct bytes input;
	enum run_mode mode;
	uint32_t timeout_ms;
	size_t place; /* in its batch */
};

/* Whether a run is still held open for processes that outlive its first. That stops for a target
 * that mostly leaves them running. */
bool spawn_waits_for_kin(const struct launch *launch);

/* tree was made with no shim. The observation is valid until the tree next starts. False if the
 * target cannot be started, or on an interruption. */
bool spawn_run(struct process_tree *tree, struct launch *launch, struct run_request request,
               enum tracing tracing, const struct run_setting *setting,
               struct observation *observation, struct error *err);
