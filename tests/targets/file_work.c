/* Takes its input as a seed for a series of calls on files, and prints what each gives. With an
 * argument, it has made some files before it reads. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "toy.h"

enum {
	CALLS = 14,
	SLOTS = 3
};

static int fds[SLOTS] = { -1, -1, -1 };

static int pick(int count)
{
	return (int)(random() % count);
}

/* The user's folder has `users` and `folder`. */
static const char *pick_name(void)
{
	static const char *const usual[] = { "a", "b", "./a", "early", "folder/c" };
	static const char *const rare[] = { "users",       "a/",        "a/x",
		                            "folder/../b", "missing/c", "folder" };
	return pick(30) ? usual[pick(5)] : rare[pick(6)];
}

static long open_some(int slot)
{
	static const int flags[] = { O_RDONLY,
		                     O_RDWR,
		                     O_RDWR | O_CREAT,
		                     O_WRONLY | O_CREAT | O_TRUNC,
		                     O_RDWR | O_CREAT | O_EXCL,
		                     O_RDWR | O_CREAT | O_APPEND };
	const char *folder = getenv("TMPDIR");
	int fd = pick(10) || !folder ? open(pick_name(), flags[pick(6)], 0666)
	                             : open(folder, O_TMPFILE | O_RDWR, 0600);
	if (fd >= 0) {
		close(fds[slot]);
		fds[slot] = fd;
	}
	return fd < 0 ? -1 : 0;
}

static long describe(int result, const struct stat *info)
{
	if (result == 0 && S_ISREG(info->st_mode))
		printf("%o %lu %ld ", info->st_mode, (unsigned long)info->st_nlink,
		       (long)info->st_size);
	return result;
}

static long show(long size, const char *data)
{
	for (long i = 0; i < size; i++)
		printf("%02x", data[i]);
	return size;
}

static long use_name(void)
{
	struct stat info;
	struct statx wide;
	const char *name = pick_name();
	switch (pick(7)) {
	case 5:
		if (pick(8) == 0)
			return syscall(SYS_unlink, NULL);
		return mkdir(pick(20) == 0 ? name : pick(2) ? "folder" : "", 0700);
	case 0:
		return unlink(name);
	case 1:
		return rename(name, pick_name());
	case 2:
		return describe(stat(name, &info), &info);
	case 3:
		if (statx(AT_FDCWD, name, 0, STATX_SIZE, &wide) != 0)
			return -1;
		return S_ISREG(wide.stx_mode) ? (long)wide.stx_size : 0;
	case 4:
		return umask(pick(2) ? 022 : 077);
	default:
		return access(name, R_OK);
	}
}

static long use_descriptor(int fd)
{
	struct stat info;
	char data[32];
	int size = pick(10), offset = pick(3) ? pick(20) : 4090;
	bool can_write = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
	switch (pick(8)) {
	case 0:
		return show(read(fd, data, (size_t)size), data);
	case 1:
		return show(pread(fd, data, sizeof data, offset), data);
	case 2:
		return can_write ? pwrite(fd, "ABCDEFGHIJ", (size_t)size, offset) : 0;
	case 3:
		return lseek(fd, size - 3, pick(3));
	case 4:
		return can_write ? ftruncate(fd, offset) + fsync(fd) : 0;
	case 5:
		return describe(fstat(fd, &info), &info);
	default:
		return write(fd, "abcdefghij", (size_t)size);
	}
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1) {
		fds[0] = open("early", O_RDWR | O_CREAT, 0640);
		fds[1] = open("early", O_RDONLY);
		fds[2] = open("gone", O_RDWR | O_CREAT, 0600);
		toy_require(write(fds[0], "early", 5) + write(fds[2], "gone", 4) + unlink("gone") ==
		                    9,
		            "early files");
	}
	toy_read(STDIN_FILENO);
	srandom((unsigned)strtoul(toy_text, NULL, 10));
	for (int i = 0; toy_size > 3 && toy_size < 9 && i < CALLS; i++) {
		int slot = pick(SLOTS), choice = pick(4);
		long result = fds[slot] < 0 || choice == 0 ? open_some(slot)
		              : choice == 1                ? use_name()
		                                           : use_descriptor(fds[slot]);
		printf("= %ld\n", result < 0 ? -errno : result);
	}
	return toy_judge();
}
