/* host.h: what the shim knows of the process that it is in.
 *
 * preload.c fills this in where glibc's loader brings the shim into a program, and loader.c where
 * the shim loads the program. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct r_debug;

struct host {
	/* The target's path if the kernel takes the shim for the program; otherwise NULL. */
	const char *program;
	/* Where the list of loaded objects is to be found. It may hold NULL. */
	struct r_debug *const *objects;
	/* The C library's function that gives a stream its buffer; 0 if it is not known. */
	uintptr_t stream_allocator;
	uintptr_t rseq_area; /* that the kernel writes to; 0 if there is none */
};

extern struct host host;

#define HOST_OWN_LINK "/proc/self/exe"

/* Whether the path would lead to the shim, where the target means itself. */
bool host_is_own_link(const char *path);
