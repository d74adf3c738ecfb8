/* Reads its input in the way that argv[1] names, from argv[2] or standard input. */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "toy.h"

static void by_read(int fd)
{
	toy_read(fd);
}

static void by_readv(int fd)
{
	struct iovec parts[] = { { toy_text, 1 }, { toy_text + 1, TOY_CAPACITY - 1 } };
	toy_size = (size_t)readv(fd, parts, 2);
}

static void by_pread(int fd)
{
	while (pread(fd, toy_text + toy_size, 1, (off_t)toy_size) == 1)
		toy_size++;
}

static void by_fread(int fd)
{
	toy_size = fread(toy_text, 1, TOY_CAPACITY, fdopen(fd, "r"));
}

static void by_getc_unlocked(int fd)
{
	FILE *file = fd ? fdopen(fd, "r") : stdin;
	ungetc(getc_unlocked(file), file);
	/* Stopping early leaves bytes in the stream's buffer. */
	for (int byte; (byte = getc_unlocked(file)) != EOF && byte != ';';)
		toy_text[toy_size++] = (char)byte;
	fclose(file);
}

static void by_getline(int fd)
{
	char *line = NULL;
	size_t capacity = 0;
	FILE *file = fdopen(fd, "r");
	for (ssize_t got; (got = getline(&line, &capacity, file)) > 0; toy_size += (size_t)got)
		memcpy(toy_text + toy_size, line, (size_t)got);
	free(line);
}

static void by_scanf(int fd)
{
	FILE *file = fdopen(fd, "r");
	while (fscanf(file, "%c", &toy_text[toy_size]) == 1)
		toy_size++;
}

static void by_fstat(int fd)
{
	struct stat info;
	fstat(fd, &info);
	toy_size = (size_t)read(fd, toy_text, (size_t)info.st_size);
}

static void by_statx(int fd)
{
	struct statx info;
	statx(fd, "", AT_EMPTY_PATH, STATX_SIZE, &info);
	toy_size = (size_t)read(fd, toy_text, (size_t)info.stx_size);
}

static void by_ioctl(int fd)
{
	int waiting = 0;
	toy_require(!isatty(fd) && poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1) == 1, "poll");
	ioctl(fd, FIONREAD, &waiting);
	toy_size = (size_t)read(fd, toy_text, (size_t)waiting);
}

static void by_mmap(int fd)
{
	toy_size = (size_t)lseek(fd, 0, SEEK_END);
	void *mapped = mmap(NULL, toy_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapped != MAP_FAILED) {
		memcpy(toy_text, mapped, toy_size);
		munmap(mapped, toy_size);
	}
}

static void by_seeking(int fd)
{
	toy_size = (size_t)lseek(fd, 0, SEEK_END);
	for (size_t back = 1; back <= toy_size; back++) {
		lseek(fd, -(off_t)back, SEEK_END);
		toy_require(read(fd, &toy_text[toy_size - back], 1) == 1, "seek");
	}
}

static void by_duplicates(int fd)
{
	int low = dup(fd);
	int high = fcntl(fd, F_DUPFD_CLOEXEC, 10);
	close(fd);
	toy_size = (size_t)read(low, toy_text, 1);
	toy_read(high);
}

static void by_reopening(int fd)
{
	toy_read(fd);
	toy_size = 0;
	dup2(fd, STDIN_FILENO);
	toy_read(open("/dev/stdin", O_RDONLY));
}

static void by_syscall(int fd)
{
	toy_size = (size_t)syscall(SYS_read, fd, toy_text, TOY_CAPACITY);
}

/* With a vector register in use across it, as the kernel allows. */
static void by_instruction(int fd)
{
#ifdef __x86_64__
	double kept = fd + 0.5;
	long result = SYS_read;
	__asm__ volatile("syscall"
	                 : "+a"(result), "+x"(kept)
	                 : "D"((long)fd), "S"(toy_text), "d"((long)TOY_CAPACITY)
	                 : "rcx", "r11", "memory");
	toy_require(kept == fd + 0.5, "a vector register");
	toy_size = (size_t)result;
#else
	by_syscall(fd);
#endif
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*read)(int fd);
	} ways[] = {
		{ "read", by_read },          { "readv", by_readv },
		{ "pread", by_pread },        { "fread", by_fread },
		{ "getc", by_getc_unlocked }, { "getline", by_getline },
		{ "scanf", by_scanf },        { "fstat", by_fstat },
		{ "statx", by_statx },        { "ioctl", by_ioctl },
		{ "mmap", by_mmap },          { "seek", by_seeking },
		{ "dup", by_duplicates },     { "reopen", by_reopening },
		{ "syscall", by_syscall },    { "instruction", by_instruction },
	};
	/* Flags unknown at compile time select the fortified open. */
	volatile int flags = O_RDONLY;
	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
		if (strcmp(argv[1], ways[i].name) == 0) {
			ways[i].read(argc > 2 ? open(argv[2], flags) : STDIN_FILENO);
			return toy_judge();
		}
	}
	return TOY_DISTURBED;
}
