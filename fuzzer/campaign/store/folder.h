/* folder.h: list folders, and put files into them whole or not at all. */
#pragma once
#include <limits.h>

#include "base/bytes.h"
#include "base/error.h"

/* By value, so that there is nothing to free. One that is too long is empty, and fails to open. */
struct path {
	char text[PATH_MAX];
};

struct path path_join(const char *folder, const char *name);
bool path_exists(const char *path);
bool path_is_folder(const char *path);

/* For a file of text that bfuzz saves. False if it is absent, or as a power cut can leave a new
 * file: empty, or zeros. */
bool path_holds_text(const char *path);

/* Makes the folder and any missing parents, for the owner only. */
bool folder_make(const char *path, struct error *err);

/* Appends the names that do not start with a dot, sorted by their bytes. */
bool folder_list(const char *path, struct bytes_list *names, struct error *err);

/* Appends the paths of the regular files in a folder and below it, in the order of their names, or
 * of the one file that path names. Leaves out names that start with a dot. */
bool folder_find_files(const char *path, struct bytes_list *files, struct error *err);

/* Appends the contents of those files, and their paths. Refuses more than the given amounts. */
bool folder_read_all(const char *path, size_t max_file_bytes, size_t max_total_bytes,
                     struct bytes_list *contents, struct bytes_list *paths, struct error *err);

/* Creates or replaces folder/name, where name may lead into a subfolder. Nobody ever sees it half
 * written, and a failure leaves the old file. One writer at a time for each folder. */
bool folder_put(const char *folder, const char *name, struct bytes contents, struct error *err);

/* Appends whole lines to an open file of *size bytes. A failure leaves the file as it was. */
bool file_append_lines(int fd, const char *path, uint64_t *size, struct bytes lines,
                       struct error *err);

/* Opens or creates a file of lines for reading and appending, and cuts off a last line that lacks
 * its end, as a kill can leave. -1 on failure. */
int file_open_lines(const char *path, uint64_t *size, struct error *err);
