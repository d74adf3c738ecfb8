/* timeline.h: the clocks of a target that has threads.
 *
 * Its threads hold deadlines from before the snapshot, so in each run the monotonic clocks go on
 * from there. All clocks also jump over the time in which every thread waits. */
#pragma once
#include <time.h>

#include "forkserver/snapshot/gate.h"

#define NS_PER_SECOND UINT64_C(1000000000)

/* Makes the vDSO's clock functions use system calls. False if the kernel does not allow it. */
bool timeline_take_over(void);

/* Call at the snapshot, if the target has threads. */
void timeline_stop(void);

void timeline_start_run(void);

/* CLOCK_MONOTONIC, as the target sees it. */
uint64_t timeline_now_ns(void);

void timeline_skip(uint64_t span_ns);

/* When a wait ends that lasts this long or, if is_absolute, until the clock shows this. May defer
 * the run. */
uint64_t timeline_deadline_ns(const struct timespec *time, bool is_absolute, long clock);

/* The system calls. Each may defer the run. */
long timeline_clock_gettime(const struct call *call);
long timeline_gettimeofday(const struct call *call);
