/* forked.h: keep a forked run from meeting a breakpoint with its own handler, or with none. */
#pragma once
#include <signal.h>
#include <stdbool.h>

/* Deals with a SIGTRAP. False if it is not one of the shim's. */
typedef bool trap_taker(const siginfo_t *info, void *context);

/* Once, in the fork server. */
void forked_prepare(trap_taker *taker);

/* In its child, once that has the target's signal mask. Unblocks SIGTRAP. */
void forked_start_run(void);
