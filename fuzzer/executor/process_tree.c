#include "executor/process_tree.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"

enum {
	/* An interruption that arrives just before a wait is noticed this much later. */
	POLL_SLICE_MS = 100,
	PIPE_BYTES = 64 << 10,
};

void close_if_open(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static bool start_keeper(struct process_tree *tree, struct error *err)
{
	int channel[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) != 0)
		return fail_errno(err, "cannot make a channel to the target's keeper");
	tree->channel_fd = channel[0];
	tree->setup.channel_fd = channel[1];
	pid_t keeper = fork();
	if (keeper == 0)
		keeper_run(&tree->setup);
	bool started = keeper > 0 || fail_errno(err, "cannot start the target's keeper");
	close(channel[1]);
	tree->keeper = started ? keeper : 0;
	return started;
}

static void send_command(const struct process_tree *tree, struct keeper_command command)
{
	/* A failure shows as the end of the channel. */
	while (send(tree->channel_fd, &command, sizeof command, MSG_NOSIGNAL) < 0 && errno == EINTR)
		;
}

static void reap_keeper(struct process_tree *tree)
{
	while (tree->keeper > 0 && waitpid(tree->keeper, NULL, 0) < 0 && errno == EINTR)
		;
	tree->keeper = 0;
	close_if_open(&tree->channel_fd);
}

bool tree_init(struct process_tree *tree, const struct launch *launch, const int *shim_fds,
               struct error *err)
{
	*tree = (struct process_tree){
		.setup = { .launch = launch, .output_fds = { -1, -1 }, .shim_fds = shim_fds },
		.channel_fd = -1,
		.output_fds = { -1, -1 },
	};
	void *notes = mmap(NULL, sizeof *tree->setup.notes, PROT_READ | PROT_WRITE,
	                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (notes == MAP_FAILED)
		return fail_errno(err, "cannot map the memory to share with the target's keeper");
	tree->setup.notes = notes;
	for (int stream = 0; stream < CAPTURE_STREAMS; stream++) {
		int ends[2];
		if (pipe2(ends, O_CLOEXEC) != 0)
			return fail_errno(err, "cannot make a pipe for the target's output");
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
		tree->output_fds[stream] = ends[0];
		tree->setup.output_fds[stream] = ends[1];
	}
	return start_keeper(tree, err);
}

void tree_finish(struct process_tree *tree)
{
	if (!tree->setup.launch)
		return;
	if (tree->keeper)
		send_command(tree, (struct keeper_command){ .kind = KEEPER_QUIT });
	reap_keeper(tree);
	for (int stream = 0; stream < CAPTURE_STREAMS; stream++) {
		close_if_open(&tree->output_fds[stream]);
		close_if_open(&tree->setup.output_fds[stream]);
	}
	if (tree->setup.notes)
		munmap(tree->setup.notes, sizeof *tree->setup.notes);
	tree->setup.launch = NULL;
}

void tree_clear_notes(struct process_tree *tree)
{
	struct crash_notes *notes = tree->setup.notes;
	notes->signal = 0;
	notes->has_site = notes->carried_on = false;
}

bool tree_start(struct process_tree *tree, struct keeper_command command, struct error *err)
{
	if (!tree->keeper && !start_keeper(tree, err))
		return false;
	memset(tree->output_size, 0, sizeof tree->output_size);
	tree_clear_notes(tree);
	tree->running = true;
	command.kind = KEEPER_START;
	send_command(tree, command);
	return true;
}

/* Returns whether there may be more. */
static bool collect(struct process_tree *tree, int stream)
{
	uint8_t chunk[PIPE_BYTES];
	ssize_t size = read(tree->output_fds[stream], chunk, sizeof chunk);
	if (size > 0)
		capture_append(tree->output[stream], &tree->output_size[stream], chunk,
		               (size_t)size);
	return size == sizeof chunk;
}

static enum tree_event take_report(struct process_tree *tree)
{
	ssize_t size;
	do
		size = recv(tree->channel_fd, &tree->report, sizeof tree->report, 0);
	while (size < 0 && errno == EINTR);
	tree->running = false;
	for (int stream = 0; stream < CAPTURE_STREAMS; stream++)
		while (collect(tree, stream))
			;
	if (size == sizeof tree->report)
		return TREE_ENDED;
	reap_keeper(tree);
	return TREE_LOST;
}

static int slice_ms(uint64_t deadline_us)
{
	uint64_t now_us = clock_now_us();
	if (now_us >= deadline_us)
		return 0;
	uint64_t left_ms = (deadline_us - now_us + 999) / 1000;
	return left_ms < POLL_SLICE_MS ? (int)left_ms : POLL_SLICE_MS;
}

enum tree_event tree_wait(struct process_tree *tree, int fd, uint64_t deadline_us)
{
	/* poll looks in this order, so output printed before a reply is seen with that reply. */
	enum {
		ASKED,
		KEEPER,
		STREAMS
	};
	struct pollfd events[] = {
		[ASKED] = { .fd = fd, .events = POLLIN },
		[KEEPER] = { .fd = tree->channel_fd, .events = POLLIN },
		[STREAMS + CAPTURE_OUT] = { .fd = tree->output_fds[CAPTURE_OUT], .events = POLLIN },
		[STREAMS + CAPTURE_ERR] = { .fd = tree->output_fds[CAPTURE_ERR], .events = POLLIN },
	};
	const volatile sig_atomic_t *interrupted = tree->setup.launch->interrupted;
	for (;;) {
		if (interrupted && *interrupted)
			return TREE_INTERRUPTED;
		int wait_ms = slice_ms(deadline_us);
		if (poll(events, COUNT_OF(events), wait_ms) < 0)
			continue;
		for (int stream = 0; stream < CAPTURE_STREAMS; stream++)
			if (events[STREAMS + stream].revents)
				while (collect(tree, stream) && events[ASKED].revents &&
				       clock_now_us() < deadline_us)
					;
		if (events[ASKED].revents)
			return TREE_READABLE;
		if (events[KEEPER].revents)
			return take_report(tree);
		if (wait_ms == 0)
			return TREE_DEADLINE;
	}
}

void tree_kill(struct process_tree *tree)
{
	if (!tree->running)
		return;
	send_command(tree, (struct keeper_command){ .kind = KEEPER_KILL });
	take_report(tree);
}

pid_t tree_target_pid(const struct process_tree *tree)
{
	char *path = alloc_format("/proc/%d/task/%d/children", tree->keeper, tree->keeper);
	struct buffer children = { 0 };
	struct error ignored;
	bool listed = file_read(path, PIPE_BYTES, &children, &ignored);
	pid_t pid = listed ? (pid_t)strtol(buffer_string(&children), NULL, 10) : 0;
	buffer_finish(&children);
	free(path);
	return pid;
}

struct observation tree_observe(const struct process_tree *tree, int wait_status)
{
	struct observation observation = {
		.end = WIFEXITED(wait_status) ? RUN_EXITED : RUN_SIGNALED,
		.code = WIFEXITED(wait_status)
		                ? launch_status(tree->setup.launch, WEXITSTATUS(wait_status))
		                : WTERMSIG(wait_status),
		.out = { tree->output[CAPTURE_OUT], tree->output_size[CAPTURE_OUT] },
		.err = { tree->output[CAPTURE_ERR], tree->output_size[CAPTURE_ERR] },
		.read_extent = READ_EXTENT_UNKNOWN,
	};
	/* The limit on file size is ours, so meeting it is no crash. It is a run that was cut off.
	 */
	if (observation.end == RUN_SIGNALED && observation.code == SIGXFSZ) {
		observation.end = RUN_TIMED_OUT;
		observation.code = 0;
	}
	const struct crash_notes *notes = tree->setup.notes;
	if (notes->signal && observation.end != RUN_SIGNALED) {
		observation.end = RUN_SIGNALED;
		observation.code = notes->signal;
	}
	observation.site = notes->has_site ? &notes->site : NULL;
	observation.carried_on = notes->carried_on;
	return observation;
}

struct observation tree_time_out(struct process_tree *tree)
{
	tree_kill(tree);
	struct observation observation = tree_observe(tree, 0);
	if (observation.end != RUN_SIGNALED)
		observation.end = RUN_TIMED_OUT;
	return observation;
}
