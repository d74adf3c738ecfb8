/* Checks that it finds no state from an earlier run, and leaves as much as it can. */
#include <fcntl.h>
#include <fenv.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "toy.h"

enum {
	MEGABYTE = 1 << 20,
	MARK = 0x5a,
};

static volatile int in_data = 1;
static _Thread_local volatile int in_thread;
/* Only some inputs reach these pages, long after the usual ones are known. */
static volatile char rarely_used[256][4096];

__attribute__((noinline)) static bool mark_deep_stack(void)
{
	char frame[200000];
	volatile char *deep = frame;
	__asm__("" : "+r"(deep) : : "memory");
	bool was_marked = *deep == MARK;
	*deep = MARK;
	return was_marked;
}

static void change_kernel_state(char first, mode_t mask, rlim_t files)
{
	struct rlimit limit;
	getrlimit(RLIMIT_NOFILE, &limit);
	toy_require(limit.rlim_cur == files && access("proc/self", F_OK) != 0,
	            "limits or directory");
	toy_require(umask(0123) == mask && umask(0777) == 0123, "the umask");
	toy_require(alarm(100) == 0 && alarm(200) == 100, "the alarm");
	if (first != 'k')
		return;
	toy_require(chdir("/") == 0, "chdir");
	limit.rlim_cur = 50;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int main(void)
{
	volatile int *in_heap = calloc(1, sizeof *in_heap);
	struct rlimit limit;
	getrlimit(RLIMIT_NOFILE, &limit);
	mode_t mask = umask(0);
	umask(mask);
	char first = toy_read(STDIN_FILENO);

	toy_require(in_data++ == 1 && in_thread++ == 0 && (*in_heap)++ == 0, "a counter");
	toy_require(rarely_used[(unsigned char)first][toy_size % 4096]++ == 0, "a rare page");
	toy_require(!mark_deep_stack(), "the deep stack");
	toy_require(fegetround() == FE_TONEAREST && fesetround(FE_UPWARD) == 0,
	            "the rounding mode");
	toy_require(open("/dev/null", O_WRONLY) == 3 && open("/proc/self/exe", O_RDONLY) == 4,
	            "the descriptors");
	toy_require(!(fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND) && !fcntl(STDERR_FILENO, F_GETFD),
	            "descriptor flags");
	fcntl(STDOUT_FILENO, F_SETFL, O_APPEND);
	fcntl(STDERR_FILENO, F_SETFD, FD_CLOEXEC);
	static char *volatile leaked;
	leaked = calloc(1, MEGABYTE);
	toy_require(leaked[MEGABYTE / 2]++ == 0, "leaked memory");
	change_kernel_state(first, mask, limit.rlim_cur);
	free((void *)in_heap);
	return toy_judge();
}
