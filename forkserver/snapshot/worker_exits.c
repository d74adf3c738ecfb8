#include "forkserver/snapshot/worker_exits.h"

#include "forkserver/shim.h"

static struct worker_exits exits;

void worker_exits_set(struct worker_exits given)
{
	exits = given;
}

void worker_exit_run(int status)
{
	if (!exits.exit_run)
		sys_exit(status);
	exits.exit_run(status);
}

void worker_defer_run(void)
{
	if (!exits.defer_run)
		shim_refuse(SHIM_REFUSAL_THREADS);
	exits.defer_run();
}
