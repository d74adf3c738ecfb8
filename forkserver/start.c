#include "forkserver/start.h"

#include "forkserver/arguments.h"
#include "forkserver/server.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/trace.h"

void shim_start(int argc, char **argv)
{
	const struct shim_setup *setup = &shim_shared->setup;
	if (setup->input_as_text)
		arguments_find_placeholder(argc, argv);

	if (setup->role == SHIM_ROLE_FORK && setup->point == SHIM_POINT_BEFORE_MAIN) {
		if (server_run(NULL))
			trace_trickle();
	} else if (!trace_to_snapshot()) {
		shim_refuse(SHIM_REFUSAL_NO_DISPATCH);
	}
}
