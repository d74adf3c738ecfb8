/* file.h: whole-file reading and complete writes. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

/* Replaces contents with the file's bytes. Refuses a file over max_bytes, and an endless one,
 * without reading much more than that. */
bool file_read(const char *path, size_t max_bytes, struct buffer *contents, struct error *err);

/* Writes every byte, through short writes and interruptions. False leaves the cause in errno. */
bool file_write_all(int fd, struct bytes data);
