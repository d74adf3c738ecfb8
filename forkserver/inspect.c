#include "forkserver/inspect.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "forkserver/shim.h"

enum {
	MEMORY_DEVICE_MAJOR = 1,
	NULL_MINOR = 3,
	ZERO_MINOR = 5,
	RANDOM_MINOR = 8,
	URANDOM_MINOR = 9,
	/* A directory in /proc/self/task has this many links beside one for each thread. */
	DIRECTORY_LINKS = 2,
};

struct inventory inventory;

static bool describe(long directory_fd, const char *path, struct statx *info)
{
	return sys(SYS_statx, directory_fd, path, AT_EMPTY_PATH, STATX_BASIC_STATS, info) == 0;
}

struct shim_file_id inspect_file_id(const struct statx *info)
{
	return (struct shim_file_id){ (uint64_t)info->stx_dev_major << 32 | info->stx_dev_minor,
		                      info->stx_ino };
}

bool inspect_describes(const struct statx *info, struct shim_file_id id)
{
	return inspect_file_id(info).inode == id.inode && inspect_file_id(info).device == id.device;
}

bool inspect_is_input(long directory_fd, const char *path)
{
	struct statx info;
	return describe(directory_fd, path, &info) &&
	       inspect_describes(&info, shim_shared->setup.input);
}

static enum file_kind device_kind(const struct statx *info)
{
	if (info->stx_rdev_major != MEMORY_DEVICE_MAJOR)
		return FILE_OTHER;
	switch (info->stx_rdev_minor) {
	case NULL_MINOR:
		return FILE_NULL;
	case ZERO_MINOR:
	case RANDOM_MINOR:
	case URANDOM_MINOR:
		return FILE_GENERATOR;
	default:
		return FILE_OTHER;
	}
}

enum file_kind inspect_file(long fd, long flags)
{
	const struct shim_setup *setup = &shim_shared->setup;
	struct statx info;
	if (!describe(fd, "", &info) || (flags & O_PATH))
		return FILE_OTHER;
	if (inspect_describes(&info, setup->streams[CAPTURE_OUT]))
		return FILE_OUT;
	if (inspect_describes(&info, setup->streams[CAPTURE_ERR]))
		return FILE_ERR;
	if (S_ISCHR(info.stx_mode))
		return device_kind(&info);
	if ((flags & O_ACCMODE) != O_RDONLY)
		return FILE_OTHER;
	if (inspect_describes(&info, setup->input))
		return FILE_INPUT;
	if (S_ISDIR(info.stx_mode))
		return FILE_DIRECTORY;
	return S_ISREG(info.stx_mode) ? FILE_READ_ONLY : FILE_OTHER;
}

/* Reads digits in base 10 or 16, and steps over the character after them. */
static uintptr_t take_number(const char **text, unsigned base)
{
	uintptr_t value = 0;
	for (;;) {
		char digit = *(*text)++;
		if (digit >= '0' && digit <= '9')
			value = value * base + (uintptr_t)(digit - '0');
		else if (base == 16 && digit >= 'a' && digit <= 'f')
			value = value * base + (uintptr_t)(digit - 'a' + 10);
		else
			return value;
	}
}

/* A worker defers a run that uses what copies would share, so it may start with more. */
static bool is_worker_only(void)
{
	return shim_shared->setup.role == SHIM_ROLE_PERSISTENT;
}

static bool add_file(long fd)
{
	if (fd >= MAX_TARGET_FDS)
		return false;
	struct open_file *file = &inventory.files[inventory.file_count++];
	file->fd = (int)fd;
	file->flags = (int)sys(SYS_fcntl, fd, F_GETFL);
	file->kind = inspect_file(fd, file->flags);
	file->offset = sys(SYS_lseek, fd, 0, SEEK_CUR);
	return file->kind != FILE_OTHER || is_worker_only();
}

static enum shim_refusal inspect_files(void)
{
	long listing = sys(SYS_openat, AT_FDCWD, "/proc/self/fd", O_RDONLY | O_DIRECTORY);
	if (listing < 0)
		return SHIM_REFUSAL_NO_PROC;

	static _Alignas(struct dirent64) char entries[4096];
	bool shareable = true;
	long size;
	while ((size = sys(SYS_getdents64, listing, entries, sizeof entries)) > 0) {
		for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
			const char *name = ((struct dirent64 *)(entries + at))->d_name;
			if (name[0] == '.')
				continue;
			long fd = (long)take_number(&name, 10);
			if (fd != listing && (fd < SHIM_FD_FIRST || fd > SHIM_FD_LIBRARY))
				shareable = add_file(fd) && shareable;
		}
	}
	sys(SYS_close, listing);
	return shareable ? SHIM_REFUSAL_NONE : SHIM_REFUSAL_DESCRIPTOR;
}

/* line starts as in "7f00-7f80 rw-p 00000000 fe:01 1234". */
static enum shim_refusal add_region(const char *line, size_t length)
{
	static const char stack_name[] = " [stack]";
	size_t name_length = sizeof stack_name - 1;
	if (inventory.region_count == MAX_REGIONS)
		return SHIM_REFUSAL_RESOURCES;

	struct region *region = &inventory.regions[inventory.region_count];
	region->is_stack = length > name_length &&
	                   memcmp(line + length - name_length, stack_name, name_length) == 0;
	region->start = take_number(&line, 16);
	region->end = take_number(&line, 16);
	region->protection = (line[0] == 'r' ? PROT_READ : 0) | (line[1] == 'w' ? PROT_WRITE : 0) |
	                     (line[2] == 'x' ? PROT_EXEC : 0);
	bool is_shared = line[3] == 's';
	line += sizeof "rw-p";
	for (int offset_and_device = 0; offset_and_device < 3; offset_and_device++)
		take_number(&line, 16);
	region->inode = take_number(&line, 10);
	region->is_anonymous = region->inode == 0;
	if (region->start == (uintptr_t)shim_shared)
		return SHIM_REFUSAL_NONE;
	inventory.region_count++;
	return is_shared && (region->protection & PROT_WRITE) ? SHIM_REFUSAL_SHARED_MEMORY
	                                                      : SHIM_REFUSAL_NONE;
}

enum shim_refusal inspect_regions(void)
{
	long maps = sys(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY);
	if (maps < 0)
		return SHIM_REFUSAL_NO_PROC;

	static char chunk[4096];
	static char line[160]; /* the rest of a long path is not needed */
	size_t length = 0;
	enum shim_refusal refusal = SHIM_REFUSAL_NONE;
	long size;
	inventory.region_count = 0;
	while (!refusal && (size = sys(SYS_read, maps, chunk, sizeof chunk)) > 0) {
		for (long at = 0; at < size && !refusal; at++) {
			if (chunk[at] == '\n') {
				refusal = add_region(line, length);
				length = 0;
			} else if (length < sizeof line) {
				line[length++] = chunk[at];
			}
		}
	}
	sys(SYS_close, maps);
	return refusal;
}

const struct region *inspect_region_at(uintptr_t address)
{
	size_t low = 0;
	size_t high = inventory.region_count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct region *region = &inventory.regions[middle];
		if (address < region->start)
			high = middle;
		else if (address >= region->end)
			low = middle + 1;
		else
			return region;
	}
	return NULL;
}

static bool has_posix_timers(void)
{
	long timers = sys(SYS_openat, AT_FDCWD, "/proc/self/timers", O_RDONLY);
	if (timers < 0)
		return false;
	char first;
	bool listed = sys(SYS_read, timers, &first, 1) > 0;
	sys(SYS_close, timers);
	return listed;
}

enum shim_refusal inspect_process(void)
{
	struct statx tasks;
	if (!describe(AT_FDCWD, "/proc/self/task", &tasks))
		return SHIM_REFUSAL_NO_PROC;
	if (tasks.stx_nlink > DIRECTORY_LINKS + 1)
		return SHIM_REFUSAL_THREADS;
	siginfo_t child;
	if (sys(SYS_waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) != -ECHILD)
		return SHIM_REFUSAL_CHILDREN;
	inventory.has_posix_timers = has_posix_timers();
	if (inventory.has_posix_timers && !is_worker_only())
		return SHIM_REFUSAL_TIMER;
	enum shim_refusal refusal = inspect_files();
	return refusal ? refusal : inspect_regions();
}
