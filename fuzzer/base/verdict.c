#include "base/verdict.h"

const char *verdict_name(enum verdict_kind kind)
{
	static const char *const names[] = {
		[VERDICT_COMPLETE] = "complete",   [VERDICT_INCOMPLETE] = "incomplete",
		[VERDICT_INCORRECT] = "incorrect", [VERDICT_CRASH] = "crash",
		[VERDICT_HANG] = "hang",
	};
	return names[kind];
}
