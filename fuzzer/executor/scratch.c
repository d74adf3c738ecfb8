#include "executor/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/rng.h"

enum {
	MAX_LINKS = 1000,
	NAME_LETTERS = 8,
	INPUT_MODE = 0600,
	FOLDER_MODE = 0700,
};

static DIR *open_listing(int parent_fd, const char *name)
{
	int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return fd < 0 ? NULL : fdopendir(fd);
}

/* The next name other than "." and "..", or NULL. */
static const char *next_name(DIR *listing)
{
	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			return entry->d_name;
	return NULL;
}

void scratch_remove(int parent_fd, const char *name)
{
	if (unlinkat(parent_fd, name, 0) == 0 || errno != EISDIR)
		return;
	fchmodat(parent_fd, name, FOLDER_MODE, 0);
	DIR *listing = open_listing(parent_fd, name);
	if (!listing)
		return;
	for (const char *inner; (inner = next_name(listing));)
		scratch_remove(dirfd(listing), inner);
	closedir(listing);
	unlinkat(parent_fd, name, AT_REMOVEDIR);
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
		char *root = alloc_format("%s/bfuzz-%s", temporary_directory(), letters);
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

static void list_links(struct scratch *scratch)
{
	scratch->home = getcwd(NULL, 0);
	DIR *listing = scratch->home ? open_listing(AT_FDCWD, ".") : NULL;
	for (const char *name; scratch->links.count < MAX_LINKS && (name = next_name(listing));)
		bytes_list_add(&scratch->links, bytes_of_string(name));
	if (listing)
		closedir(listing);
}

static bool is_our_link(const struct scratch *scratch, const char *name)
{
	char target[PATH_MAX];
	ssize_t size = readlinkat(scratch->work_fd, name, target, sizeof target);
	if (size < 0 || !scratch->home)
		return false;
	char *ours = alloc_format("%s/%s", scratch->home, name);
	bool same = bytes_equal(bytes_of_string(ours),
	                        (struct bytes){ (const uint8_t *)target, (size_t)size });
	free(ours);
	return same;
}

static bool is_input(const struct scratch *scratch, int parent_fd, const char *name)
{
	struct stat named, ours;
	return fstatat(parent_fd, name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
	       fstat(scratch->input_fd, &ours) == 0 && named.st_ino == ours.st_ino &&
	       named.st_dev == ours.st_dev && ours.st_nlink == 1;
}

static bool renew_input(struct scratch *scratch, struct error *err)
{
	if (is_input(scratch, AT_FDCWD, scratch->input_path))
		return true;
	if (scratch->input_fd >= 0)
		close(scratch->input_fd);
	scratch_remove(AT_FDCWD, scratch->input_path);
	scratch->input_generation++;
	scratch->input_fd =
		open(scratch->input_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, INPUT_MODE);
	return scratch->input_fd >= 0 || fail_errno(err, "cannot create %s", scratch->input_path);
}

static bool tidy(struct scratch *scratch, struct error *err)
{
	if (!renew_input(scratch, err))
		return false;
	size_t links_left = 0;
	DIR *listing = open_listing(scratch->work_fd, ".");
	for (const char *name; (name = next_name(listing));) {
		if (is_our_link(scratch, name))
			links_left++;
		else if (!is_input(scratch, scratch->work_fd, name))
			scratch_remove(scratch->work_fd, name);
	}
	if (listing)
		closedir(listing);

	for (size_t i = 0; links_left < scratch->links.count && i < scratch->links.count; i++) {
		const char *name = (const char *)scratch->links.items[i].data;
		char *target = alloc_format("%s/%s", scratch->home, name);
		links_left += symlinkat(target, scratch->work_fd, name) == 0;
		free(target);
	}
	/* Any change to the folder now shows, however coarse the file system's clock. */
	const struct timespec epoch[2] = { 0 };
	return futimens(scratch->work_fd, epoch) == 0 ||
	       fail_errno(err, "cannot use the scratch folder %s", scratch->work);
}

bool scratch_init(struct scratch *scratch, bool input_by_path, const char *extension, uint64_t seed,
                  struct error *err)
{
	*scratch = (struct scratch){ .work_fd = -1, .input_fd = -1 };
	if (extension && strchr(extension, '/'))
		return fail(err, "the input file's extension cannot hold a slash");
	if (!make_root(scratch, seed, err))
		return false;
	scratch->work = alloc_format("%s/work", scratch->root);
	scratch->input_path =
		alloc_format("%s/cur_input%s%s", input_by_path ? scratch->work : scratch->root,
	                     extension ? "." : "", extension ? extension : "");
	if (mkdir(scratch->work, FOLDER_MODE) != 0 ||
	    (scratch->work_fd = open(scratch->work, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
		return fail_errno(err, "cannot make the scratch folder %s", scratch->work);
	list_links(scratch);
	return tidy(scratch, err);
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
		scratch_remove(AT_FDCWD, scratch->root);
}

void scratch_finish(struct scratch *scratch)
{
	if (!scratch->root)
		return;
	scratch_remove(AT_FDCWD, scratch->root);
	if (scratch->work_fd >= 0)
		close(scratch->work_fd);
	if (scratch->input_fd >= 0)
		close(scratch->input_fd);
	bytes_list_finish(&scratch->links);
	free(scratch->root);
	free(scratch->work);
	free(scratch->input_path);
	free(scratch->home);
	*scratch = (struct scratch){ 0 };
}

bool scratch_was_changed(const struct scratch *scratch)
{
	struct stat folder;
	return fstat(scratch->work_fd, &folder) != 0 || folder.st_mtim.tv_sec != 0;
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
