/* preload.c: the shim's way into a program that glibc's loader starts. */
#include <link.h>
#include <stdio.h>

#include "forkserver/host.h"
#include "forkserver/shim.h"
#include "forkserver/start.h"

/* Weak, so that the shim needs no library but libc, of any age. */
#pragma weak _r_debug
extern int _IO_file_doallocate(FILE *stream) __attribute__((weak));
extern const ptrdiff_t __rseq_offset __attribute__((weak));

__attribute__((constructor)) static void start(int argc, char **argv, char **environment)
{
	static struct r_debug *const objects = &_r_debug;
	extern char **environ;
	if (!shim_leave_environment(environment))
		return;
	if (environ && environ != environment)
		shim_leave_environment(environ);
	host.objects = &objects;
	host.stream_allocator = (uintptr_t)_IO_file_doallocate;
#ifdef __x86_64__
	if (&__rseq_offset)
		host.rseq_area = (uintptr_t)__builtin_thread_pointer() + (uintptr_t)__rseq_offset;
#endif
	shim_attach();
	shim_start(argc, argv);
}
