#include "executor/mirror.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

enum {
	MAX_LINKS = 1000,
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

void mirror_remove(int parent_fd, const char *name)
{
	if (unlinkat(parent_fd, name, 0) == 0 || errno != EISDIR)
		return;
	fchmodat(parent_fd, name, FOLDER_MODE, 0);
	DIR *listing = open_listing(parent_fd, name);
	if (!listing)
		return;
	for (const char *inner; (inner = next_name(listing));)
		mirror_remove(dirfd(listing), inner);
	closedir(listing);
	unlinkat(parent_fd, name, AT_REMOVEDIR);
}

void mirror_init(struct mirror *mirror, char *path, char *original)
{
	*mirror = (struct mirror){ .path = path, .original = original };
	DIR *listing = original ? opendir(original) : NULL;
	for (const char *name; mirror->names.count < MAX_LINKS && (name = next_name(listing));)
		bytes_list_add(&mirror->names, bytes_of_string(name));
	if (listing)
		closedir(listing);
}

void mirror_finish(struct mirror *mirror)
{
	free(mirror->path);
	free(mirror->original);
	bytes_list_finish(&mirror->names);
}

static bool is_link_to(int folder_fd, const char *name, const char *original)
{
	char target[PATH_MAX];
	ssize_t size = readlinkat(folder_fd, name, target, sizeof target);
	return size >= 0 && bytes_equal(bytes_of_string(original),
	                                (struct bytes){ (const uint8_t *)target, (size_t)size });
}

static bool is_our_link(const struct mirror *mirror, int folder_fd, const char *name)
{
	if (!mirror->original)
		return false;
	char *original = alloc_format("%s/%s", mirror->original, name);
	bool is_ours = is_link_to(folder_fd, name, original);
	free(original);
	return is_ours;
}

static bool has_name(const struct bytes_list *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (bytes_equal(names->items[i], bytes_of_string(name)))
			return true;
	return false;
}

bool mirror_restore(const struct mirror *mirror, const char *spared, struct bytes_list *replaced)
{
	DIR *listing = open_listing(AT_FDCWD, mirror->path);
	if (!listing)
		return false;
	int fd = dirfd(listing);
	size_t present = 0;
	for (const char *name; (name = next_name(listing));) {
		if (is_our_link(mirror, fd, name)) {
			present++;
			continue;
		}
		bool is_shown = has_name(&mirror->names, name);
		if (is_shown && replaced && !has_name(replaced, name))
			bytes_list_add(replaced, bytes_of_string(name));
		if (spared && strcmp(name, spared) == 0)
			present += is_shown;
		else
			mirror_remove(fd, name);
	}
	for (size_t i = 0; present < mirror->names.count && i < mirror->names.count; i++) {
		const char *name = (const char *)mirror->names.items[i].data;
		char *original = alloc_format("%s/%s", mirror->original, name);
		present += symlinkat(original, fd, name) == 0;
		free(original);
	}
	/* Any change to the folder now shows, however coarse the file system's clock. */
	const struct timespec epoch[2] = { 0 };
	bool is_marked = futimens(fd, epoch) == 0;
	closedir(listing);
	return is_marked;
}

bool mirror_was_changed(const struct mirror *mirror)
{
	struct stat folder;
	return lstat(mirror->path, &folder) != 0 || folder.st_mtim.tv_sec != 0;
}

bool mirror_has_only_gained_files(const struct mirror *mirror, const char *spared)
{
	DIR *listing = open_listing(AT_FDCWD, mirror->path);
	if (!listing)
		return false;
	size_t present = 0;
	bool is_plain = true;
	for (const char *name; is_plain && (name = next_name(listing));) {
		struct stat info;
		present += has_name(&mirror->names, name);
		is_plain = (spared && strcmp(name, spared) == 0) ||
		           is_our_link(mirror, dirfd(listing), name) ||
		           (fstatat(dirfd(listing), name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
		            S_ISREG(info.st_mode));
	}
	closedir(listing);
	return is_plain && present == mirror->names.count;
}

static void unfold(const char *link, const char *original)
{
	struct mirror inner;
	mirror_init(&inner, alloc_format("%s", link), alloc_format("%s", original));
	if (unlink(link) == 0 && mkdir(link, FOLDER_MODE) == 0)
		mirror_restore(&inner, NULL, NULL);
	mirror_finish(&inner);
}

static void copy_over(const char *link, const char *original, mode_t mode, off_t size)
{
	int from = open(original, O_RDONLY | O_CLOEXEC);
	int to = (from >= 0 || size == 0) && unlink(link) == 0
	                 ? open(link, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & ACCESSPERMS)
	                 : -1;
	for (off_t at = 0; at < size && sendfile(to, from, &at, (size_t)(size - at)) > 0;)
		;
	if (from >= 0)
		close(from);
	if (to >= 0)
		close(to);
}

/* False if the path goes on through something that is not the mirror's own. */
static bool take_over(const char *own, const char *original, bool is_last,
                      enum mirror_change change, uint64_t max_bytes)
{
	struct stat info;
	if (is_link_to(AT_FDCWD, own, original) && stat(original, &info) == 0) {
		off_t size = change == MIRROR_OVERWRITE ? 0 : info.st_size;
		if (!is_last && S_ISDIR(info.st_mode))
			unfold(own, original);
		else if (is_last && change != MIRROR_ENTRY && S_ISREG(info.st_mode) &&
		         (uint64_t)size <= max_bytes)
			copy_over(own, original, info.st_mode, size);
	}
	return lstat(own, &info) == 0 && S_ISDIR(info.st_mode);
}

void mirror_make_private(const struct mirror *mirror, const char *path, enum mirror_change change,
                         uint64_t max_bytes)
{
	struct buffer walked = { 0 };
	for (bool goes_on = mirror->original != NULL; goes_on && *(path += strspn(path, "/"));) {
		struct bytes name = { (const uint8_t *)path, strcspn(path, "/") };
		path += name.size;
		if (bytes_equal(name, bytes_of_string(".")))
			continue;
		if (bytes_equal(name, bytes_of_string(".."))) {
			goes_on = walked.size > 0;
			while (walked.size && walked.data[--walked.size] != '/')
				;
			continue;
		}
		buffer_append_byte(&walked, '/');
		buffer_append(&walked, name);
		char *own = alloc_format("%s%s", mirror->path, buffer_string(&walked));
		char *original = alloc_format("%s%s", mirror->original, buffer_string(&walked));
		goes_on = take_over(own, original, !path[strspn(path, "/")], change, max_bytes);
		free(own);
		free(original);
	}
	buffer_finish(&walked);
}
