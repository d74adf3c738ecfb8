#include "executor/path_changes.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "executor/scratch.h"

#define NONE PATH_NO_ARG

const struct path_call path_calls[] = {
	{ "open", NONE, 0, 1, MIRROR_WRITE },          { "openat", 0, 1, 2, MIRROR_WRITE },
	{ "creat", NONE, 0, NONE, MIRROR_OVERWRITE },  { "truncate", NONE, 0, NONE, MIRROR_WRITE },
	{ "truncate64", NONE, 0, NONE, MIRROR_WRITE }, { "mkdir", NONE, 0, NONE, MIRROR_ENTRY },
	{ "mkdirat", 0, 1, NONE, MIRROR_ENTRY },       { "mknod", NONE, 0, NONE, MIRROR_ENTRY },
	{ "mknodat", 0, 1, NONE, MIRROR_ENTRY },       { "unlink", NONE, 0, NONE, MIRROR_ENTRY },
	{ "unlinkat", 0, 1, NONE, MIRROR_ENTRY },      { "link", NONE, 1, NONE, MIRROR_ENTRY },
	{ "linkat", 2, 3, NONE, MIRROR_ENTRY },        { "symlink", NONE, 1, NONE, MIRROR_ENTRY },
	{ "symlinkat", 1, 2, NONE, MIRROR_ENTRY },     { "rename", NONE, 0, NONE, MIRROR_ENTRY },
	{ "rename", NONE, 1, NONE, MIRROR_ENTRY },     { "renameat", 0, 1, NONE, MIRROR_ENTRY },
	{ "renameat", 2, 3, NONE, MIRROR_ENTRY },      { "renameat2", 0, 1, NONE, MIRROR_ENTRY },
	{ "renameat2", 2, 3, NONE, MIRROR_ENTRY },     { NULL },
};

const char *const path_sinks[] = { "/dev/null", "/dev/zero", "/dev/full", "/dev/tty", NULL };

/* Where the change would fall. NULL if there is no such folder. */
static char *resolve(const char *path, enum mirror_change change)
{
	char *real = change == MIRROR_ENTRY ? NULL : realpath(path, NULL);
	if (real)
		return real;
	char *folder = alloc_format("%s", path);
	for (size_t size = strlen(folder); size > 1 && folder[size - 1] == '/';)
		folder[--size] = '\0';
	char *slash = strrchr(folder, '/');
	char *real_folder = NULL;
	if (slash) {
		*slash = '\0';
		real_folder = realpath(*folder ? folder : "/", NULL);
	}
	if (real_folder)
		real = alloc_format("%s/%s", real_folder[1] ? real_folder : "", slash + 1);
	free(real_folder);
	free(folder);
	return real;
}

static bool is_allowed(const struct path_policy *policy, const char *real, const char *real_work)
{
	for (const char *const *sink = path_sinks; *sink; sink++)
		if (strcmp(real, *sink) == 0)
			return true;
	return path_beneath(real, real_work) || path_beneath(real, policy->writable_folder);
}

/* NULL unless the change would be refused. */
static char *find_outside(const struct path_policy *policy, const char *path,
                          enum mirror_change change, const char *real_work)
{
	char *real = resolve(path, change);
	if (!real || !is_allowed(policy, real, real_work))
		return real;
	free(real);
	return NULL;
}

static bool command_names(char *const *argv, const char *path)
{
	for (size_t size = strlen(path); *argv; argv++)
		if (strlen(*argv) >= size && strcmp(*argv + strlen(*argv) - size, path) == 0)
			return true;
	return false;
}

/* An absolute path passes the mirror by, but a call that opens it can be given another file. */
static char *copy_named_file(const struct path_policy *policy, const char *path, const char *real,
                             enum mirror_change change)
{
	const char *rest = path_beneath(real, policy->work->original);
	struct stat info;
	if (!rest || change == MIRROR_ENTRY || !command_names(policy->argv, path))
		return NULL;
	mirror_make_private(policy->work, rest, change, policy->max_file_bytes);
	char *copy = alloc_format("%s/%s", policy->work->path, rest);
	char *real_copy = realpath(copy, NULL);
	bool is_copy = real_copy && strcmp(real_copy, real) != 0 && stat(real, &info) == 0;
	free(real_copy);
	if (is_copy)
		return copy;
	free(copy);
	return NULL;
}

struct path_ruling path_rule_on(const struct path_policy *policy, const char *path,
                                enum mirror_change change)
{
	char *real_work = realpath(policy->work->path, NULL);
	struct path_ruling ruling = { .outside = find_outside(policy, path, change, real_work) };
	const char *rest = path_beneath(path, policy->work->path);
	rest = rest ? rest : path_beneath(path, real_work);
	if (ruling.outside && rest) {
		free(ruling.outside);
		mirror_make_private(policy->work, rest, change, policy->max_file_bytes);
		ruling.outside = find_outside(policy, path, change, real_work);
	} else if (ruling.outside) {
		ruling.copy = copy_named_file(policy, path, ruling.outside, change);
	}
	free(real_work);
	return ruling;
}
