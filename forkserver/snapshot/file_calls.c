#include "forkserver/snapshot/file_calls.h"

#include <asm/termbits.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "forkserver/snapshot/descriptors.h"
#include "forkserver/snapshot/worker_exits.h"

/* The kernel fails on a protected page where a write from here would open it, so what the kernel
 * gives comes by way of this. */
static uint8_t bounce[64 << 10];

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static bool is_stream(const struct description *file)
{
	return file->kind == FILE_OUT || file->kind == FILE_ERR;
}

/* For calls that depend on what is behind the descriptor. NULL if it is not open. */
static struct description *find_usable(long fd)
{
	struct description *file = descriptors_find(fd);
	if (file && file->kind == FILE_OTHER)
		worker_defer_run();
	return file;
}

static long read_input(uint8_t *to, size_t size, size_t offset)
{
	if (size == 0)
		return 0;
	if (offset >= input_stream.size) {
		descriptors_note_extent(offset);
		return 0;
	}
	size = offset < input_stream.trickled ? 1 : smaller(size, input_stream.size - offset);
	descriptors_note_extent(offset + size - 1);
	memcpy(to, input_stream.data + offset, size);
	return (long)size;
}

static long read_real(const struct description *file, uint8_t *to, size_t size, size_t offset)
{
	size_t done = 0;
	do {
		size_t wanted = smaller(size - done, sizeof bounce);
		long got = sys(SYS_pread64, file->real_fd, bounce, wanted, offset + done);
		if (got < 0)
			return done ? (long)done : got;
		memcpy(to + done, bounce, (size_t)got);
		done += (size_t)got;
		if ((size_t)got < wanted)
			break;
	} while (done < size);
	return (long)done;
}

static long read_overlay(const struct overlay_file *file, uint8_t *to, size_t size, long offset)
{
	size = offset < file->status.st_size
	               ? smaller(size, (size_t)(file->status.st_size - offset))
	               : 0;
	memcpy(to, file->data + offset, size);
	return (long)size;
}

/* Moves *offset past what it has written. */
static long write_overlay(const struct description *file, const uint8_t *from, size_t size,
                          long *offset)
{
	long old_size = file->status->st_size;
	long start = file->flags & O_APPEND ? old_size : *offset;
	if (size == 0)
		return 0;
	if (start > INT_MAX)
		worker_defer_run();
	*offset = start + (long)size;
	overlay_change(file->overlay, *offset > old_size ? *offset : old_size);
	memcpy(file->overlay->data + start, from, size);
	return (long)size;
}

static void require_plain_buffer(const void *data, size_t size)
{
	if (size > INT_MAX || !sys_is_user_range(data, size))
		worker_defer_run();
}

static bool is_open_for(const struct description *file, int mode)
{
	return (file->flags & O_ACCMODE) == mode || (file->flags & O_ACCMODE) == O_RDWR;
}

static long read_at(const struct description *file, void *to, size_t size, long offset)
{
	if (!is_open_for(file, O_RDONLY))
		return -EBADF;
	require_plain_buffer(to, size);
	if (is_stream(file) || offset > LONG_MAX - INT_MAX)
		worker_defer_run();
	if (file->kind == FILE_INPUT)
		return read_input(to, size, (size_t)offset);
	if (file->overlay)
		return read_overlay(file->overlay, to, size, offset);
	return file->kind == FILE_NULL ? 0 : read_real(file, to, size, (size_t)offset);
}

static long read_on(struct description *file, void *to, size_t size)
{
	long got = read_at(file, to, size, file->offset);
	if (got > 0)
		file->offset += got;
	return got;
}

static long write_on(struct description *file, void *from, size_t size)
{
	if (!is_open_for(file, O_WRONLY))
		return -EBADF;
	require_plain_buffer(from, size);
	if (file->kind == FILE_GENERATOR)
		worker_defer_run();
	if (file->overlay)
		return write_overlay(file, from, size, &file->offset);
	if (!is_stream(file))
		return (long)size;
	/* The middle of a long output is not kept, but it must be there to be read. */
	for (size_t at = 0; size > CAPTURE_HALF_BYTES && at < size; at += PAGE_BYTES)
		(void)((const volatile char *)from)[at];
	descriptors_print(file->kind == FILE_OUT ? CAPTURE_OUT : CAPTURE_ERR, from, size);
	return (long)size;
}

typedef long transfer(struct description *file, void *data, size_t size);

static long transfer_one(const struct call *call, transfer *move)
{
	struct description *file = find_usable(call->args[0]);
	return file ? move(file, (void *)call->args[1], (size_t)call->args[2]) : -EBADF;
}

static long transfer_vector(const struct call *call, transfer *move)
{
	struct description *file = find_usable(call->args[0]);
	const struct iovec *parts = (const struct iovec *)call->args[1];
	size_t count = (size_t)call->args[2];
	if (!file)
		return -EBADF;
	if (count == 0 || count > IOV_MAX || file->kind == FILE_DIRECTORY)
		worker_defer_run();
	for (size_t i = 0; i < count; i++)
		require_plain_buffer(parts[i].iov_base, parts[i].iov_len);
	long total = 0;
	for (size_t i = 0; i < count; i++) {
		long moved = move(file, parts[i].iov_base, parts[i].iov_len);
		if (moved < 0)
			return moved;
		total += moved;
		if ((size_t)moved < parts[i].iov_len)
			break;
	}
	return total;
}

long file_read(const struct call *call)
{
	return transfer_one(call, read_on);
}

long file_readv(const struct call *call)
{
	return transfer_vector(call, read_on);
}

long file_write(const struct call *call)
{
	return transfer_one(call, write_on);
}

long file_writev(const struct call *call)
{
	return transfer_vector(call, write_on);
}

long file_pread(const struct call *call)
{
	const struct description *file = find_usable(call->args[0]);
	if (!file || is_stream(file) || call->args[3] < 0)
		worker_defer_run();
	return read_at(file, (void *)call->args[1], (size_t)call->args[2], call->args[3]);
}

long file_pwrite(const struct call *call)
{
	const struct description *file = descriptors_find(call->args[0]);
	long offset = call->args[3];
	if (!file || !file->overlay || !is_open_for(file, O_WRONLY) || offset < 0)
		worker_defer_run();
	require_plain_buffer((void *)call->args[1], (size_t)call->args[2]);
	return write_overlay(file, (void *)call->args[1], (size_t)call->args[2], &offset);
}

long file_sync(const struct call *call)
{
	const struct description *file = descriptors_find(call->args[0]);
	if (!file || !(file->overlay || is_stream(file)))
		worker_defer_run();
	return file->overlay ? 0 : -EINVAL;
}

static struct stat status_of(const struct description *file)
{
	if (file->status)
		return *file->status;
	struct stat status;
	sys(SYS_fstat, file->real_fd, &status);
	return status;
}

long file_fstat(const struct call *call)
{
	const struct description *file = descriptors_find(call->args[0]);
	if (!file)
		return -EBADF;
	*(struct stat *)call->args[1] = status_of(file);
	return 0;
}

long file_lseek(const struct call *call)
{
	struct description *file = find_usable(call->args[0]);
	if (!file)
		return -EBADF;
	unsigned whence = (unsigned)call->args[2];
	if (whence > SEEK_END)
		worker_defer_run();
	if (is_stream(file))
		return -ESPIPE;
	if (file->kind == FILE_NULL)
		return 0;
	if (file->kind != FILE_INPUT && file->kind != FILE_READ_ONLY && !file->overlay)
		worker_defer_run();

	long base = whence == SEEK_END   ? status_of(file).st_size
	            : whence == SEEK_CUR ? file->offset
	                                 : 0;
	/* The files of /proc have no size, and some have no end to seek to. */
	if (whence == SEEK_END && file->kind == FILE_READ_ONLY && base == 0)
		worker_defer_run();
	long offset;
	if (__builtin_add_overflow(base, call->args[1], &offset) || offset < 0)
		return -EINVAL;
	/* Each file system has its own limit. */
	if (offset > INT_MAX && offset > status_of(file).st_size)
		worker_defer_run();
	return file->offset = offset;
}

long file_getdents(const struct call *call)
{
	const struct description *file = descriptors_find(call->args[0]);
	if (!file || file->kind != FILE_DIRECTORY || !file->opened_here ||
	    overlay_alters_listing(file->real_fd))
		worker_defer_run();
	require_plain_buffer((void *)call->args[1], (unsigned)call->args[2]);
	size_t room = smaller((unsigned)call->args[2], sizeof bounce);
	long size = sys(SYS_getdents64, file->real_fd, bounce, room);
	if (size > 0)
		memcpy((void *)call->args[1], bounce, (size_t)size);
	return size;
}

long file_fadvise(const struct call *call)
{
	const struct description *file = find_usable(call->args[0]);
	if (!file)
		return -EBADF;
	if (call->args[2] < 0 || (unsigned)call->args[3] > POSIX_FADV_NOREUSE)
		worker_defer_run();
	return is_stream(file) ? -ESPIPE : 0;
}

long file_poll(const struct call *call)
{
	struct pollfd *polled = (struct pollfd *)call->args[0];
	long ready = 0;
	if ((unsigned)call->args[1] > descriptors_limit() || !sys_is_user_range(polled, 0))
		worker_defer_run();
	for (unsigned i = 0; i < (unsigned)call->args[1]; i++) {
		const struct description *file = find_usable(polled[i].fd);
		if (file && file->kind == FILE_GENERATOR)
			worker_defer_run();
		int possible = POLLOUT | POLLWRNORM;
		if (file && !is_stream(file))
			possible |= POLLIN | POLLRDNORM;
		int events = file ? polled[i].events & possible : POLLNVAL;
		polled[i].revents = (short)(polled[i].fd < 0 ? 0 : events);
		ready += polled[i].revents != 0;
	}
	if (ready == 0 && (int)call->args[2] != 0)
		worker_defer_run();
	return ready;
}

long file_ioctl(const struct call *call)
{
	const struct description *file = find_usable(call->args[0]);
	if (!file)
		return -EBADF;
	unsigned request = (unsigned)call->args[1];
	if (request == FIOCLEX || request == FIONCLEX) {
		*descriptors_close_on_exec(call->args[0]) = request == FIOCLEX;
		return 0;
	}
	if (request == FIONREAD && file->kind == FILE_INPUT) {
		*(int *)call->args[2] = (int)((long)input_stream.size - file->offset);
		return 0;
	}
	bool asks_terminal = request == TCGETS || request == TCGETS2 || request == TIOCGWINSZ ||
	                     request == TIOCGPGRP;
	if (!asks_terminal || file->kind == FILE_GENERATOR)
		worker_defer_run();
	return -ENOTTY;
}

long file_fcntl(const struct call *call)
{
	const int settable = O_APPEND | O_NONBLOCK;
	struct description *file = descriptors_find(call->args[0]);
	if (!file)
		return -EBADF;
	int value = (int)call->args[2];
	switch ((int)call->args[1]) {
	case F_DUPFD:
		return descriptors_duplicate(file, value, false);
	case F_DUPFD_CLOEXEC:
		return descriptors_duplicate(file, value, true);
	case F_GETFD:
		return *descriptors_close_on_exec(call->args[0]);
	case F_SETFD:
		*descriptors_close_on_exec(call->args[0]) = value & FD_CLOEXEC;
		return 0;
	case F_GETFL:
		return file->flags;
	case F_SETFL:
		if ((file->flags & O_PATH) ||
		    ((value ^ file->flags) & (O_ASYNC | O_DIRECT | O_NOATIME)))
			worker_defer_run();
		file->flags = (file->flags & ~settable) | (value & settable);
		return 0;
	default:
		worker_defer_run();
	}
}

long file_dup(const struct call *call)
{
	struct description *file = descriptors_find(call->args[0]);
	return file ? descriptors_duplicate(file, 0, false) : -EBADF;
}

long file_dup2_or_dup3(const struct call *call)
{
	struct description *file = descriptors_find(call->args[0]);
	int to = (int)call->args[1];
	bool is_dup3 = call->number == SYS_dup3;
	if (is_dup3 && (to == (int)call->args[0] || ((int)call->args[2] & ~O_CLOEXEC)))
		return -EINVAL;
	if (!file)
		return -EBADF;
	if (to == (int)call->args[0])
		return to;
	descriptors_close(to);
	return descriptors_duplicate(file, to, is_dup3 && (call->args[2] & O_CLOEXEC));
}

long file_close(const struct call *call)
{
	return descriptors_close(call->args[0]);
}

long file_close_range(const struct call *call)
{
	unsigned first = (unsigned)call->args[0];
	unsigned last = (unsigned)call->args[1];
	if (first > last || (unsigned)call->args[2] != 0)
		worker_defer_run();
	for (unsigned fd = first; fd <= last && fd < MAX_TARGET_FDS; fd++)
		descriptors_close(fd);
	return 0;
}
