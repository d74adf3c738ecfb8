#include "forkserver/snapshot/touch.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "forkserver/inspect.h"

enum {
	NONE = -1
};

/* Which arguments name a file: a descriptor, a path, or a path from a descriptor. */
static const struct {
	short number;
	short fd_arg;
	short path_arg;
	enum touch touch;
} file_calls[] = {
	{ SYS_read, 0, NONE, TOUCH_READ },
	{ SYS_readv, 0, NONE, TOUCH_READ },
	{ SYS_pread64, 0, NONE, TOUCH_READ },
	{ SYS_preadv, 0, NONE, TOUCH_READ },
	{ SYS_preadv2, 0, NONE, TOUCH_READ },
	{ SYS_mmap, 4, NONE, TOUCH_READ },
	{ SYS_sendfile, 1, NONE, TOUCH_READ },
	{ SYS_splice, 0, NONE, TOUCH_READ },
	{ SYS_copy_file_range, 0, NONE, TOUCH_READ },
	{ SYS_execve, NONE, 0, TOUCH_READ },
	{ SYS_rename, NONE, 0, TOUCH_READ },
	{ SYS_renameat, 0, 1, TOUCH_READ },
	{ SYS_renameat2, 0, 1, TOUCH_READ },
	{ SYS_link, NONE, 0, TOUCH_READ },
	{ SYS_linkat, 0, 1, TOUCH_READ },
	{ SYS_unlink, NONE, 0, TOUCH_READ },
	{ SYS_unlinkat, 0, 1, TOUCH_READ },
	{ SYS_truncate, NONE, 0, TOUCH_READ },
	{ SYS_fstat, 0, NONE, TOUCH_LOOK },
	{ SYS_lseek, 0, NONE, TOUCH_LOOK },
	{ SYS_ioctl, 0, NONE, TOUCH_LOOK },
	{ SYS_stat, NONE, 0, TOUCH_LOOK },
	{ SYS_lstat, NONE, 0, TOUCH_LOOK },
	{ SYS_newfstatat, 0, 1, TOUCH_LOOK },
	{ SYS_statx, 0, 1, TOUCH_LOOK },
	{ SYS_open, NONE, 0, TOUCH_LOOK },
	{ SYS_openat, 0, 1, TOUCH_LOOK },
	{ SYS_openat2, 0, 1, TOUCH_LOOK },
};

/* Programs ask these of their standard input while starting, and no answer depends on it. */
static bool is_idle_question(const struct call *call)
{
	if (call->number == SYS_ioctl)
		return (unsigned)call->args[1] != FIONREAD;
	if (call->number == SYS_lseek)
		return (int)call->args[2] == SEEK_SET || (int)call->args[2] == SEEK_CUR;
	return false;
}

enum touch touch_of(const struct call *call)
{
	if (is_idle_question(call))
		return TOUCH_NONE;
	for (size_t i = 0; i < sizeof file_calls / sizeof *file_calls; i++) {
		if (file_calls[i].number != call->number)
			continue;
		long fd =
			file_calls[i].fd_arg == NONE ? AT_FDCWD : call->args[file_calls[i].fd_arg];
		long path = file_calls[i].path_arg == NONE ? 0 : call->args[file_calls[i].path_arg];
		return inspect_is_input(fd, path ? (const char *)path : "") ? file_calls[i].touch
		                                                            : TOUCH_NONE;
	}
	return TOUCH_NONE;
}
