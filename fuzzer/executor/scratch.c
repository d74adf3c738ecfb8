#include "executor/scratch.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/rng.h"

#define ROOT_PREFIX "/bfuzz-"

enum {
	NAME_LETTERS = 8,
	INPUT_MODE = 0600,
	FOLDER_MODE = 0700,
};

const char *path_beneath(const char *path, const char *folder)
{
	if (!folder)
		return NULL;
	size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
	return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static const char *temporary_directory(void)
{
	static const char *const variables[] = { "AFL_TMPDIR", "TMPDIR" };
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *value = getenv(variables[i]);
		if (value && value[0] == '/')
			return value;
	}
	return access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
}

/* Targets echo this path, so it has no digits to be taken for a position. */
static bool make_root(struct scratch *scratch, uint64_t seed, struct error *err)
{
	struct rng rng = { seed };
	for (;;) {
		uint8_t letters[NAME_LETTERS + 1] = { 0 };
		for (size_t i = 0; i < NAME_LETTERS; i++)
			letters[i] = (uint8_t)('a' + rng_below(&rng, 26));
		char *root = alloc_format("%s" ROOT_PREFIX "%s", temporary_directory(), letters);
		if (mkdir(root, FOLDER_MODE) == 0) {
			scratch->root = root;
			return true;
		}
		int cause = errno;
		free(root);
		if (cause != EEXIST)
			return fail(err, "cannot make a scratch folder in %s: %s; set TMPDIR",
			            temporary_directory(), strerror(cause));
	}
}

static bool is_input_in_place(const struct scratch *scratch)
{
	struct stat named, ours;
	return lstat(scratch->input_path, &named) == 0 && fstat(scratch->input_fd, &ours) == 0 &&
	       named.st_ino == ours.st_ino && named.st_dev == ours.st_dev && ours.st_nlink == 1;
}

static bool renew_input(struct scratch *scratch, struct error *err)
{
	if (is_input_in_place(scratch))
		return true;
	if (scratch->input_fd >= 0)
		close(scratch->input_fd);
	mirror_remove(AT_FDCWD, scratch->input_path);
	scratch->input_generation++;
	scratch->input_fd =
		open(scratch->input_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, INPUT_MODE);
	return scratch->input_fd >= 0 || fail_errno(err, "cannot create %s", scratch->input_path);
}

static bool renew_folder(const char *path)
{
	struct stat info;
	if (lstat(path, &info) == 0 && S_ISDIR(info.st_mode))
		return true;
	unlink(path);
	return mkdir(path, FOLDER_MODE) == 0;
}

static bool tidy(struct scratch *scratch, struct error *err)
{
	const struct mirror *mirrors = scratch->mirrors;
	for (size_t i = 0; i < scratch->mirror_count; i++)
		if (!renew_folder(mirrors[i].path))
			return fail_errno(err, "cannot make the scratch folder %s",
			                  mirrors[i].path);
	if (!renew_input(scratch, err))
		return false;
	for (size_t i = 0; i < scratch->mirror_count; i++) {
		const char *inner =
			i + 1 < scratch->mirror_count ? mirrors[i + 1].path : scratch->input_path;
		if (!mirror_restore(&mirrors[i], path_beneath(inner, mirrors[i].path),
		                    i ? NULL : &scratch->replaced))
			return fail_errno(err, "cannot use the scratch folder %s", mirrors[i].path);
	}
	return true;
}

static void add_mirror(struct scratch *scratch, char *path, char *original)
{
	scratch->mirrors =
		alloc_resize(scratch->mirrors, scratch->mirror_count + 1, sizeof *scratch->mirrors);
	mirror_init(&scratch->mirrors[scratch->mirror_count++], path, original);
}

/* Mirrors each folder on the way to the name. */
static void place_named_input(struct scratch *scratch, const char *name)
{
	const char *rest = name[0] == '/' ? path_beneath(name, scratch->home) : name;
	if (!rest || strncmp(rest, "../", 3) == 0 || strstr(rest, "/../"))
		rest = basename(name);
	for (int size; rest[size = (int)strcspn(rest, "/")]; rest += size + 1) {
		struct mirror outer = scratch->mirrors[scratch->mirror_count - 1];
		if (size > 1 || (size == 1 && rest[0] != '.'))
			add_mirror(scratch, alloc_format("%s/%.*s", outer.path, size, rest),
			           outer.original
			                   ? alloc_format("%s/%.*s", outer.original, size, rest)
			                   : NULL);
	}
	scratch->input_path =
		alloc_format("%s/%s", scratch->mirrors[scratch->mirror_count - 1].path, rest);
}

static bool check_place(struct input_place place, struct error *err)
{
	if (place.extension && strchr(place.extension, '/'))
		return fail(err, "the input file's extension cannot hold a slash");
	if (!place.name)
		return true;
	struct stat info;
	const char *last = basename(place.name);
	if (!*last || strcmp(last, ".") == 0 || strcmp(last, "..") == 0 ||
	    (stat(place.name, &info) == 0 && S_ISDIR(info.st_mode)))
		return fail(err, "-f needs the name of a file, and %s is a folder", place.name);
	return !place.extension || fail(err, "-f gives the input's whole name, so leave out -e");
}

bool scratch_init(struct scratch *scratch, struct input_place place, uint64_t seed,
                  struct error *err)
{
	*scratch = (struct scratch){ .input_fd = -1 };
	if (!check_place(place, err) || !make_root(scratch, seed, err))
		return false;
	add_mirror(scratch, alloc_format("%s/work", scratch->root), getcwd(NULL, 0));
	scratch->work = scratch->mirrors[0].path;
	scratch->home = scratch->mirrors[0].original;
	if (place.name)
		place_named_input(scratch, place.name);
	else
		scratch->input_path = alloc_format(
			"%s/cur_input%s%s", place.is_by_path ? scratch->work : scratch->root,
			place.extension ? "." : "", place.extension ? place.extension : "");
	scratch->input_name = path_beneath(scratch->input_path, scratch->work);
	return tidy(scratch, err);
}

bool scratch_link_input(struct scratch *scratch, const char *path, struct error *err)
{
	char old[PATH_MAX] = "";
	bool is_ours = readlink(path, old, sizeof old - 1) > 0 && strstr(old, ROOT_PREFIX);
	/* A power cut leaves the link, and takes the folder. */
	if (is_ours && access(path, F_OK) != 0)
		unlink(path);
	if (symlink(scratch->input_path, path) == 0) {
		scratch->outer_link = path[0] == '/' || !scratch->home
		                              ? alloc_format("%s", path)
		                              : alloc_format("%s/%s", scratch->home, path);
		return true;
	}
	if (errno != EEXIST)
		return fail_errno(err, "cannot put the input at %s", path);
	if (is_ours)
		return fail(
			err,
			"another copy of the target has its input at %s. Only one can, so leave "
			"out -j, or give -f a relative name",
			path);
	return fail(
		err,
		"%s exists, and bfuzz will not replace it with inputs. Move it aside, or give -f "
		"a relative name",
		path);
}

static void remove_all(const struct scratch *scratch)
{
	char target[PATH_MAX] = "";
	if (scratch->outer_link && readlink(scratch->outer_link, target, sizeof target - 1) > 0 &&
	    strcmp(target, scratch->input_path) == 0)
		unlink(scratch->outer_link);
	mirror_remove(AT_FDCWD, scratch->root);
}

int scratch_hold(const struct scratch *scratch)
{
	return open(scratch->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void scratch_remove_held(const struct scratch *scratch, int held_fd)
{
	struct stat held, named;
	flock(held_fd, LOCK_EX);
	if (fstat(held_fd, &held) == 0 && lstat(scratch->root, &named) == 0 &&
	    held.st_ino == named.st_ino)
		remove_all(scratch);
}

void scratch_finish(struct scratch *scratch)
{
	if (!scratch->root)
		return;
	remove_all(scratch);
	if (scratch->input_fd >= 0)
		close(scratch->input_fd);
	for (size_t i = 0; i < scratch->mirror_count; i++)
		mirror_finish(&scratch->mirrors[i]);
	bytes_list_finish(&scratch->replaced);
	free(scratch->root);
	free(scratch->mirrors);
	free(scratch->input_path);
	free(scratch->outer_link);
	*scratch = (struct scratch){ 0 };
}

bool scratch_was_changed(const struct scratch *scratch)
{
	for (size_t i = 0; i < scratch->mirror_count; i++)
		if (mirror_was_changed(&scratch->mirrors[i]))
			return true;
	return false;
}

bool scratch_has_only_gained_files(const struct scratch *scratch)
{
	for (size_t i = 1; i < scratch->mirror_count; i++)
		if (mirror_was_changed(&scratch->mirrors[i]))
			return false;
	const char *inner = scratch->mirror_count > 1
	                            ? path_beneath(scratch->mirrors[1].path, scratch->work)
	                            : NULL;
	return is_input_in_place(scratch) && mirror_has_only_gained_files(scratch->mirrors, inner);
}

bool scratch_clean(struct scratch *scratch, struct error *err)
{
	if (scratch->used && scratch_was_changed(scratch) && !tidy(scratch, err))
		return false;
	scratch->used = false;
	return true;
}

bool scratch_prepare(struct scratch *scratch, struct bytes input, struct error *err)
{
	if (!scratch_clean(scratch, err))
		return false;
	scratch->used = true;
	errno = ENOSPC; /* which a short write leaves unsaid */
	if (pwrite(scratch->input_fd, input.data, input.size, 0) != (ssize_t)input.size ||
	    ftruncate(scratch->input_fd, (off_t)input.size) != 0)
		return fail_errno(err, "cannot write %s", scratch->input_path);
	return true;
}
