#include "tests/support/sandbox.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static char folder[] = "/tmp/bfuzz-test-XXXXXX";
static pid_t folder_owner;
static struct bytes_list kept;

static struct bytes keep(struct buffer *contents)
{
	bytes_list_add(&kept, buffer_view(contents));
	buffer_finish(contents);
	return kept.items[kept.count - 1];
}

static const char *join(const char *directory, const char *relative)
{
	cr_assert_not_null(directory, "run the tests through `meson test`");
	struct buffer path = { 0 };
	buffer_append_format(&path, "%s/%s", directory, relative);
	return (const char *)keep(&path).data;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
	(void)info, (void)type, (void)walk;
	remove(path);
	return 0;
}

static void remove_folder(void)
{
	if (getpid() == folder_owner)
		nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *sandbox_path(const char *relative)
{
	if (!folder_owner) {
		cr_assert_not_null(mkdtemp(folder));
		folder_owner = getpid();
		atexit(remove_folder);
	}
	return join(folder, relative);
}

const char *sandbox_write(const char *relative, struct bytes contents)
{
	const char *path = sandbox_path(relative);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	cr_assert(fd >= 0 && file_write_all(fd, contents), "cannot write %s", path);
	close(fd);
	return path;
}

const char *sandbox_write_script(const char *relative, const char *text)
{
	const char *path = sandbox_write(relative, bytes_of_string(text));
	cr_assert_eq(chmod(path, 0700), 0);
	return path;
}

struct bytes sandbox_read(const char *path)
{
	struct buffer contents = { 0 };
	struct error err;
	cr_assert(file_read(path, (size_t)1 << 30, &contents, &err), "%s", err.message);
	return keep(&contents);
}

const char *build_path(const char *relative)
{
	return join(getenv("BFUZZ_BUILD_DIR"), relative);
}

const char *source_path(const char *relative)
{
	return join(getenv("BFUZZ_SOURCE_DIR"), relative);
}
