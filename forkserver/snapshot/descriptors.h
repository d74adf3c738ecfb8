/* descriptors.h: the descriptor table that the target believes it has, and the streams behind it.
 * The kernel's own table keeps the snapshot's files open, whatever a run does. */
#pragma once
#include "forkserver/inspect.h"
#include "forkserver/snapshot/overlay.h"

/* The kernel sets this on every file, though libc calls it 0 here. */
#define KERNEL_O_LARGEFILE 0100000

/* An open file description: what duplicates of a descriptor share. */
struct description {
	enum file_kind kind;
	int flags;
	int real_fd;      /* -1 for the input */
	bool opened_here; /* by this run, so the kernel's offset is its own too */
	unsigned references;
	long offset;
	const struct stat *status;    /* NULL if the kernel must be asked */
	struct overlay_file *overlay; /* with FILE_OVERLAY */
};

struct input_stream {
	const uint8_t *data;
	size_t size;
	size_t trickled;
	struct stat status; /* of the input file, with this run's size */
};

extern struct input_stream input_stream;

void descriptors_init(void);
void descriptors_start_run(struct shim_run *started, bool trickle);
void descriptors_end_run(void);

/* No descriptor from here up can be opened in a worker. */
size_t descriptors_limit(void);

/* NULL if fd is not open. */
struct description *descriptors_find(long fd);

/* Gives a new description the lowest free descriptor. Takes over real_fd. May defer the run. */
long descriptors_open(enum file_kind kind, int real_fd, long open_flags);

long descriptors_open_overlay(struct overlay_file *file, long open_flags);

/* Makes the lowest free descriptor from `least` up refer to file. May defer the run. */
long descriptors_duplicate(struct description *file, long least, bool close_on_exec);

long descriptors_close(long fd);

/* Where the flag of an open descriptor is kept. */
bool *descriptors_close_on_exec(long fd);

/* Records that the target asked for the input's byte at offset. */
void descriptors_note_extent(size_t offset);

/* Adds to what the run printed on CAPTURE_OUT or CAPTURE_ERR. */
void descriptors_print(int stream, const uint8_t *data, size_t size);
