#include "executor/persistent.h"

#include "base/clock.h"

enum {
	/* The worker keeps the time limit itself, in processor time. This is for a worker that is
	 * stopped or stuck, so it is far beyond what a busy machine adds. */
	STALL_FACTOR = 4,
	STALL_GRACE_MS = 2000,
	TIME_UNITS_PER_US = 3100 >> SHIM_CYCLE_SHIFT, /* on a usual processor */
};

/* Copies in as many inputs from first on as fit and can be delivered. Returns where it stopped. */
static size_t load_inputs(struct server *server, const struct run_batch *batch, size_t first)
{
	struct shim_shared *shared = server->shared;
	uint32_t used = 0;
	size_t end = first;
	for (; end < batch->count; end++) {
		struct bytes input = batch->inputs[end];
		if (input.size > SHIM_INPUT_BYTES - used ||
		    !target_can_take(&server->launch->target, input))
			break;
		if (input.size)
			memcpy(shared->inputs + used, input.data, input.size);
		shared->runs[end] = (struct shim_run){
			.input = { used, (uint32_t)input.size },
			.trickled = batch->mode == RUN_TRICKLE ? server_count_trickled(input) : 0,
		};
		used += (uint32_t)input.size;
	}
	return end;
}

/* The target can write to the shared memory by accident, so nothing in it is trusted. */
static bool take_output(const struct shim_shared *shared, const struct shim_run *run, int stream,
                        struct bytes *output)
{
	struct shim_span span = run->output[stream];
	if (span.size > CAPTURE_BYTES || span.offset > sizeof shared->outputs[stream] - span.size)
		return false;
	*output = (struct bytes){ shared->outputs[stream] + span.offset, span.size };
	return true;
}

static bool take_result(const struct server *server, size_t index, struct observation *observation)
{
	const struct shim_shared *shared = server->shared;
	const struct shim_run *run = &shared->runs[index];
	*observation = (struct observation){
		.end = run->end == SHIM_RUN_TIMED_OUT ? RUN_TIMED_OUT : RUN_EXITED,
		.code = run->end == SHIM_RUN_CUT ? run->code
		                                 : launch_status(server->launch, run->code),
		.took_us = run->time / TIME_UNITS_PER_US + 1,
		.is_cut = run->end == SHIM_RUN_CUT,
		.read_extent = server_read_extent(run),
	};
	return run->end >= SHIM_RUN_EXITED && run->end <= SHIM_RUN_CUT &&
	       take_output(shared, run, CAPTURE_OUT, &observation->out) &&
	       take_output(shared, run, CAPTURE_ERR, &observation->err);
}

/* Waits for as long as the worker moves from run to run. */
static enum tree_event await_batch(struct server *server, uint32_t timeout_ms,
                                   struct shim_reply *reply)
{
	uint64_t patience_us = ((uint64_t)timeout_ms * STALL_FACTOR + STALL_GRACE_MS) * 1000;
	for (;;) {
		uint32_t current = server->shared->current;
		enum tree_event event = server_await(server, clock_now_us() + patience_us, reply);
		if (event != TREE_DEADLINE || server->shared->current <= current)
			return event;
	}
}

/* Runs first up to *end. If the worker is lost, lowers *end to the run that it was at. */
static enum server_result run_loaded(struct server *server, const struct run_batch *batch,
                                     size_t first, size_t *end, struct error *err)
{
	server->shared->current = (uint32_t)first;
	server_send(server, (struct shim_command){ (uint32_t)first, (uint32_t)*end,
	                                           batch->mode == RUN_TRICKLE, batch->timeout_ms });
	struct shim_reply reply;
	enum tree_event event = await_batch(server, batch->timeout_ms, &reply);
	if (event == TREE_READABLE && reply.kind == SHIM_BATCH_DONE)
		return SERVER_OK;

	*end = size_max(first, size_min(server->shared->current, *end - 1));
	if (event == TREE_READABLE && reply.kind == SHIM_WORKER_GONE) {
		server_send(server, (struct shim_command){ 0 });
		event = await_batch(server, batch->timeout_ms, &reply);
		if (event == TREE_READABLE && reply.kind == SHIM_READY)
			return SERVER_OK;
	}
	server_stop(server);
	return event == TREE_INTERRUPTED ? server_result_of(event, err) : SERVER_OK;
}

enum server_result persistent_run(struct server *server, const struct run_batch *batch,
                                  int *deferred_for, struct error *err)
{
	struct shim_shared *shared = server->shared;
	if (!scratch_clean(&server->launch->scratch, err))
		return SERVER_BROKEN;
	memset(shared->output_used, 0, sizeof shared->output_used);
	shared->cut_count = batch->cuts ? (uint32_t)batch->cuts->trusted_count : 0;
	if (batch->cuts)
		memcpy(shared->cuts, batch->cuts->trusted, sizeof shared->cuts);
	shared->wants_trails = batch->wants_trails;
	for (size_t i = 0; batch->wants_trails && i < batch->count; i++)
		shared->trails[i].count = 0;
	for (size_t first = 0; first < batch->count;) {
		enum server_result result = server_ensure_up(server, err);
		if (result != SERVER_OK)
			return result;
		size_t loaded_end = load_inputs(server, batch, first);
		size_t end = loaded_end;
		if (end > first && run_loaded(server, batch, first, &end, err) != SERVER_OK)
			return SERVER_BROKEN;

		for (size_t i = first; i < end; i++) {
			batch->answered[i] = take_result(server, i, &batch->observations[i]);
			if (!batch->answered[i]) {
				*deferred_for = shared->runs[i].code;
				continue;
			}
			server_report_run(server, i, i);
			server_overhear(server, batch->inputs[i], &batch->observations[i]);
		}
		if (end < loaded_end)
			*deferred_for = shared->runs[end].code;
		bool skip_one = end < loaded_end || end == first;
		first = end + skip_one;
	}
	return SERVER_OK;
}
