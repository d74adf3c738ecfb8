#include "campaign/store/folder.h"

#include <bsd/string.h>
#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

struct path path_join(const char *folder, const char *name)
{
	struct path path;
	size_t length = strlen(folder);
	const char *slash = length && folder[length - 1] == '/' ? "" : "/";
	if (snprintf(path.text, sizeof path.text, "%s%s%s", folder, slash, name) >= PATH_MAX)
		path.text[0] = '\0';
	return path;
}

bool path_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
	struct stat info;
	return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool path_holds_text(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	/* Whoever reads it next names any other fault. */
	if (fd < 0)
		return path_exists(path);
	char first = '\0';
	bool is_blank = read(fd, &first, 1) >= 0 && first == '\0';
	close(fd);
	return !is_blank;
}

bool folder_make(const char *path, struct error *err)
{
	struct path parent;
	strlcpy(parent.text, path, sizeof parent.text);
	for (char *slash = strchr(parent.text, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		bool usable = !parent.text[0] || mkdir(parent.text, 0700) == 0 || errno == EEXIST;
		if (!usable)
			return fail_errno(err, "cannot make the folder %s", parent.text);
		*slash = '/';
	}
	if (mkdir(path, 0700) < 0 && !(errno == EEXIST && path_is_folder(path)))
		return fail_errno(err, "cannot make the folder %s", path);
	return true;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

bool folder_list(const char *path, struct bytes_list *names, struct error *err)
{
	struct dirent **entries;
	int count = scandir(path, &entries, is_visible, compare_entries);
	if (count < 0)
		return fail_errno(err, "cannot list %s", path);
	for (int i = 0; i < count; i++) {
		bytes_list_add(names, bytes_of_string(entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return true;
}

static int compare_nodes(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool folder_find_files(const char *path, struct bytes_list *files, struct error *err)
{
	char *roots[] = { (char *)path, NULL };
	FTS *walk = path_exists(path) ? fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_nodes)
	                              : NULL;
	if (!walk)
		return fail_errno(err, "cannot read %s", path);

	bool ok = true;
	for (FTSENT *node; ok && (node = fts_read(walk));) {
		if (node->fts_level > 0 && node->fts_name[0] == '.')
			fts_set(walk, node, FTS_SKIP);
		else if (node->fts_info == FTS_DNR || node->fts_info == FTS_ERR)
			ok = fail(err, "cannot read %s: %s", node->fts_path,
			          strerror(node->fts_errno));
		else if (node->fts_info == FTS_F)
			bytes_list_add(files, bytes_of_string(node->fts_path));
	}
	fts_close(walk);
	return ok;
}

bool folder_read_all(const char *path, size_t max_file_bytes, size_t max_total_bytes,
                     struct bytes_list *contents, struct bytes_list *paths, struct error *err)
{
	struct bytes_list files = { 0 };
	struct buffer file = { 0 };
	size_t total_bytes = 0;
	bool ok = folder_find_files(path, &files, err);
	for (size_t i = 0; ok && i < files.count; i++) {
		ok = file_read((const char *)files.items[i].data, max_file_bytes, &file, err);
		total_bytes += file.size;
		if (ok && total_bytes > max_total_bytes)
			ok = fail(err, "the files in %s are over the limit of %zu bytes in all",
			          path, max_total_bytes);
		if (ok) {
			bytes_list_add(contents, buffer_view(&file));
			bytes_list_add(paths, files.items[i]);
		}
	}
	buffer_finish(&file);
	bytes_list_finish(&files);
	return ok;
}

bool folder_put(const char *folder, const char *name, struct bytes contents, struct error *err)
{
	struct path draft = path_join(folder, ".draft");
	struct path path = path_join(folder, name);
	int fd = open(draft.text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (fd < 0)
		return fail_errno(err, "cannot write %s", path.text);
	bool ok = file_write_all(fd, contents) || fail_errno(err, "cannot write %s", path.text);
	if (close(fd) < 0 && ok)
		ok = fail_errno(err, "cannot write %s", path.text);
	if (ok && rename(draft.text, path.text) < 0)
		ok = fail_errno(err, "cannot write %s", path.text);
	if (!ok)
		unlink(draft.text);
	return ok;
}

bool file_append_lines(int fd, const char *path, uint64_t *size, struct bytes lines,
                       struct error *err)
{
	if (file_write_all(fd, lines)) {
		*size += lines.size;
		return true;
	}
	error_set(err, errno, "cannot write %s", path);
	if (ftruncate(fd, (off_t)*size) < 0)
		return fail_errno(err, "%s, nor remove its last line", err->message);
	return false;
}

/* The size of the file up to its last newline, or -1. */
static off_t whole_lines_size(int fd)
{
	char block[4096];
	off_t end = lseek(fd, 0, SEEK_END);
	while (end > 0) {
		size_t size = size_min((size_t)end, sizeof block);
		end -= (off_t)size;
		if (pread(fd, block, size, end) != (ssize_t)size)
			return -1;
		const char *newline = memrchr(block, '\n', size);
		if (newline)
			return end + (newline - block) + 1;
	}
	return end;
}

int file_open_lines(const char *path, uint64_t *size, struct error *err)
{
	int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	off_t whole = fd < 0 ? -1 : whole_lines_size(fd);
	if (whole < 0 || ftruncate(fd, whole) < 0) {
		error_set(err, errno, "cannot open %s", path);
		if (fd >= 0)
			close(fd);
		return -1;
	}
	*size = (uint64_t)whole;
	return fd;
}
