/* overrun.h: bring out the overrun of a buffer on the stack that may lie behind a crash.
 *
 * A short overrun spoils a local variable, a saved register or part of a return address, and so
 * crashes in many places. A long one always crashes in the function that has the buffer. */
#pragma once
#include "campaign/findings/reproduce.h"

/* The input must be minimal, and end as `crash` says. If it needs a stretch for its length alone,
 * and a longer stretch smashes a stack under another name, lengthens it and sets *smashed.
 * Otherwise returns false and changes nothing. */
bool overrun_lengthen(struct oracle *oracle, struct buffer *input, const struct outcome *crash,
                      uint64_t deadline_us, struct cause *smashed);
