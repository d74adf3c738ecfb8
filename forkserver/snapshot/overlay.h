/* overlay.h: the files that the target makes in its working folder, kept in memory.
 *
 * They lie over the real folder, which a worker never changes. A restore puts them back like the
 * target's own memory. Whatever does not fit, or could tell them from real files, defers the run.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

struct overlay_file {
	struct stat status;
	unsigned char *data; /* zeros from the size on */
	bool is_mapped;      /* by the snapshot, where a change would not show */
};

struct overlay_entry {
	char name[256];            /* relative to the working folder */
	struct overlay_file *file; /* NULL if the name has been removed */
};

/* Call at the snapshot, with the inventory taken. Takes in the files that the target has made so
 * far. False if they do not fit. */
bool overlay_init(void);

/* What a descriptor of the snapshot leads to, if it is of FILE_OVERLAY. */
struct overlay_file *overlay_file_of(int fd);

/* The name under which the overlay would hold this path, which is part of it. NULL if the path
 * leads elsewhere. */
const char *overlay_name_of(long directory_fd, const char *path);

/* NULL if only the real folder can tell. The name may be NULL. */
struct overlay_entry *overlay_find(const char *name);

/* The two together, for a system call's arguments. */
const struct overlay_entry *overlay_entry_at(long directory_fd, long path);

/* Makes the name lead to the file, or to nothing. */
void overlay_link(const char *name, struct overlay_file *file);

/* An empty one, with no name yet. */
struct overlay_file *overlay_create(mode_t mode);

/* Call before each change of the contents, with the size that they are to have. */
void overlay_change(struct overlay_file *file, long size);

/* Whether the kernel's listing of this folder could be wrong. */
bool overlay_alters_listing(long real_fd);
