#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

enum {
	READ_CHUNK_BYTES = 64 * 1024
};

static bool read_to_end(int fd, const char *path, size_t max_bytes, struct buffer *contents,
                        struct error *err)
{
	for (;;) {
		buffer_reserve(contents, READ_CHUNK_BYTES);
		ssize_t got = read(fd, contents->data + contents->size, READ_CHUNK_BYTES);
		if (got == 0)
			return true;
		if (got < 0 && errno != EINTR)
			return fail_errno(err, "cannot read %s", path);
		if (got > 0)
			contents->size += (size_t)got;
		if (contents->size > max_bytes)
			return fail(err, "%s is over the limit of %zu bytes", path, max_bytes);
	}
}

bool file_read(const char *path, size_t max_bytes, struct buffer *contents, struct error *err)
{
	contents->size = 0;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return fail_errno(err, "cannot open %s", path);
	bool ok = read_to_end(fd, path, max_bytes, contents, err);
	close(fd);
	return ok;
}

bool file_write_all(int fd, struct bytes data)
{
	for (size_t done = 0; done < data.size;) {
		ssize_t written = write(fd, data.data + done, data.size - done);
		if (written < 0 && errno != EINTR)
			return false;
		if (written > 0)
			done += (size_t)written;
	}
	return true;
}
