/* path_changes.h: look at a target's call that would change a file, before the kernel does.
 *
 * A change that leads through the mirror to the user's folder is turned to a private copy. Landlock
 * is still what refuses a change, so a path that is misread here does no harm. */
#pragma once
#include "executor/mirror.h"

enum {
	PATH_NO_ARG = -1
};

/* Which arguments of a call name the path that it changes. */
struct path_call {
	const char *name;
	int folder_arg;
	int path_arg;
	int flags_arg; /* of open */
	enum mirror_change change;
};

/* Ends in a NULL name. A call that changes two paths has two rows. */
extern const struct path_call path_calls[];

/* The devices that any target may write to. Ends in NULL. */
extern const char *const path_sinks[];

struct path_policy {
	const struct mirror *work;
	const char *writable_folder; /* may be NULL */
	char *const *argv;
	uint64_t max_file_bytes;
};

struct path_ruling {
	char *outside; /* the path without links, if the target may not change it; else NULL */
	char *copy;    /* the file to open instead; may be NULL. Release both with free */
};

/* Rules on a change to an absolute path, and makes it private if it can. The policy's writable
 * folder must have no links in it. */
struct path_ruling path_rule_on(const struct path_policy *policy, const char *path,
                                enum mirror_change change);
