#include "forkserver/snapshot/timeline.h"

#include <sys/time.h>

#include "forkserver/snapshot/vdso.h"
#include "forkserver/snapshot/worker_exits.h"

enum {
	/* Far enough to be never, and near enough not to overflow. */
	MAX_WAIT_SECONDS = INT32_MAX
};

static uint64_t stopped_ns; /* by the kernel's clock; 0 if the snapshot has one thread */
static uint64_t lag_ns;     /* from then to the start of this run */
static uint64_t skipped_ns;
static uint64_t skipped_before_ns; /* the snapshot */

static bool divert(const char *function, uint8_t number)
{
	const uint8_t code[] = {
		0xb8, number, 0, 0, 0, /* mov $number, %eax */
		0x0f, 0x05,            /* syscall */
		0xc3,                  /* ret */
	};
	return vdso_rewrite(vdso_find(function), code, sizeof code);
}

bool timeline_take_over(void)
{
	static bool is_taken;
	is_taken = is_taken || (divert("__vdso_clock_gettime", SYS_clock_gettime) &&
	                        divert("__vdso_gettimeofday", SYS_gettimeofday));
	return is_taken;
}

static uint64_t ns_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static uint64_t shift_of(long clock)
{
	switch ((int)clock) {
	case CLOCK_MONOTONIC:
	case CLOCK_MONOTONIC_RAW:
	case CLOCK_MONOTONIC_COARSE:
	case CLOCK_BOOTTIME:
		return skipped_ns - lag_ns;
	case CLOCK_REALTIME:
	case CLOCK_REALTIME_COARSE:
	case CLOCK_TAI:
		return skipped_ns;
	default:
		return 0;
	}
}

static uint64_t read_ns(long clock)
{
	struct timespec now = { 0 };
	/* A negative one is named by a descriptor or a thread, and those are stand-ins. */
	if ((int)clock < 0 || sys(SYS_clock_gettime, clock, &now) != 0)
		worker_defer_run();
	return ns_of(now) + shift_of(clock);
}

uint64_t timeline_now_ns(void)
{
	return read_ns(CLOCK_MONOTONIC);
}

void timeline_stop(void)
{
	stopped_ns = timeline_now_ns() - skipped_ns;
	skipped_before_ns = skipped_ns;
}

void timeline_start_run(void)
{
	lag_ns = skipped_ns = 0;
	if (stopped_ns)
		lag_ns = timeline_now_ns() - stopped_ns;
	skipped_ns = skipped_before_ns;
}

void timeline_skip(uint64_t span_ns)
{
	skipped_ns += span_ns;
}

uint64_t timeline_deadline_ns(const struct timespec *time, bool is_absolute, long clock)
{
	struct timespec given = *time;
	if (given.tv_sec < 0 || (uint64_t)given.tv_nsec >= NS_PER_SECOND ||
	    ((int)clock != CLOCK_MONOTONIC && (int)clock != CLOCK_REALTIME &&
	     (int)clock != CLOCK_BOOTTIME))
		worker_defer_run();
	uint64_t from_ns = is_absolute ? read_ns(clock) : 0;
	if (given.tv_sec - (long)(from_ns / NS_PER_SECOND) > MAX_WAIT_SECONDS)
		return UINT64_MAX;
	return timeline_now_ns() + (ns_of(given) > from_ns ? ns_of(given) - from_ns : 0);
}

long timeline_clock_gettime(const struct call *call)
{
	uint64_t now_ns = read_ns(call->args[0]);
	*(struct timespec *)call->args[1] =
		(struct timespec){ (long)(now_ns / NS_PER_SECOND), (long)(now_ns % NS_PER_SECOND) };
	return 0;
}

long timeline_gettimeofday(const struct call *call)
{
	uint64_t now_ns = read_ns(CLOCK_REALTIME);
	struct timezone zone;
	if (call->args[0])
		*(struct timeval *)call->args[0] =
			(struct timeval){ (long)(now_ns / NS_PER_SECOND),
			                  (long)(now_ns % NS_PER_SECOND / 1000) };
	if (call->args[1] && sys(SYS_gettimeofday, NULL, &zone) == 0)
		*(struct timezone *)call->args[1] = zone;
	return 0;
}
