#include "forkserver/snapshot/overlay.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "forkserver/inspect.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"
#include "forkserver/snapshot/worker_exits.h"

enum {
	MAX_FILES = 16, /* that one run makes, with those of the snapshot */
	MAX_ENTRIES = 32,
	MAX_FILE_BYTES = 2 << 20,
	BLOCK_BYTES = 512,
};

/* Above the numbers that the folder's own files have. */
#define FIRST_INODE (UINT64_C(1) << 62)

static struct overlay {
	size_t file_count;
	size_t entry_count;
	struct overlay_file files[MAX_FILES];
	struct overlay_entry entries[MAX_ENTRIES];
	_Alignas(PAGE_BYTES) unsigned char data[MAX_FILES][MAX_FILE_BYTES];
} * overlay;

static struct stat folder;
static bool is_in_folder; /* the target has not changed to another */
static size_t max_bytes = MAX_FILE_BYTES;

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static const char *last_part(const char *path)
{
	const char *last = path;
	for (; *path; path++)
		last = path[0] == '/' && path[1] && path[1] != '/' ? path + 1 : last;
	return last;
}

/* Whether the path is the name, or goes on through it. */
static bool starts_at(const char *path, const char *name)
{
	const char *rest = text_after(path, name);
	return rest && (!*rest || *rest == '/');
}

/* Each place has just one plain spelling. */
static bool is_plain(const char *name)
{
	if (strlen(name) >= sizeof overlay->entries->name)
		return false;
	for (const char *part = name;; part++) {
		if (starts_at(part, "") || starts_at(part, ".") || starts_at(part, ".."))
			return false;
		while (*part && *part != '/')
			part++;
		if (!*part)
			return true;
	}
}

static const char *relative_name(long directory_fd, const char *path)
{
	if (path[0] == '/') {
		path = text_after(path, shim_shared->setup.folder);
		return path && *path == '/' ? path + 1 : NULL;
	}
	while (text_after(path, "./"))
		path += strlen("./");
	return (int)directory_fd == AT_FDCWD && is_in_folder ? path : NULL;
}

const char *overlay_name_of(long directory_fd, const char *path)
{
	const char *name = path ? relative_name(directory_fd, path) : NULL;
	name = name && is_plain(name) ? name : NULL;
	for (size_t i = 0; path && i < overlay->entry_count; i++) {
		const char *held = overlay->entries[i].name;
		bool may_lead_there = starts_at(last_part(path), last_part(held)) ||
		                      (name && starts_at(name, held));
		if (may_lead_there && !overlay_find(name))
			worker_defer_run();
	}
	return name;
}

struct overlay_entry *overlay_find(const char *name)
{
	for (size_t i = 0; name && i < overlay->entry_count; i++)
		if (text_equals(name, overlay->entries[i].name))
			return &overlay->entries[i];
	return NULL;
}

const struct overlay_entry *overlay_entry_at(long directory_fd, long path)
{
	return overlay->entry_count
	               ? overlay_find(overlay_name_of(directory_fd, (const char *)path))
	               : NULL;
}

void overlay_link(const char *name, struct overlay_file *file)
{
	struct overlay_entry *entry = overlay->entries, *end = entry + overlay->entry_count;
	while (entry < end && !text_equals(name, entry->name))
		entry++;
	if (entry == end) {
		if (overlay->entry_count == MAX_ENTRIES)
			worker_defer_run();
		overlay->entry_count++;
		memcpy(entry->name, name, strlen(name) + 1);
	}
	if (file)
		file->status.st_nlink++;
	if (entry->file)
		entry->file->status.st_nlink--;
	entry->file = file;
}

static struct timespec file_time(void)
{
	struct timespec now = { 0 };
	sys(SYS_clock_gettime, CLOCK_REALTIME_COARSE, &now);
	return now;
}

struct overlay_file *overlay_create(mode_t mode)
{
	size_t index = overlay->file_count;
	if (index == MAX_FILES)
		worker_defer_run();
	struct timespec now = file_time();
	overlay->files[index] = (struct overlay_file){
		.status = { .st_dev = folder.st_dev,
		            .st_ino = FIRST_INODE + index,
		            .st_mode = S_IFREG | mode,
		            .st_uid = folder.st_uid,
		            .st_gid = folder.st_gid,
		            .st_blksize = folder.st_blksize,
		            .st_atim = now,
		            .st_mtim = now,
		            .st_ctim = now },
		.data = overlay->data[index],
	};
	return &overlay->files[overlay->file_count++];
}

void overlay_change(struct overlay_file *file, long size)
{
	if ((size_t)size > max_bytes || file->is_mapped)
		worker_defer_run();
	file->status.st_ctim = file->status.st_mtim = file_time();
	if (size < file->status.st_size)
		memset(file->data + size, 0, (size_t)(file->status.st_size - size));
	file->status.st_size = size;
	file->status.st_blocks = (long)(page_ceiling((size_t)size) / BLOCK_BYTES);
}

bool overlay_alters_listing(long real_fd)
{
	struct stat listed;
	for (size_t i = 0; i < overlay->entry_count; i++)
		if (last_part(overlay->entries[i].name) != overlay->entries[i].name)
			return true;
	return overlay->entry_count > 0 &&
	       (sys(SYS_fstat, real_fd, &listed) != 0 || is_same_file(&listed, &folder));
}

/* The number of files, if it has not been taken in. */
static size_t index_of(const struct stat *status)
{
	size_t index = 0;
	while (index < overlay->file_count && !is_same_file(status, &overlay->files[index].status))
		index++;
	return index;
}

static bool is_taken(const struct stat *status)
{
	return index_of(status) < overlay->file_count;
}

struct overlay_file *overlay_file_of(int fd)
{
	struct stat status;
	return sys(SYS_fstat, fd, &status) == 0 && is_taken(&status)
	               ? &overlay->files[index_of(&status)]
	               : NULL;
}

/* Closes fd. False if the file cannot be read or does not fit. */
static bool take_in(long fd, const struct stat *status)
{
	bool is_in = is_taken(status);
	if (!is_in && overlay->file_count < MAX_FILES && (size_t)status->st_size <= max_bytes) {
		struct overlay_file *file = overlay_create(0);
		file->status = *status;
		file->status.st_nlink = 0;
		for (size_t i = 0; i < inventory.region_count; i++)
			file->is_mapped |= inventory.regions[i].inode == status->st_ino;
		is_in = sys(SYS_pread64, fd, file->data, status->st_size, 0) == status->st_size;
	}
	sys(SYS_close, fd);
	return is_in;
}

/* Apart from the input, the folder had only links when the target started. */
static bool take_in_entry(long listing, const char *name)
{
	struct stat status;
	if (sys(SYS_newfstatat, listing, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
	    !S_ISREG(status.st_mode) || status.st_ino == shim_shared->setup.input.inode)
		return true;
	if (!take_in(sys(SYS_openat, listing, name, O_RDONLY), &status) ||
	    overlay->entry_count == MAX_ENTRIES)
		return false;
	overlay_link(name, &overlay->files[index_of(&status)]);
	return true;
}

static bool take_in_folder(void)
{
	static _Alignas(struct dirent64) char entries[PAGE_BYTES];
	long listing = sys(SYS_open, shim_shared->setup.folder, O_RDONLY | O_DIRECTORY);
	bool fits = sys(SYS_fstat, listing, &folder) == 0;
	for (long size; fits && (size = sys(SYS_getdents64, listing, entries, sizeof entries)) > 0;)
		for (long at = 0; fits && at < size;
		     at += ((struct dirent64 *)(entries + at))->d_reclen)
			fits = take_in_entry(listing, ((struct dirent64 *)(entries + at))->d_name);
	sys(SYS_close, listing);
	return fits;
}

/* A temporary file may have no name. */
static void take_in_descriptor(struct open_file *open)
{
	struct stat status;
	if ((open->kind != FILE_OTHER && open->kind != FILE_READ_ONLY) || (open->flags & O_PATH) ||
	    sys(SYS_fstat, open->fd, &status) != 0 || !S_ISREG(status.st_mode))
		return;
	if (is_taken(&status) ||
	    (open->kind == FILE_OTHER && status.st_nlink == 0 &&
	     take_in(sys(SYS_open, shim_link_of(open->fd).path, O_RDONLY), &status)))
		open->kind = FILE_OVERLAY;
}

bool overlay_init(void)
{
	struct rlimit64 limit;
	struct stat current;
	if (sys(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) == 0 && limit.rlim_cur < max_bytes)
		max_bytes = limit.rlim_cur;
	overlay = shim_map(sizeof *overlay, PROT_READ | PROT_WRITE, -1);
	if (!overlay || !take_in_folder())
		return false;
	is_in_folder = sys(SYS_stat, ".", &current) == 0 && is_same_file(&current, &folder);
	for (size_t i = 0; i < inventory.file_count; i++)
		take_in_descriptor(&inventory.files[i]);
	return true;
}
