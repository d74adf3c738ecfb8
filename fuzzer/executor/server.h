/* server.h: the controller's handle on a target that the shim has stopped and serves copies of. */
#pragma once
#include "executor/process_tree.h"

struct server;

/* Hears of each run that a server has answered, while the run's log is still in shared memory. */
struct server_listener {
	/* May be NULL. input is the run's place in its batch. */
	void (*ran)(void *context, const struct server *server, const struct shim_run *run,
	            size_t input);
	void *context;
};

struct server {
	struct process_tree tree;
	struct launch *launch;
	enum shim_role role;
	enum shim_point point; /* these four may be changed while it is stopped */
	enum shim_watch watch;
	enum tracing tracing;
	enum guard_layout guard;
	bool is_aside; /* its runs give no verdicts, and are overheard; true at first */
	struct server_listener listener;
	int shim_fds[KEEPER_SHIM_FDS];
	int command_fd;
	int reply_fd;
	struct shim_shared *shared;
	bool up;
	unsigned input_generation; /* of the input file that it was started with */
	uint32_t start_timeout_ms;
	const char *obstacle;   /* why it last failed to start, as a clause */
	bool ended_early;       /* that was because the target ended */
	unsigned failed_starts; /* in a row */
};

/* What came of asking a server for something. */
enum server_result {
	SERVER_OK,
	SERVER_DOWN,   /* it died or would not start; another way must serve */
	SERVER_BROKEN, /* our own failure, or an interruption: see err */
};

/* Starts no target yet. On failure, server_finish must still be called. */
bool server_init(struct server *server, struct launch *launch, enum shim_role role,
                 struct error *err);

/* Accepts a server that is all zeros. */
void server_finish(struct server *server);

/* Starts the target if it is not up, and waits until the shim has stopped it. */
enum server_result server_ensure_up(struct server *server, struct error *err);

void server_stop(struct server *server);

void server_send(const struct server *server, struct shim_command command);

/* Waits for a reply, which is there with TREE_READABLE. Any event but that and TREE_DEADLINE
 * leaves the server stopped. */
enum tree_event server_await(struct server *server, uint64_t deadline_us, struct shim_reply *reply);

/* Likewise, for a caller that has done the waiting. */
enum tree_event server_take_reply(struct server *server, enum tree_event event,
                                  struct shim_reply *reply);

/* What such an event means for the request. */
enum server_result server_result_of(enum tree_event event, struct error *err);

/* Tells the listener of shared->runs[slot]. */
void server_report_run(const struct server *server, size_t slot, size_t input);

/* Passes on a response, if this server's are overheard. */
void server_overhear(const struct server *server, struct bytes input,
                     const struct observation *observation);

/* How much of the input a trickled run gets a byte at a time. The rest is padding. */
uint32_t server_count_trickled(struct bytes input);

/* A run's read extent, as an observation has it. */
size_t server_read_extent(const struct shim_run *run);
