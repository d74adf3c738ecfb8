#include "executor/fork.h"

#include <sys/wait.h>

#include "base/clock.h"
#include "executor/waiting.h"

enum {
	KILL_PATIENCE_US = 1000000
};

/* Starting the server empties the input file, and writing the file may call for a new server. */
static enum server_result deliver(struct server *server, struct bytes input, struct error *err)
{
	struct scratch *scratch = &server->launch->scratch;
	do {
		enum server_result result = server_ensure_up(server, err);
		if (result != SERVER_OK)
			return result;
		if (!scratch_prepare(scratch, input, err))
			return SERVER_BROKEN;
	} while (server->input_generation != scratch->input_generation);

	struct shim_shared *shared = server->shared;
	shared->runs[0] = (struct shim_run){
		.input.size = (uint32_t)input.size,
		.read_extent = SHIM_EXTENT_UNKNOWN,
		.trickled = server_count_trickled(input),
	};
	if (server->launch->target.route == INPUT_AS_TEXT && input.size)
		memcpy(shared->inputs, input.data, input.size);
	return SERVER_OK;
}

static void start_output(struct server *server)
{
	for (int stream = 0; stream < CAPTURE_STREAMS; stream++) {
		size_t size = size_min(server->shared->preamble_size[stream], CAPTURE_BYTES);
		memcpy(server->tree.output[stream], server->shared->preamble[stream], size);
		server->tree.output_size[stream] = (uint32_t)size;
	}
}

enum server_result fork_run(struct server *server, struct run_request request,
                            struct observation *observation, struct error *err)
{
	enum server_result result = deliver(server, request.input, err);
	if (result != SERVER_OK)
		return result;
	start_output(server);
	tree_clear_notes(&server->tree);
	server_send(server,
	            (struct shim_command){ .end = 1, .trickle = request.mode == RUN_TRICKLE });

	struct shim_reply reply;
	enum tree_event event = waiting_watch_run(&server->tree, server->launch, server->reply_fd,
	                                          request.timeout_ms);
	bool is_waiting = event == TREE_AT_REST;
	event = is_waiting ? server_await(server, clock_now_us() + KILL_PATIENCE_US, &reply)
	                   : server_take_reply(server, event, &reply);
	if (event == TREE_DEADLINE) {
		*observation = tree_time_out(&server->tree);
		server_stop(server);
		server_report_run(server, 0, request.place);
		return SERVER_OK;
	}
	if (event != TREE_READABLE)
		return server_result_of(event, err);

	/* Only the keeper can be sure of catching every process that the run left behind. */
	if (reply.kind != SHIM_RUN_ENDED)
		server_stop(server);
	if (reply.kind != SHIM_RUN_ENDED && reply.kind != SHIM_RUN_LEFT_KIN)
		return SERVER_DOWN;
	is_waiting &= WIFSIGNALED(reply.value) && WTERMSIG(reply.value) == SIGKILL;
	*observation = is_waiting ? waiting_observe(&server->tree)
	                          : tree_observe(&server->tree, reply.value);
	observation->read_extent = server_read_extent(&server->shared->runs[0]);
	server_report_run(server, 0, request.place);
	/* The shim abandons an observed run that meets a fault with a handler of its own. */
	const struct observation unsure = { .end = RUN_SIGNALED };
	server_overhear(server, request.input,
	                server->shared->runs[0].is_abandoned ? &unsure : observation);
	return SERVER_OK;
}
