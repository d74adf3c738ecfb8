/* guard.h: all that the guarding allocator, the shim and the controller share.
 *
 * bfuzz-guard.so stands in for malloc, and needs nothing else of bfuzz. Each block gets a slot of
 * whole pages between two that fault, and lies against one of them. A freed slot faults too. On an
 * error the allocator fills in its report, prints it and aborts. */
#pragma once
#include <stdint.h>

#include "forkserver/addresses.h"

#define GUARD_LIBRARY_NAME "bfuzz-guard.so"
#define GUARD_ENV_LAYOUT "BFUZZ_GUARD"
/* If set, only the caller of malloc is recorded, not a backtrace. */
#define GUARD_ENV_QUICK "BFUZZ_GUARD_QUICK"

/* The arena's first page holds the report. */
#define GUARD_ARENA_BYTES (UINT64_C(512) << 20)

enum {
	GUARD_FRAMES = 8,
	GUARD_MALLOC_ALIGNMENT = 16,
};

/* A block can touch only one of its two guard pages. At its other end only writes show. */
enum guard_layout {
	GUARD_OFF,
	GUARD_AT_END, /* to the byte, so a block is aligned no more than its size is */
	GUARD_AT_START,
	GUARD_ALIGNED_END, /* for programs that count on malloc's alignment */
	GUARD_LENIENT,     /* room around each block, and nothing freed: heap errors do no harm */
	GUARD_LAYOUTS,
};

/* As the value of GUARD_ENV_LAYOUT. */
static inline const char *guard_layout_name(enum guard_layout layout)
{
	static const char *const names[GUARD_LAYOUTS] = { "off", "end", "start", "aligned",
		                                          "lenient" };
	return names[layout];
}

enum guard_error {
	GUARD_NO_ERROR,
	GUARD_READ_PAST_END,
	GUARD_WRITE_PAST_END,
	GUARD_READ_BEFORE_START,
	GUARD_WRITE_BEFORE_START,
	GUARD_READ_AFTER_FREE,
	GUARD_WRITE_AFTER_FREE,
	GUARD_DOUBLE_FREE,
	GUARD_INVALID_FREE,
	GUARD_ERRORS,
};

static inline const char *guard_error_name(enum guard_error error)
{
	static const char *const names[GUARD_ERRORS] = {
		"no error",
		"heap overflow (read)",
		"heap overflow (write)",
		"heap underflow (read)",
		"heap underflow (write)",
		"use after free (read)",
		"use after free (write)",
		"double free",
		"invalid free",
	};
	return names[error];
}

struct guard_block {
	uint64_t start;
	uint64_t size;
	/* Return addresses, innermost first, up to a zero. */
	uint64_t allocated[GUARD_FRAMES];
	uint64_t freed[GUARD_FRAMES];
};

struct guard_report {
	uint32_t error;
	uint32_t is_late; /* a write that was only noticed afterwards, by what it left */
	uint64_t address;
	struct guard_block block;
};
