/* cores.h: find a processor core that nobody else is bound to. A controller and its target are
 * fastest on one core, where waking each other needs no interrupt. */
#pragma once
#include <sched.h>
#include <stdbool.h>

struct core_claim {
	cpu_set_t cores; /* the one claimed, or else all that the caller may use */
	bool held;
	int lock_fd;
};

/* Claims a core among those that the calling thread may use, if there is a choice and one is
 * free. Binds nothing yet. */
void core_claim_init(struct core_claim *claim);

/* Binds the calling thread, and so what it starts afterwards. Does nothing for all zeros. */
void core_claim_enter(const struct core_claim *claim);

/* Accepts all zeros. */
void core_claim_finish(struct core_claim *claim);
