/* observe.h: report the blocks that a run reaches, or the comparisons that it makes, as the plan
 * says. Every function does nothing in a server that watches nothing. */
#pragma once
#include <signal.h>

#include "forkserver/protocol.h"

/* Maps the plan, and lists the modules that it lacks. For a process that is becoming a server. */
void observe_init(void);

/* Brings this process's code up to date with the plan. */
void observe_catch_up(void);

/* For a fork server's child, once it has the target's signal mask. */
void observe_start_forked_run(void);

/* Those that such a child must leave unblocked. */
uint64_t observe_needed_signals(void);

/* The rest is for a persistent worker. A run ends once its mappings have been restored. */

void observe_start_batch(void);
void observe_start_run(struct shim_run *starting);
void observe_end_run(void);
void observe_end_batch(void);

/* For either kind of run. */

enum trap {
	TRAP_FOREIGN, /* not one of the shim's breakpoints */
	TRAP_FIRST_HIT,
	TRAP_PASSED,
};

/* Deals with a SIGTRAP so that the target can go on, unless it is foreign. */
enum trap observe_take_trap(const siginfo_t *info, void *context);
