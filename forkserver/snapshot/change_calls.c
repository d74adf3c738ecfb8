#include "forkserver/snapshot/change_calls.h"

#include <fcntl.h>

#include "forkserver/shim.h"
#include "forkserver/snapshot/descriptors.h"
#include "forkserver/snapshot/worker_exits.h"

#define OWNER_USE (S_IRUSR | S_IWUSR)

static struct {
	bool is_known;
	long original;
	long value;
} creation_mask;

static long *current_mask(void)
{
	if (!creation_mask.is_known) {
		creation_mask.value = creation_mask.original = sys(SYS_umask, 0);
		sys(SYS_umask, creation_mask.value);
		creation_mask.is_known = true;
	}
	return &creation_mask.value;
}

long change_umask(const struct call *call)
{
	long old = *current_mask();
	*current_mask() = call->args[0] & ACCESSPERMS;
	return old;
}

void change_restore_umask(void)
{
	creation_mask.value = creation_mask.original;
}

static const char *require_name(long directory_fd, long path)
{
	const char *name = overlay_name_of(directory_fd, (const char *)path);
	if (!name)
		worker_defer_run();
	return name;
}

static bool has_folder(const char *path)
{
	char folder[SHIM_MAX_PATH_BYTES];
	size_t size = strlen(path);
	while (size > 0 && path[size - 1] != '/')
		size--;
	if (size >= sizeof folder)
		worker_defer_run();
	memcpy(folder, path, size);
	folder[size] = '\0';
	return size == 0 || sys(SYS_access, folder, W_OK) == 0;
}

/* Whether the real folder has a regular file there, perhaps behind a link. If not, one could be
 * made.
 */
static bool find_real(const char *path, struct stat *status)
{
	long result = sys(SYS_lstat, path, status);
	if (result == -ENOENT && has_folder(path))
		return false;
	if (result != 0 || sys(SYS_stat, path, status) != 0 || !S_ISREG(status->st_mode))
		worker_defer_run();
	return true;
}

static struct overlay_file *create(long mode)
{
	return overlay_create((mode_t)(mode & ~*current_mask() & ALLPERMS));
}

/* A file of the user's gives way to a private one, as it does in a fresh process. */
static struct overlay_file *replace_real(const struct stat *status, long flags)
{
	if (!(flags & O_TRUNC) || status->st_ino == shim_shared->setup.input.inode)
		worker_defer_run();
	return create(status->st_mode & ACCESSPERMS);
}

long change_open(const char *path, const char *name, long flags, long mode)
{
	const long understood = O_ACCMODE | O_APPEND | O_CLOEXEC | O_CREAT | O_EXCL | O_NOCTTY |
	                        O_NOFOLLOW | O_NONBLOCK | O_TRUNC | KERNEL_O_LARGEFILE;
	bool is_read_only = (flags & O_ACCMODE) == O_RDONLY;
	if ((flags & ~understood) || (flags & O_ACCMODE) == O_ACCMODE ||
	    (is_read_only && (flags & O_TRUNC)))
		worker_defer_run();
	struct stat status;
	const struct overlay_entry *entry = overlay_find(name);
	struct overlay_file *file = entry ? entry->file : NULL;
	bool exists = entry ? file != NULL : find_real(path, &status);
	if (exists && (flags & O_CREAT) && (flags & O_EXCL))
		return -EEXIST;
	if (!exists && !(flags & O_CREAT))
		return -ENOENT;
	if (!file) {
		file = exists ? replace_real(&status, flags) : create(mode);
		overlay_link(name, file);
	}
	if (exists && (file->status.st_mode & OWNER_USE) != OWNER_USE)
		worker_defer_run();
	if (flags & O_TRUNC)
		overlay_change(file, 0);
	return descriptors_open_overlay(file, flags);
}

long change_open_nameless(const char *path, long flags, long mode)
{
	const long understood = O_TMPFILE | O_CLOEXEC | O_EXCL | O_NOFOLLOW | KERNEL_O_LARGEFILE;
	if (!path || !text_equals(path, shim_shared->setup.folder) ||
	    (flags & ~understood) != O_RDWR)
		worker_defer_run();
	return descriptors_open_overlay(create(mode), flags);
}

long change_unlink(const struct call *call)
{
	bool is_at = call->number == SYS_unlinkat;
	if (!is_at && !call->args[0])
		return -EFAULT;
	const char *name = require_name(is_at ? call->args[0] : AT_FDCWD, call->args[is_at]);
	if (is_at && (int)call->args[2] != 0)
		worker_defer_run();
	struct stat status;
	const struct overlay_entry *entry = overlay_find(name);
	if (entry ? !entry->file : !find_real((const char *)call->args[is_at], &status))
		return -ENOENT;
	overlay_link(name, NULL);
	return 0;
}

long change_rename(const struct call *call)
{
	const long *args = call->args;
	bool is_at = call->number != SYS_rename;
	long new_path = args[is_at ? 3 : 1];
	const char *old_name = require_name(is_at ? args[0] : AT_FDCWD, args[is_at]);
	const char *new_name = require_name(is_at ? args[2] : AT_FDCWD, new_path);
	const struct overlay_entry *old = overlay_find(old_name), *new = overlay_find(new_name);
	if (!old || (call->number == SYS_renameat2 && (int)args[4] != 0))
		worker_defer_run();
	struct stat status;
	if (!new)
		find_real((const char *)new_path, &status);
	if (!old->file)
		return -ENOENT;
	if (!new || new->file != old->file) {
		overlay_link(new_name, old->file);
		overlay_link(old_name, NULL);
	}
	return 0;
}

long change_truncate(const struct call *call)
{
	const struct description *file = descriptors_find(call->args[0]);
	if (!file || !file->overlay || (file->flags & O_ACCMODE) == O_RDONLY)
		worker_defer_run();
	overlay_change(file->overlay, call->args[1]);
	return 0;
}

/* Confinement lets these calls succeed and do nothing, even on no file at all. */
long change_attributes(const struct call *call)
{
	(void)call;
	if (sys(SYS_fchmod, -1, 0) != 0)
		worker_defer_run();
	return 0;
}
