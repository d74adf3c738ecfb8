/* no_snapshot.c: for processors other than x86-64, where the shim only forks before main. */
#include "forkserver/shim.h"

#include <unistd.h>

#include "forkserver/observe/observe.h"
#include "forkserver/snapshot/overlay.h"
#include "forkserver/snapshot/trace.h"
#include "forkserver/snapshot/worker.h"

long sys_call(long number, long a, long b, long c, long d, long e, long f)
{
	int target_errno = errno;
	long result = syscall(number, a, b, c, d, e, f);
	if (result == -1)
		result = -errno;
	errno = target_errno;
	return result;
}

bool trace_to_snapshot(void)
{
	return false;
}

void trace_trickle(void)
{
	/* The extent stays unknown, as the protocol allows. */
}

bool overlay_init(void)
{
	return true;
}

void worker_run(const ucontext_t *stopped)
{
	(void)stopped;
	shim_refuse(SHIM_REFUSAL_NO_DISPATCH);
}

/* The controller asks for no observation here. */

void observe_init(void)
{
}

void observe_catch_up(void)
{
}

void observe_start_forked_run(void)
{
}
