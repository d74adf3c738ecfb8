#include "executor/guarded.h"

enum {
	/* Each allocation and each free may take a system call. */
	TIMEOUT_FACTOR = 8
};

static bool init_lane(struct lane *lane, struct ladder *ladder, struct error *err)
{
	if (!lane_init(lane, ladder, SHIM_WATCH_NOTHING, (struct server_listener){ 0 }, err))
		return false;
	lane->persistent.is_aside = lane->fork.is_aside = false;
	lane->is_whole = true;
	lane->fork.tracing = ladder->launch.tracing;
	return true;
}

bool guarded_init(struct guarded_lanes *lanes, struct ladder *ladder, struct error *err)
{
	return !ladder->fork.launch ||
	       (init_lane(&lanes->at_end, ladder, err) && init_lane(&lanes->at_start, ladder, err));
}

void guarded_finish(struct guarded_lanes *lanes)
{
	lane_finish(&lanes->at_end);
	lane_finish(&lanes->at_start);
	output_store_finish(&lanes->outputs);
}

static void set_layout(struct server *server, enum guard_layout layout)
{
	if (server->guard == layout)
		return;
	server_stop(server);
	server->guard = layout;
	server->failed_starts = 0;
}

static bool run_in_lane(struct lane *lane, struct ladder *ladder, enum guard_layout layout,
                        const struct bytes *inputs, size_t count, struct observation *observations,
                        struct error *err)
{
	set_layout(&lane->persistent, layout);
	set_layout(&lane->fork, layout);
	uint32_t timeout_ms = ladder->timeout_ms;
	ladder->timeout_ms *= TIMEOUT_FACTOR;
	bool ran = lane_run(lane, ladder, inputs, count, observations, err);
	ladder->timeout_ms = timeout_ms;
	return ran;
}

bool guarded_run(struct guarded_lanes *lanes, struct ladder *ladder, enum guard_layout layout,
                 const struct bytes *inputs, size_t count, struct observation *observations,
                 struct error *err)
{
	struct lane *lane = layout == GUARD_AT_START ? &lanes->at_start : &lanes->at_end;
	bool has_servers = lane->fork.launch;
	if (has_servers && !run_in_lane(lane, ladder, layout, inputs, count, observations, err))
		return false;

	/* A heap error at start-up keeps the servers from starting, and shows here. */
	const struct run_setting setting = { .guard = layout, .is_hasty = true };
	lanes->outputs.used = 0;
	for (size_t i = 0; i < count; i++) {
		struct run_request request = { inputs[i], RUN_PLAIN,
			                       ladder->timeout_ms * TIMEOUT_FACTOR, i };
		if ((!has_servers || observations[i].end == RUN_SKIPPED) &&
		    !ladder_spawn_with(ladder, request, &setting, &observations[i], &lanes->outputs,
		                       err))
			return false;
	}
	return true;
}
