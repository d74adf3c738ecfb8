/* mirror.h: a folder of links to the entries of one of the user's, which stands in for it. */
#pragma once
#include "base/bytes.h"

struct mirror {
	char *path;
	char *original;          /* NULL if there is none */
	struct bytes_list names; /* in the original, when the mirror was made */
};

/* Takes over both strings, and changes no file. Only the first 1,000 entries are shown. */
void mirror_init(struct mirror *mirror, char *path, char *original);
void mirror_finish(struct mirror *mirror);

/* Makes the folder hold its links, the entry `spared` (which may be NULL), and nothing else. Adds
 * to `replaced` each name whose link had given way to something else. False leaves errno. */
bool mirror_restore(const struct mirror *mirror, const char *spared, struct bytes_list *replaced);

/* Whether an entry has been added or removed since mirror_restore. */
bool mirror_was_changed(const struct mirror *mirror);

/* Whether all that has changed is that regular files have been added, or have replaced links. */
bool mirror_has_only_gained_files(const struct mirror *mirror, const char *spared);

/* What a system call is about to do with a path. */
enum mirror_change {
	MIRROR_ENTRY,     /* make, remove or rename it */
	MIRROR_WRITE,     /* write in the file that it leads to */
	MIRROR_OVERWRITE, /* likewise, emptying that first */
};

/* Keeps a change to a path, which is relative to the mirror, from reaching the original. Each link
 * on the way becomes a folder of links, and a file that is to be written becomes a copy, unless it
 * has over max_bytes. Does as much of that as it can. */
void mirror_make_private(const struct mirror *mirror, const char *path, enum mirror_change change,
                         uint64_t max_bytes);

/* Removes a file or a folder with all in it, following no links. */
void mirror_remove(int parent_fd, const char *name);
