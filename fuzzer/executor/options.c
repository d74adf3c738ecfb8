#include "executor/options.h"

const char *executor_kind_name(enum executor_kind kind)
{
	static const char *const names[] = {
		[EXECUTOR_AUTO] = "auto",
		[EXECUTOR_PERSISTENT] = "persistent",
		[EXECUTOR_FORK] = "fork",
		[EXECUTOR_SPAWN] = "spawn",
	};
	return names[kind];
}
