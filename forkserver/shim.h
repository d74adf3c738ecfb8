/* shim.h: the code that bfuzz puts into the target, by preload.c or loader.c.
 *
 * Rules for all of forkserver/:
 *  - The target must behave as it would alone. No malloc, stdio or errno; no exported symbol;
 *    nothing written to its streams.
 *  - State is static, because signal handlers reach it and a restore must be able to skip it.
 *  - A fault of the shim's never reads as a verdict: it refuses, defers the run, or dies, and the
 *    controller then asks a plainer executor. */
#pragma once
#include <stddef.h>

#include "forkserver/protocol.h"
#include "forkserver/sys.h"
#include "forkserver/text.h"

extern struct shim_shared *shim_shared;

/* These two come before shim_start, in this order. The first takes the shim's entries out, so that
 * the target and its children see a plain environment; it is false if they are not there, and so no
 * fuzzer is. */
bool shim_leave_environment(char **environment);
void shim_attach(void);

void shim_reply(enum shim_reply_kind kind, int value);

/* Waits for the next command. Ends the process when the controller has gone. */
struct shim_command shim_await_command(void);

_Noreturn void shim_refuse(enum shim_refusal refusal);

/* Maps fd, or zeroed memory for -1, far from the target's memory and at no cost to its limits.
 * NULL on failure. */
void *shim_map(size_t size, int protection, int fd);

/* Likewise, at the hint if that is free. */
void *shim_map_at(uintptr_t hint, size_t size, int protection, int fd);

#define SHIM_LINK_FOLDER "/proc/self/fd/"

struct shim_link {
	char path[sizeof SHIM_LINK_FOLDER "999"];
};

/* The link in /proc to a descriptor below 1,000. */
struct shim_link shim_link_of(long fd);

/* A copy of environment that loads the shim into the next program too. NULL if it is too large. */
char *const *shim_environment(char *const *environment);
