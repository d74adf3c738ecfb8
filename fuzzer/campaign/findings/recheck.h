/* recheck.h: whether a stored input crashes or hangs the target, by every means a campaign has. */
#pragma once
#include "campaign/findings/guarding.h"

/* All zeros is ready for use, and it may be used again. */
struct recheck {
	/* The run to reproduce. It is a guarded one only if no plain process failed. */
	struct outcome outcome;
	struct cause cause;   /* of a crash, as a campaign would name it */
	struct buffer output; /* as reproduce gives it */
};

/* Runs the input in fresh processes: up to `tries` plain ones, since some crashes come only at
 * times, and then under the guarding allocator. False means that the work is over. */
bool recheck_input(struct guarding *guarding, struct bytes whole, int tries,
                   struct recheck *result);

void recheck_finish(struct recheck *recheck);

static inline bool recheck_has_failed(const struct recheck *recheck)
{
	return recheck->outcome.end == RUN_SIGNALED || recheck->outcome.end == RUN_TIMED_OUT;
}
