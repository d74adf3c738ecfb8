#include "executor/server.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "executor/libraries.h"

#define SHIM_NAME "bfuzz-shim.so"
#define LOADER_NAME "bfuzz-loader"
#define SHIM_END(fd) ((fd)-SHIM_FD_FIRST)

_Static_assert(RUN_MAX_BATCH == SHIM_MAX_BATCH, "a batch must fit the shared memory");
_Static_assert(RUN_MAX_INPUT_BYTES <= SHIM_INPUT_BYTES, "an input must fit the shared memory");

static const char *const refusals[SHIM_REFUSAL_COUNT] = {
	[SHIM_REFUSAL_NONE] = "the shim refused",
	[SHIM_REFUSAL_VERSION] = "the shim is from another version of bfuzz",
	[SHIM_REFUSAL_NO_DISPATCH] = "snapshots need x86-64 and Linux 5.11",
	[SHIM_REFUSAL_NO_PROC] = "/proc is not mounted",
	[SHIM_REFUSAL_THREADS] = "the target's threads cannot be kept in a snapshot",
	[SHIM_REFUSAL_CHILDREN] = "the target has child processes when it reads its input",
	[SHIM_REFUSAL_SHARED_MEMORY] = "the target maps shared memory before it reads its input",
	[SHIM_REFUSAL_DESCRIPTOR] = "the target holds a descriptor that runs cannot share",
	[SHIM_REFUSAL_TIMER] = "the target starts a timer before it reads its input",
	[SHIM_REFUSAL_RESOURCES] = "the shim ran out of memory or processes",
	[SHIM_REFUSAL_UNLOADABLE] = "the shim cannot load the program",
	[SHIM_REFUSAL_FILES] = "the target makes files before it reads its input",
};

static int open_shim(const char *name, struct error *err)
{
	char *path = library_find(name, err);
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (!path)
		error_set(err, 0, "%s, or use --executor spawn", err->message);
	else if (fd < 0)
		error_set(err, errno, "cannot open %s", path);
	free(path);
	return fd;
}

static bool share_memory(struct server *server, struct error *err)
{
	int fd = memfd_create("bfuzz", MFD_CLOEXEC);
	server->shim_fds[SHIM_END(SHIM_FD_SHARED)] = fd;
	if (fd < 0 || ftruncate(fd, sizeof *server->shared) != 0)
		return fail_errno(err, "cannot make the memory to share with the target");
	void *shared =
		mmap(NULL, sizeof *server->shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return fail_errno(err, "cannot map the memory to share with the target");
	server->shared = shared;
	return true;
}

static bool make_pipe(int *read_end, int *write_end, struct error *err)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_errno(err, "cannot make a pipe to the target");
	*read_end = ends[0];
	*write_end = ends[1];
	return true;
}

bool server_init(struct server *server, struct launch *launch, enum shim_role role,
                 struct error *err)
{
	*server = (struct server){
		.launch = launch,
		.role = role,
		.watch = SHIM_WATCH_NOTHING,
		.is_aside = true,
		.shim_fds = { launch->plan_fd, -1, -1, -1, -1, -1 },
		.command_fd = -1,
		.reply_fd = -1,
	};
	int *theirs = server->shim_fds;
#ifdef __x86_64__
	if ((theirs[SHIM_END(SHIM_FD_LOADER)] = open_shim(LOADER_NAME, err)) < 0)
		return false;
#endif
	return (theirs[SHIM_END(SHIM_FD_LIBRARY)] = open_shim(SHIM_NAME, err)) >= 0 &&
	       make_pipe(&theirs[SHIM_END(SHIM_FD_COMMANDS)], &server->command_fd, err) &&
	       make_pipe(&server->reply_fd, &theirs[SHIM_END(SHIM_FD_REPLIES)], err) &&
	       share_memory(server, err) && tree_init(&server->tree, launch, theirs, err);
}

void server_finish(struct server *server)
{
	if (!server->launch)
		return;
	tree_finish(&server->tree);
	for (int i = SHIM_END(SHIM_FD_LOADER); i < KEEPER_SHIM_FDS; i++)
		close_if_open(&server->shim_fds[i]);
	close_if_open(&server->command_fd);
	close_if_open(&server->reply_fd);
	if (server->shared)
		munmap(server->shared, sizeof *server->shared);
	server->shared = NULL;
	server->launch = NULL;
}

static void empty_pipe(int fd)
{
	uint8_t stale[256];
	int waiting;
	while (ioctl(fd, FIONREAD, &waiting) == 0 && waiting > 0 &&
	       read(fd, stale, sizeof stale) > 0)
		;
}

void server_stop(struct server *server)
{
	tree_kill(&server->tree);
	server->up = false;
}

void server_send(const struct server *server, struct shim_command command)
{
	server->shared->observer.log_used = 0;
	/* This cannot fail: both ends of the pipe are held here, and it is nearly empty. */
	file_write_all(server->command_fd,
	               (struct bytes){ (const uint8_t *)&command, sizeof command });
}

enum tree_event server_await(struct server *server, uint64_t deadline_us, struct shim_reply *reply)
{
	return server_take_reply(server, tree_wait(&server->tree, server->reply_fd, deadline_us),
	                         reply);
}

enum tree_event server_take_reply(struct server *server, enum tree_event event,
                                  struct shim_reply *reply)
{
	if (event == TREE_READABLE && read(server->reply_fd, reply, sizeof *reply) != sizeof *reply)
		event = TREE_LOST;
	if (event != TREE_READABLE && event != TREE_DEADLINE)
		server_stop(server);
	return event;
}

enum server_result server_result_of(enum tree_event event, struct error *err)
{
	if (event != TREE_INTERRUPTED)
		return event == TREE_READABLE ? SERVER_OK : SERVER_DOWN;
	error_set(err, 0, "interrupted");
	return SERVER_BROKEN;
}

void server_report_run(const struct server *server, size_t slot, size_t input)
{
	if (server->listener.ran)
		server->listener.ran(server->listener.context, server, &server->shared->runs[slot],
		                     input);
}

void server_overhear(const struct server *server, struct bytes input,
                     const struct observation *observation)
{
	const struct executor_options *options = server->launch->options;
	if (server->is_aside && options->overhear)
		options->overhear(options->overhear_context, input, observation);
}

uint32_t server_count_trickled(struct bytes input)
{
	static const char spaces[] = "                                ";
	const size_t step = sizeof spaces - 1;
	size_t end = input.size;
	while (end >= step && memcmp(input.data + end - step, spaces, step) == 0)
		end -= step;
	return (uint32_t)size_min(end + step, input.size);
}

size_t server_read_extent(const struct shim_run *run)
{
	return run->read_extent == SHIM_EXTENT_UNKNOWN ? READ_EXTENT_UNKNOWN : run->read_extent;
}

static struct shim_file_id identify(int fd)
{
	struct stat info = { 0 };
	fstat(fd, &info);
	return (struct shim_file_id){ (uint64_t)major(info.st_dev) << 32 | minor(info.st_dev),
		                      info.st_ino };
}

static void write_setup(struct server *server)
{
	const struct launch *launch = server->launch;
	struct shim_setup *setup = &server->shared->setup;
	*setup = (struct shim_setup){
		.version = SHIM_PROTOCOL_VERSION,
		.role = server->role,
		.point = server->point,
		.input_as_text = launch->target.route == INPUT_AS_TEXT,
		.watch = server->watch,
		.pins_clock = launch->pins_clock,
		.input = identify(launch->scratch.input_fd),
		.streams = { identify(server->tree.output_fds[CAPTURE_OUT]),
		             identify(server->tree.output_fds[CAPTURE_ERR]) },
	};
	strncpy(setup->input_path, launch->scratch.input_path, sizeof setup->input_path - 1);
	strncpy(setup->folder, launch->scratch.work, sizeof setup->folder - 1);
	strncpy(setup->program, launch->target.program, sizeof setup->program - 1);
	server->input_generation = launch->scratch.input_generation;
}

static const char *explain(const struct server *server, enum tree_event event,
                           struct shim_reply reply)
{
	if (event == TREE_DEADLINE)
		return "the target did not reach its input in time";
	if (event != TREE_READABLE)
		return server->point == SHIM_POINT_BEFORE_MAIN
		               ? "the target does not start with the shim loaded"
		               : "the target's first process ends without reading its input";
	if (reply.kind == SHIM_REFUSED && reply.value > 0 && reply.value < SHIM_REFUSAL_COUNT)
		return refusals[reply.value];
	if (reply.kind != SHIM_READY)
		return "the shim failed while starting";
	/* A worker has taken copies of plain files. */
	const struct scratch *scratch = &server->launch->scratch;
	bool is_covered =
		server->role == SHIM_ROLE_PERSISTENT && scratch_has_only_gained_files(scratch);
	return scratch_was_changed(scratch) && !is_covered ? refusals[SHIM_REFUSAL_FILES] : NULL;
}

static enum server_result start(struct server *server, struct error *err)
{
	if (!scratch_prepare(&server->launch->scratch, (struct bytes){ 0 }, err))
		return SERVER_BROKEN;
	empty_pipe(server->shim_fds[SHIM_END(SHIM_FD_COMMANDS)]);
	empty_pipe(server->reply_fd);
	write_setup(server);
	server->shared->opened_size = 0;
	struct keeper_command command = { .tracing = server->tracing,
		                          .setting = { .guard = server->guard, .is_hasty = true } };
	if (!tree_start(&server->tree, command, err))
		return SERVER_BROKEN;

	struct shim_reply reply = { 0 };
	uint64_t deadline_us = clock_now_us() + (uint64_t)server->start_timeout_ms * 1000;
	enum tree_event event = server_await(server, deadline_us, &reply);
	server->obstacle = explain(server, event, reply);
	server->ended_early = event == TREE_ENDED;
	server->failed_starts = server->obstacle ? server->failed_starts + 1 : 0;
	if (server->obstacle) {
		server_stop(server);
		return event == TREE_INTERRUPTED ? server_result_of(event, err) : SERVER_DOWN;
	}
	memcpy(server->shared->preamble, server->tree.output, sizeof server->shared->preamble);
	memcpy(server->shared->preamble_size, server->tree.output_size,
	       sizeof server->shared->preamble_size);
	server->up = true;
	return SERVER_OK;
}

enum server_result server_ensure_up(struct server *server, struct error *err)
{
	const struct scratch *scratch = &server->launch->scratch;
	if (server->up && server->input_generation != scratch->input_generation) {
		/* The input file is a new one. A target stopped at a read holds the old one open.
		 */
		server->shared->setup.input = identify(scratch->input_fd);
		server->input_generation = scratch->input_generation;
		if (server->point == SHIM_POINT_FIRST_READ)
			server_stop(server);
	}
	return server->up ? SERVER_OK : start(server, err);
}
