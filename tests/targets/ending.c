/* Ends in the way that the first byte picks. */
#include <link.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>

#include "toy.h"

static sigjmp_buf recovery;

static void change_status(void)
{
	puts("from atexit");
	fflush(stdout);
	_exit(7);
}

static void hide_crash(int signal)
{
	_exit(signal == SIGSEGV);
}

static void recover(int signal)
{
	siglongjmp(recovery, signal);
}

__attribute__((noinline)) static int fault_here(void)
{
	return *(volatile int *)(size_t)toy_text[TOY_CAPACITY - 1];
}

__attribute__((noinline)) static int recurse(size_t depth)
{
	volatile char frame[256] = { 1 };
	if (depth == 0)
		return toy_text[0] == 'F' ? fault_here() : 0;
	return recurse(depth - 1) + frame[0];
}

/* Only the loader's part of exit stumbles over this. */
static void spoil_loaders_record(void)
{
	for (const ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_DEBUG)
			((struct r_debug *)entry->d_un.d_ptr)->r_map->l_addr = 0;
}

int main(void)
{
	switch (toy_read(STDIN_FILENO)) {
	case 'e':
		exit(toy_judge());
	case '_':
		_exit(toy_judge());
	case 'q':
		quick_exit(toy_judge());
	case 'r':
		return (int)syscall(SYS_exit, 256 + 23);
	case 'x':
		atexit(change_status);
		break;
	case 'l':
		spoil_loaders_record();
		break;
	case 'a':
		abort();
	case 'f':
		return fault_here();
	case 't':
		raise(SIGTERM);
		break;
	case 'o':
		return recurse((size_t)-1);
	case 'd':
	case 'F':
		return recurse(10000) != 10000;
	case 'h':
		signal(SIGSEGV, hide_crash);
		return fault_here();
	case 'p':
		signal(SIGILL, recover);
		signal(SIGTRAP, recover);
		if (!sigsetjmp(recovery, 1))
			__builtin_trap();
		break;
	default:
		break;
	}
	return toy_judge();
}
