#include "forkserver/snapshot/path_calls.h"

#include <fcntl.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "forkserver/host.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/change_calls.h"
#include "forkserver/snapshot/descriptors.h"
#include "forkserver/snapshot/file_calls.h"
#include "forkserver/snapshot/worker_exits.h"

/* A path as the kernel is to look it up. */
struct lookup {
	long directory_fd;
	const char *path;
};

static bool names_standard_input(const char *path)
{
	return text_equals(path, "/dev/stdin") || text_equals(path, "/dev/fd/0") ||
	       text_equals(path, "/proc/self/fd/0");
}

/* These would show the worker's descriptors and memory rather than the target's. */
static bool names_process_state(const char *path)
{
	if (text_after(path, "/proc/"))
		return !text_equals(path, HOST_OWN_LINK) && !text_after(path, "/proc/sys/") &&
		       !text_equals(path, "/proc/meminfo") && !text_equals(path, "/proc/cpuinfo");
	return text_after(path, "/dev/fd") || text_after(path, "/dev/std");
}

/* flags are those of the *at calls. */
static struct lookup resolve(long directory_fd, long path_argument, long flags)
{
	const char *path = (const char *)path_argument;
	if (!path || names_process_state(path) || overlay_entry_at(directory_fd, path_argument))
		worker_defer_run();
	if (host_is_own_link(path))
		path = host.program;
	if ((int)directory_fd == AT_FDCWD || path[0] == '/')
		return (struct lookup){ AT_FDCWD, path };
	const struct description *file = descriptors_find(directory_fd);
	if (file && file->kind == FILE_INPUT && path[0] == '\0' && (flags & AT_EMPTY_PATH))
		return (struct lookup){ AT_FDCWD, shim_shared->setup.input_path };
	if (!file || file->overlay || file->real_fd < 0)
		worker_defer_run();
	return (struct lookup){ file->real_fd, path };
}

/* Spares the kernel the usual spellings. Any other is known by the file that it leads to. */
static bool spells_input(long path_argument, bool follows_links)
{
	const char *path = (const char *)path_argument;
	if (!path)
		return false;
	if (text_equals(path, shim_shared->setup.input_path))
		return true;
	const struct description *standard_input = descriptors_find(0);
	return follows_links && standard_input && standard_input->kind == FILE_INPUT &&
	       names_standard_input(path);
}

static long open_at(long directory_fd, long path, long flags, long mode)
{
	const long harmless = O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_NOFOLLOW | KERNEL_O_LARGEFILE;
	const long for_writing = O_ACCMODE | O_APPEND | O_CREAT | O_EXCL | O_TRUNC;
	flags = (int)flags;
	if ((flags & O_TMPFILE) == O_TMPFILE)
		return change_open_nameless((const char *)path, flags, mode);
	const char *name = (flags & for_writing) || overlay_entry_at(directory_fd, path)
	                           ? overlay_name_of(directory_fd, (const char *)path)
	                           : NULL;
	if (name)
		return change_open((const char *)path, name, flags, mode);
	if ((flags & ~harmless) == O_RDONLY && spells_input(path, !(flags & O_NOFOLLOW)))
		return descriptors_open(FILE_INPUT, -1, flags);

	struct lookup lookup = resolve(directory_fd, path, 0);
	bool is_sink =
		text_equals(lookup.path, "/dev/null") || text_equals(lookup.path, "/dev/tty");
	if (flags & ~(harmless | O_DIRECTORY | (is_sink ? for_writing : 0)))
		worker_defer_run();
	/* Opening a named pipe would otherwise wait. */
	long fd = sys(SYS_openat, lookup.directory_fd, lookup.path, flags | O_NONBLOCK, 0,
	              SHIM_HARMLESS_OPEN_MARK);
	/* The worker's own table holds other files than the target's. */
	if (fd == -EMFILE)
		worker_defer_run();
	if (fd < 0)
		return fd;
	enum file_kind kind = inspect_file(fd, flags);
	if (kind == FILE_NULL || kind == FILE_GENERATOR || kind == FILE_READ_ONLY ||
	    kind == FILE_DIRECTORY)
		return descriptors_open(kind, (int)fd, flags);
	sys(SYS_close, fd);
	if (kind != FILE_INPUT)
		worker_defer_run();
	return descriptors_open(FILE_INPUT, -1, flags);
}

long path_open(const struct call *call)
{
	return open_at(AT_FDCWD, call->args[0], call->args[1], call->args[2]);
}

long path_creat(const struct call *call)
{
	return open_at(AT_FDCWD, call->args[0], O_WRONLY | O_CREAT | O_TRUNC, call->args[1]);
}

long path_openat(const struct call *call)
{
	return open_at(call->args[0], call->args[1], call->args[2], call->args[3]);
}

static long stat_at(long directory_fd, long path, long destination, long flags)
{
	struct stat status = input_stream.status;
	const struct overlay_entry *entry = overlay_entry_at(directory_fd, path);
	if (entry && !entry->file)
		return -ENOENT;
	if (entry) {
		status = entry->file->status;
	} else if (!spells_input(path, !(flags & AT_SYMLINK_NOFOLLOW))) {
		struct lookup lookup = resolve(directory_fd, path, flags);
		long result = sys(SYS_newfstatat, lookup.directory_fd, lookup.path, &status, flags);
		if (result < 0)
			return result;
		if (status.st_ino == shim_shared->setup.input.inode &&
		    status.st_dev == input_stream.status.st_dev)
			status = input_stream.status;
	}
	*(struct stat *)destination = status;
	return 0;
}

long path_stat_or_lstat(const struct call *call)
{
	long flags = call->number == SYS_lstat ? AT_SYMLINK_NOFOLLOW : 0;
	return stat_at(AT_FDCWD, call->args[0], call->args[1], flags);
}

long path_fstatat(const struct call *call)
{
	const char *path = (const char *)call->args[1];
	if ((int)call->args[3] & ~(AT_EMPTY_PATH | AT_NO_AUTOMOUNT | AT_SYMLINK_NOFOLLOW))
		worker_defer_run();
	if ((call->args[3] & AT_EMPTY_PATH) && path && !path[0] && (int)call->args[0] != AT_FDCWD)
		return file_fstat(&(struct call){ SYS_fstat, { call->args[0], call->args[2] } });
	return stat_at(call->args[0], call->args[1], call->args[2], call->args[3]);
}

/* Programs make their output's folder just in case, and then it is mostly there. */
long path_mkdir(const struct call *call)
{
	bool is_at = call->number == SYS_mkdirat;
	const char *path = (const char *)call->args[is_at];
	struct stat status;
	if (path && !path[0])
		return -ENOENT;
	if (stat_at(is_at ? call->args[0] : AT_FDCWD, (long)path, (long)&status,
	            AT_SYMLINK_NOFOLLOW) != 0)
		worker_defer_run();
	return -EEXIST;
}

static struct statx_timestamp timestamp_of(struct timespec time)
{
	return (struct statx_timestamp){ .tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec };
}

static struct statx widen(const struct stat *status)
{
	return (struct statx){
		.stx_mask = STATX_BASIC_STATS,
		.stx_blksize = (uint32_t)status->st_blksize,
		.stx_nlink = (uint32_t)status->st_nlink,
		.stx_uid = status->st_uid,
		.stx_gid = status->st_gid,
		.stx_mode = (uint16_t)status->st_mode,
		.stx_ino = status->st_ino,
		.stx_size = (uint64_t)status->st_size,
		.stx_blocks = (uint64_t)status->st_blocks,
		.stx_atime = timestamp_of(status->st_atim),
		.stx_ctime = timestamp_of(status->st_ctim),
		.stx_mtime = timestamp_of(status->st_mtim),
		.stx_dev_major = major(status->st_dev),
		.stx_dev_minor = minor(status->st_dev),
	};
}

long path_statx(const struct call *call)
{
	const char *path = (const char *)call->args[1];
	const struct description *file = path && !path[0] ? descriptors_find(call->args[0]) : NULL;
	if ((file && file->overlay) || overlay_entry_at(call->args[0], call->args[1])) {
		struct stat narrow;
		long result =
			path_fstatat(&(struct call){ SYS_newfstatat,
		                                     { call->args[0], call->args[1], (long)&narrow,
		                                       call->args[2] & ~AT_STATX_SYNC_TYPE } });
		if (result == 0)
			*(struct statx *)call->args[4] = widen(&narrow);
		return result;
	}
	struct lookup lookup = resolve(call->args[0], call->args[1], call->args[2]);
	struct statx status;
	long result = sys(SYS_statx, lookup.directory_fd, lookup.path, call->args[2], call->args[3],
	                  &status);
	if (result < 0)
		return result;
	if (inspect_describes(&status, shim_shared->setup.input)) {
		status.stx_size = input_stream.size;
		status.stx_blocks = (uint64_t)input_stream.status.st_blocks;
	}
	*(struct statx *)call->args[4] = status;
	return 0;
}

static long access_overlay(const struct overlay_entry *entry, long wanted)
{
	const mode_t mode = entry->file ? entry->file->status.st_mode : 0;
	if (((int)wanted & ~(R_OK | W_OK)) || (entry->file && (~mode & (S_IRUSR | S_IWUSR))))
		worker_defer_run();
	return entry->file ? 0 : -ENOENT;
}

long path_access(const struct call *call)
{
	const struct overlay_entry *entry = overlay_entry_at(AT_FDCWD, call->args[0]);
	if (entry)
		return access_overlay(entry, call->args[1]);
	if (call->args[0] && text_equals((const char *)call->args[0], "/proc/self/fd"))
		return call_kernel(call);
	return sys(SYS_access, resolve(AT_FDCWD, call->args[0], 0).path, call->args[1]);
}

long path_faccessat(const struct call *call)
{
	const struct overlay_entry *entry = overlay_entry_at(call->args[0], call->args[1]);
	if (entry)
		return access_overlay(entry, call->args[2]);
	long flags = call->number == SYS_faccessat2 ? call->args[3] : 0;
	struct lookup lookup = resolve(call->args[0], call->args[1], flags);
	return sys(call->number, lookup.directory_fd, lookup.path, call->args[2], flags);
}

/* Programs ask /proc for the true name of a file that they have opened. */
static long read_descriptor_link(const char *digits, char *target)
{
	long fd = 0;
	if (!digits[0] || (digits[0] == '0' && digits[1]))
		worker_defer_run();
	for (; *digits >= '0' && *digits <= '9' && fd < MAX_TARGET_FDS; digits++)
		fd = fd * 10 + *digits - '0';
	const struct description *file = *digits ? NULL : descriptors_find(fd);
	if (file && file->kind == FILE_INPUT) {
		size_t size = strlen(shim_shared->setup.input_path);
		memcpy(target, shim_shared->setup.input_path, size);
		return (long)size;
	}
	if (!file || file->overlay || file->real_fd > 999)
		worker_defer_run();
	return sys(SYS_readlink, shim_link_of(file->real_fd).path, target, SHIM_MAX_PATH_BYTES);
}

static long read_link_at(long directory_fd, long path, long destination, int room)
{
	static char target[SHIM_MAX_PATH_BYTES];
	long size;
	if (room <= 0)
		return -EINVAL;
	const struct overlay_entry *entry = overlay_entry_at(directory_fd, path);
	if (entry)
		return entry->file ? -EINVAL : -ENOENT;
	if (host_is_own_link((const char *)path)) {
		size = (long)strlen(host.program);
		memcpy(target, host.program, (size_t)size);
	} else if (path && text_after((const char *)path, SHIM_LINK_FOLDER)) {
		size = read_descriptor_link((const char *)path + strlen(SHIM_LINK_FOLDER), target);
	} else {
		struct lookup lookup = resolve(directory_fd, path, 0);
		size = sys(SYS_readlinkat, lookup.directory_fd, lookup.path, target, sizeof target);
	}
	size = size < room ? size : room;
	if (size > 0)
		memcpy((void *)destination, target, (size_t)size);
	return size;
}

long path_readlink(const struct call *call)
{
	return read_link_at(AT_FDCWD, call->args[0], call->args[1], (int)call->args[2]);
}

long path_readlinkat(const struct call *call)
{
	return read_link_at(call->args[0], call->args[1], call->args[2], (int)call->args[3]);
}

long path_statfs(const struct call *call)
{
	struct statfs status;
	long result = sys(SYS_statfs, resolve(AT_FDCWD, call->args[0], 0).path, &status);
	if (result == 0)
		*(struct statfs *)call->args[1] = status;
	return result;
}
