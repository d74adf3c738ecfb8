/* Makes one system call with odd arguments, picked by the number in its input, and prints the
 * result. "?" prints how many calls there are. */
#include <asm/termbits.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>

#include "toy.h"

enum {
	PAGE = 4096,
	UNMAPPED = 2 * PAGE,
	IN_KERNEL = -2 * PAGE,
	CLOSED = 77,
	FILE_LIMIT = 100,
	UNKNOWN_FLAG = 1 << 20,
};

#define P(pointer) ((long)(pointer))

/* Three runs of pages, of which the middle one is gone. */
static char *map_with_hole(void)
{
	char *pages =
		mmap(NULL, 12 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	munmap(pages + 6 * PAGE, PAGE);
	return pages;
}

int main(void)
{
	static _Alignas(PAGE) char room[PAGE];
	timer_t timer;
	timer_create(CLOCK_MONOTONIC, &(struct sigevent){ .sigev_notify = SIGEV_NONE }, &timer);
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = FILE_LIMIT;
	setrlimit(RLIMIT_NOFILE, &files);
	char first = toy_read(STDIN_FILENO);
	if (first != '?' && (first < '0' || first > '9'))
		return toy_judge();

	int null = open("/dev/null", O_RDWR);
	int root = open("/", O_RDONLY);
	int random = open("/dev/random", O_RDONLY);
	int memory = open("/proc/meminfo", O_RDONLY);
	int neither = open("/dev/null", O_ACCMODE);
	char *holed = map_with_hole();
	long shared = P(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, 0, 0));
	struct iovec late_fault[] = { { room, 1 }, { (void *)IN_KERNEL, 1 } };
	struct iovec late_size[] = { { room, 1 }, { room, (size_t)-1 } };
	struct pollfd polled = { random, POLLOUT, 0 };
	const long calls[][7] = {
		/* A worker is to answer these itself. */
		{ SYS_ioctl, 0, TCGETS, P(room) },
		{ SYS_ioctl, 1, TCGETS2, P(room) },
		{ SYS_madvise, shared, PAGE, MADV_SEQUENTIAL },
		{ SYS_futex, P(room), FUTEX_WAKE, 1 },
		{ SYS_timer_delete, P(timer) },
		{ SYS_wait4, -1, 0, 0, 0 },
		/* It may leave these to a real process. */
		{ SYS_read, 0, 0, 1 },
		{ SYS_read, 0, IN_KERNEL, 1 },
		{ SYS_read, 1, P(room), 1 },
		{ SYS_read, root, P(room), 0 },
		{ SYS_read, null, IN_KERNEL, 1 },
		{ SYS_read, neither, P(room), 1 },
		{ SYS_pread64, 0, UNMAPPED, 1, 0 },
		{ SYS_pread64, 0, P(room), 8, LONG_MAX - 1 },
		{ SYS_pread64, 1, P(room), 1, 0 },
		{ SYS_pread64, CLOSED, P(room), 1, -1 },
		{ SYS_readv, 0, P(late_fault), 2 },
		{ SYS_readv, 0, P(late_size), 2 },
		{ SYS_readv, 1, P(late_size), 0 },
		{ SYS_readv, 0, 0, -1 },
		{ SYS_write, 0, P(room), 1 },
		{ SYS_write, 1, UNMAPPED, 1 },
		{ SYS_write, 1, P(holed), 12 * PAGE },
		{ SYS_write, null, UNMAPPED, 1 },
		{ SYS_write, null, IN_KERNEL, 1 },
		{ SYS_write, neither, P(room), 1 },
		{ SYS_writev, 1, P(late_size), 2 },
		{ SYS_writev, 0, P(late_size), 0 },
		{ SYS_lseek, 0, -9999, SEEK_CUR },
		{ SYS_lseek, 1, 0, 77 },
		{ SYS_lseek, null, 0, 77 },
		{ SYS_lseek, memory, 0, SEEK_END },
		{ SYS_fstat, 0, UNMAPPED },
		{ SYS_getdents64, root, UNMAPPED, PAGE },
		{ SYS_fadvise64, 0, 0, 0, 99 },
		{ SYS_fadvise64, 0, 0, -1, POSIX_FADV_NORMAL },
		{ SYS_poll, P(room), FILE_LIMIT + 1, 0 },
		{ SYS_poll, P(&polled), 1, 0 },
		{ SYS_ioctl, 0, FIONREAD, UNMAPPED },
		{ SYS_fcntl, 0, F_DUPFD, -1 },
		{ SYS_fcntl, 0, F_DUPFD, FILE_LIMIT },
		{ SYS_dup2, 0, -1 },
		{ SYS_dup2, 0, FILE_LIMIT },
		{ SYS_dup3, 0, 9, UNKNOWN_FLAG },
		{ SYS_close, CLOSED },
		{ SYS_openat, 0, P(""), O_RDONLY },
		{ SYS_open, P("/dev/stdin"), O_RDONLY | O_DIRECTORY },
		{ SYS_open, UNMAPPED, O_RDONLY },
		{ SYS_newfstatat, 0, P(""), P(room), 0 },
		{ SYS_newfstatat, 0, P(""), P(room), AT_EMPTY_PATH | UNKNOWN_FLAG },
		{ SYS_newfstatat, AT_FDCWD, P("/dev/stdin"), P(room), UNKNOWN_FLAG },
		{ SYS_statx, 0, P(""), 0, STATX_SIZE, P(room) },
		{ SYS_faccessat, 0, P(""), R_OK },
		{ SYS_readlinkat, 0, P(""), P(room), PAGE },
		{ SYS_readlink, P("/proc/self/fd/"), P(room), PAGE },
		{ SYS_readlink, P("/proc/self/fd/00"), P(room), PAGE },
		{ SYS_mmap, 0, PAGE, PROT_READ, 0, 0, 0 },
		{ SYS_mmap, 0, 0, PROT_READ, MAP_PRIVATE, CLOSED, 0 },
		{ SYS_mmap, 0, PAGE, PROT_READ, MAP_PRIVATE, CLOSED, 1 },
		{ SYS_mmap, 0, PAGE, PROT_READ, MAP_PRIVATE, 0, -PAGE },
		{ SYS_mmap, 0, PAGE, PROT_READ, MAP_PRIVATE | MAP_HUGETLB, 0, 0 },
		{ SYS_mmap, P(holed), PAGE, PROT_READ, MAP_PRIVATE | MAP_FIXED_NOREPLACE, 0, 0 },
		{ SYS_mprotect, shared, PAGE, PROT_READ | PROT_WRITE },
		{ SYS_madvise, 1, 1, MADV_NORMAL },
		{ SYS_madvise, UNMAPPED, PAGE, MADV_WILLNEED },
		{ SYS_madvise, P(holed), 12 * PAGE, MADV_RANDOM },
		{ SYS_madvise, shared, PAGE, MADV_FREE },
		{ SYS_madvise, shared, PAGE, MADV_DONTNEED },
		{ SYS_rt_sigaction, SIGKILL, UNMAPPED, 0, 8 },
		{ SYS_rt_sigprocmask, 77, P(room), 0, 8 },
		{ SYS_timer_delete, 7 },
		{ SYS_getrandom, P(room), 8, 0xff },
		{ SYS_getrandom, P(room), 8, GRND_RANDOM | GRND_INSECURE },
		{ SYS_getrandom, IN_KERNEL, 0, 0 },
		{ SYS_getcwd, UNMAPPED, PAGE },
		{ SYS_wait4, -1, 0, 0x100, 0 },
		{ SYS_wait4, INT_MIN, 0, 0, 0 },
		{ SYS_futex, 1, FUTEX_WAKE_PRIVATE, 1 },
		{ SYS_futex, UNMAPPED, FUTEX_WAKE, 1 },
		{ SYS_futex, P(room), FUTEX_WAKE | FUTEX_CLOCK_REALTIME, 1 },
	};
	size_t count = sizeof calls / sizeof *calls;
	if (first == '?')
		return printf("%zu\n", count) < 0;
	size_t index = strtoul(toy_text, NULL, 10);
	if (index >= count)
		return toy_judge();

	const long *call = calls[index];
	long result = syscall(call[0], call[1], call[2], call[3], call[4], call[5], call[6]);
	bool is_address = call[0] == SYS_mmap || call[0] == SYS_mremap;
	fprintf(stderr, "call %ld gave %ld, error %d, input %d\n", call[0],
	        is_address && result != -1 ? 0 : result, result == -1 ? errno : 0,
	        call[0] == SYS_madvise ? *(char *)shared : 0);
	return 0;
}
