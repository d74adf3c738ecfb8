#include "forkserver/snapshot/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"
#include "forkserver/snapshot/worker_exits.h"

enum {
	BLOCK_BYTES = 512,
};

struct descriptor {
	struct description *file; /* NULL when closed; points into `current` in both tables */
	bool close_on_exec;
};

/* Past the counts everything is closed, so a restore copies only a few entries. */
struct table {
	size_t descriptor_count;
	size_t description_count;
	struct descriptor descriptors[MAX_TARGET_FDS];
	struct description descriptions[MAX_TARGET_FDS];
};

struct input_stream input_stream;

static struct table original;
static struct table current;
static struct shim_run *run;
static size_t limit = MAX_TARGET_FDS;

static void copy_table(struct table *to, const struct table *from)
{
	to->descriptor_count = from->descriptor_count;
	to->description_count = from->description_count;
	memcpy(to->descriptors, from->descriptors,
	       from->descriptor_count * sizeof *to->descriptors);
	memcpy(to->descriptions, from->descriptions,
	       from->description_count * sizeof *to->descriptions);
}

size_t descriptors_limit(void)
{
	return limit;
}

struct description *descriptors_find(long fd)
{
	return (unsigned)fd < current.descriptor_count ? current.descriptors[(unsigned)fd].file
	                                               : NULL;
}

bool *descriptors_close_on_exec(long fd)
{
	return &current.descriptors[(unsigned)fd].close_on_exec;
}

long descriptors_duplicate(struct description *file, long least, bool close_on_exec)
{
	size_t fd = (unsigned)least;
	while (descriptors_find((long)fd))
		fd++;
	if (fd >= limit)
		worker_defer_run();
	while (current.descriptor_count <= fd)
		current.descriptors[current.descriptor_count++].file = NULL;
	current.descriptors[fd] = (struct descriptor){ file, close_on_exec };
	file->references++;
	return (long)fd;
}

static void release(struct description *file)
{
	if (file->opened_here && file->real_fd >= 0)
		sys(SYS_close, file->real_fd);
	file->opened_here = false;
}

long descriptors_close(long fd)
{
	struct description *file = descriptors_find(fd);
	if (!file)
		return -EBADF;
	current.descriptors[(unsigned)fd].file = NULL;
	if (--file->references == 0)
		release(file);
	return 0;
}

long descriptors_open(enum file_kind kind, int real_fd, long open_flags)
{
	const long used_only_to_open = O_CLOEXEC | O_CREAT | O_EXCL | O_NOCTTY | O_TRUNC;
	struct description opened = {
		.kind = kind,
		.flags = (int)(open_flags & ~used_only_to_open) | KERNEL_O_LARGEFILE,
		.real_fd = real_fd,
		.opened_here = true,
		.status = kind == FILE_INPUT ? &input_stream.status : NULL,
	};
	size_t slot = original.description_count;
	while (slot < current.description_count && current.descriptions[slot].references)
		slot++;
	if (slot == MAX_TARGET_FDS) {
		release(&opened);
		worker_defer_run();
	}
	if (slot == current.description_count)
		current.description_count++;
	current.descriptions[slot] = opened;
	return descriptors_duplicate(&current.descriptions[slot], 0, open_flags & O_CLOEXEC);
}

long descriptors_open_overlay(struct overlay_file *file, long open_flags)
{
	long fd = descriptors_open(FILE_OVERLAY, -1, open_flags);
	descriptors_find(fd)->overlay = file;
	descriptors_find(fd)->status = &file->status;
	return fd;
}

/* Flags belong to the description, so a change shows through its duplicates. */
static bool share_description(const struct open_file *a, const struct open_file *b)
{
	if (a->kind != b->kind || a->flags != b->flags)
		return false;
	sys(SYS_fcntl, a->fd, F_SETFL, a->flags ^ O_NONBLOCK);
	bool shared = sys(SYS_fcntl, b->fd, F_GETFL) != b->flags;
	sys(SYS_fcntl, a->fd, F_SETFL, a->flags);
	return shared;
}

static struct description *describe(size_t index)
{
	static struct stat statuses[MAX_TARGET_FDS];
	const struct open_file *file = &inventory.files[index];
	for (size_t earlier = 0; earlier < index; earlier++)
		if (share_description(&inventory.files[earlier], file))
			return descriptors_find(inventory.files[earlier].fd);

	sys(SYS_fstat, file->fd, &statuses[index]);
	struct description *description = &current.descriptions[current.description_count++];
	*description = (struct description){
		.kind = file->kind,
		.flags = file->flags,
		.real_fd = file->kind == FILE_INPUT ? -1 : file->fd,
		.offset = file->offset,
		.status = file->kind == FILE_INPUT ? &input_stream.status : &statuses[index],
	};
	if (file->kind == FILE_OVERLAY) {
		description->overlay = overlay_file_of(file->fd);
		description->status = &description->overlay->status;
	}
	return description;
}

void descriptors_init(void)
{
	sys(SYS_stat, shim_shared->setup.input_path, &input_stream.status);
	for (size_t i = 0; i < inventory.file_count; i++) {
		int fd = inventory.files[i].fd;
		descriptors_duplicate(describe(i), fd, sys(SYS_fcntl, fd, F_GETFD) & FD_CLOEXEC);
	}
	copy_table(&original, &current);
	struct rlimit64 files;
	if (sys(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &files) == 0 && files.rlim_cur < limit)
		limit = files.rlim_cur;
}

void descriptors_start_run(struct shim_run *started, bool trickle)
{
	run = started;
	input_stream.data = shim_shared->inputs + run->input.offset;
	input_stream.size = run->input.size;
	input_stream.trickled = trickle ? run->trickled : 0;
	input_stream.status.st_size = run->input.size;
	input_stream.status.st_blocks = (long)(page_ceiling(run->input.size) / BLOCK_BYTES);
	run->read_extent = trickle ? 0 : SHIM_EXTENT_UNKNOWN;
	for (int stream = 0; stream < CAPTURE_STREAMS; stream++) {
		run->output[stream] = (struct shim_span){ shim_shared->output_used[stream], 0 };
		if (shim_shared->preamble_size[stream])
			descriptors_print(stream, shim_shared->preamble[stream],
			                  shim_shared->preamble_size[stream]);
	}
	run->log_before_complaint = 0;
}

void descriptors_end_run(void)
{
	for (int stream = 0; stream < CAPTURE_STREAMS; stream++)
		shim_shared->output_used[stream] += run->output[stream].size;
	for (size_t i = original.description_count; i < current.description_count; i++)
		release(&current.descriptions[i]);
	copy_table(&current, &original);
}

void descriptors_note_extent(size_t offset)
{
	uint32_t extent = (uint32_t)(offset < input_stream.size ? offset : input_stream.size) + 1;
	if (extent > run->read_extent)
		run->read_extent = extent;
}

void descriptors_print(int stream, const uint8_t *data, size_t size)
{
	struct shim_span *printed = &run->output[stream];
	if (stream == CAPTURE_ERR && !run->log_before_complaint)
		run->log_before_complaint = run->log.size + 1;
	capture_append(shim_shared->outputs[stream] + printed->offset, &printed->size, data, size);
}
