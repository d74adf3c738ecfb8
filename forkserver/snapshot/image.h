/* image.h: read the headers of an x86-64 program, and map it as the kernel would. */
#pragma once
#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	IMAGE_MAX_SEGMENTS = 32,
	IMAGE_MAX_INTERPRETER_BYTES = 256,
};

struct image {
	long fd;
	Elf64_Ehdr header;
	Elf64_Phdr segments[IMAGE_MAX_SEGMENTS];
	char interpreter[IMAGE_MAX_INTERPRETER_BYTES]; /* empty if it is linked statically */
	uintptr_t bias;                                /* these two once it is mapped */
	uintptr_t segments_address;
};

/* False, with nothing left open, if it is no such program. */
bool image_open(struct image *image, const char *path);

/* A movable image goes to the hint if that is free. */
bool image_map(struct image *image, uintptr_t hint);

/* Whether the path leads to a program that glibc's loader does not start, so that the shim has to.
 */
bool image_needs_loader(const char *path);
