#include "executor/observe/lane.h"

enum {
	/* An observed run is slower, and a time-out here only loses what it would have shown. */
	TIMEOUT_FACTOR = 3,
	FORKED_GRACE_MS = 100,
};

bool lane_init(struct lane *lane, struct ladder *ladder, enum shim_watch watch,
               struct server_listener listener, struct error *err)
{
	if (!server_init(&lane->persistent, &ladder->launch, SHIM_ROLE_PERSISTENT, err) ||
	    !server_init(&lane->fork, &ladder->launch, SHIM_ROLE_FORK, err))
		return false;
	lane->persistent.watch = lane->fork.watch = watch;
	lane->persistent.listener = lane->fork.listener = listener;
	return true;
}

void lane_finish(struct lane *lane)
{
	server_finish(&lane->persistent);
	server_finish(&lane->fork);
	output_store_finish(&lane->outputs);
}

/* False if the server is not to be tried. */
static bool follow(struct server *server, const struct server *leader, enum shim_point point)
{
	if (server->point != point || !leader->launch) {
		server_stop(server);
		server->failed_starts = 0;
	}
	server->point = point;
	server->start_timeout_ms = leader->start_timeout_ms;
	return leader->launch && server->failed_starts < LADDER_MAX_FAILED_STARTS;
}

static bool run_forked(struct lane *lane, const struct ladder *ladder, struct run_request request,
                       struct observation *observation, struct error *err)
{
	if (!follow(&lane->fork, &ladder->fork, ladder->fork.point) ||
	    !target_can_take(&ladder->launch.target, request.input))
		return true;
	request.timeout_ms += ladder->start_up_ms + FORKED_GRACE_MS;
	enum server_result result = fork_run(&lane->fork, request, observation, err);
	if (result == SERVER_OK && lane->fork.shared->runs[0].is_abandoned)
		*observation = (struct observation){ .end = RUN_SKIPPED };
	else if (result == SERVER_OK)
		output_store_keep(&lane->outputs, observation);
	return result != SERVER_BROKEN;
}

bool lane_run(struct lane *lane, const struct ladder *ladder, const struct bytes *inputs,
              size_t count, struct observation *observations, struct error *err)
{
	bool answered[RUN_MAX_BATCH] = { false };
	uint32_t timeout_ms = ladder->timeout_ms * TIMEOUT_FACTOR;
	struct run_batch batch = { inputs,
		                   count,
		                   RUN_PLAIN,
		                   timeout_ms,
		                   observations,
		                   answered,
		                   lane->is_whole ? NULL : &ladder->cutter.cuts,
		                   false };
	int deferred_for;
	lane->outputs.used = 0;
	if (follow(&lane->persistent, &ladder->persistent, ladder->persistent.point) &&
	    persistent_run(&lane->persistent, &batch, &deferred_for, err) == SERVER_BROKEN)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (answered[i])
			continue;
		observations[i] = (struct observation){ .end = RUN_SKIPPED };
		struct run_request request = { inputs[i], RUN_PLAIN, timeout_ms, i };
		if (!run_forked(lane, ladder, request, &observations[i], err))
			return false;
	}
	return true;
}

bool lane_run_start_up(struct lane *lane, const struct ladder *ladder, struct error *err)
{
	follow(&lane->fork, &ladder->fork, SHIM_POINT_BEFORE_MAIN);
	struct run_request request = { .timeout_ms = lane->fork.start_timeout_ms };
	struct observation ignored;
	enum server_result result = fork_run(&lane->fork, request, &ignored, err);
	server_stop(&lane->fork);
	return result != SERVER_BROKEN;
}
