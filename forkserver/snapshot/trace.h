/* trace.h: follow the target's system calls, to the point where it is stopped. */
#pragma once
#include <stdbool.h>

/* Lets the target run on to the setup's point, and serves from there. False if the machine cannot
 * intercept system calls. */
bool trace_to_snapshot(void);

/* From now on, gives this process its input a byte at a time, and records how far it asked. */
void trace_trickle(void);
