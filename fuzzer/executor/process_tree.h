/* process_tree.h: the controller's handle on a keeper, the target under it, and their output. */
#pragma once
#include "executor/keeper.h"

struct process_tree {
	struct keeper_setup setup;
	pid_t keeper; /* 0 when there is none */
	int channel_fd;
	int output_fds[CAPTURE_STREAMS];
	bool running;                /* a start has had no report yet */
	struct keeper_report report; /* of the last target that ended */
	uint32_t output_size[CAPTURE_STREAMS];
	uint8_t output[CAPTURE_STREAMS][CAPTURE_BYTES];
};

enum tree_event {
	TREE_READABLE, /* the descriptor that was asked about */
	TREE_ENDED,    /* see report */
	TREE_LOST,     /* the keeper was killed, and the target with it */
	TREE_DEADLINE,
	TREE_AT_REST, /* see waiting.h */
	TREE_INTERRUPTED,
};

/* Borrows launch and shim_fds (see keeper_setup). On failure, tree_finish must still be called. */
bool tree_init(struct process_tree *tree, const struct launch *launch, const int *shim_fds,
               struct error *err);

/* Accepts a tree that is all zeros. */
void tree_finish(struct process_tree *tree);

/* Starts the target, with an empty output. The command's kind does not matter. */
bool tree_start(struct process_tree *tree, struct keeper_command command, struct error *err);

/* Forgets what tracing has shown, as a start does. For a target that serves several runs. */
void tree_clear_notes(struct process_tree *tree);

/* Collects output until something happens. fd may be -1. When the target ends or fd is readable,
 * all that was printed before has been collected. */
enum tree_event tree_wait(struct process_tree *tree, int fd, uint64_t deadline_us);

/* Kills the target and its descendants, if they run, and waits until they are gone. */
void tree_kill(struct process_tree *tree);

/* The target's process, or 0. */
pid_t tree_target_pid(const struct process_tree *tree);

/* A wait status, the collected output and any crash that tracing has shown, as an observation,
 * valid until the output changes. */
struct observation tree_observe(const struct process_tree *tree, int wait_status);

/* Likewise, after killing a target that ran out of time. */
struct observation tree_time_out(struct process_tree *tree);

/* Closes *fd unless it is -1, and sets it to that. */
void close_if_open(int *fd);
