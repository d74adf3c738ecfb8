/* inspect.h: take stock of the stopped target, and find what its copies could not safely share. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "forkserver/protocol.h"

enum {
	MAX_TARGET_FDS = 256,
	MAX_REGIONS = 65536, /* the guarding allocator makes two for each block */
};

enum file_kind {
	FILE_OTHER, /* it has state that runs would share */
	FILE_INPUT,
	FILE_OUT,
	FILE_ERR,
	FILE_NULL,      /* /dev/null */
	FILE_GENERATOR, /* /dev/zero and the random devices */
	FILE_READ_ONLY, /* a regular file */
	FILE_DIRECTORY,
	FILE_OVERLAY, /* made by the target, and kept in a worker's memory */
};

struct open_file {
	int fd;
	int flags; /* as F_GETFL */
	enum file_kind kind;
	long offset; /* negative if it has none */
};

struct region {
	uintptr_t start;
	uintptr_t end;
	int protection;
	bool is_stack;
	bool is_anonymous;
	uint64_t inode;
};

struct inventory {
	struct open_file files[MAX_TARGET_FDS];
	size_t file_count;
	struct region regions[MAX_REGIONS]; /* by rising address */
	size_t region_count;
	bool has_posix_timers;
};

extern struct inventory inventory;

/* Fills the inventory, or says why the process cannot be copied. */
enum shim_refusal inspect_process(void);

/* Reads the regions again. */
enum shim_refusal inspect_regions(void);

/* The region that holds address, or NULL. */
const struct region *inspect_region_at(uintptr_t address);

/* What fd is, given its F_GETFL flags. */
enum file_kind inspect_file(long fd, long flags);

struct shim_file_id inspect_file_id(const struct statx *info);
bool inspect_describes(const struct statx *info, struct shim_file_id id);

/* Whether path, from directory_fd, leads to the input. An empty path means directory_fd itself. */
bool inspect_is_input(long directory_fd, const char *path);
