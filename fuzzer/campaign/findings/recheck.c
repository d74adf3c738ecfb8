#include "campaign/findings/recheck.h"

bool recheck_input(struct guarding *guarding, struct bytes whole, int tries, struct recheck *result)
{
	const struct run_setting setting = { .asks_for_backtrace = true };
	struct outcome *plain = &result->outcome;
	do {
		if (!reproduce(guarding->oracle, whole, &setting, plain, &result->output))
			return false;
	} while (plain->end == RUN_EXITED && --tries > 0);
	result->cause = plain->cause;
	if (plain->end == RUN_TIMED_OUT || plain->end == RUN_SKIPPED)
		return true;

	struct outcome heap_error;
	struct buffer output = { 0 };
	bool going = guarding_diagnose(guarding, whole, plain, &heap_error, &output);
	if (going && heap_error.guard_error) {
		result->cause = heap_error.cause;
		result->output.size = 0;
		buffer_append(&result->output, buffer_view(&output));
		if (plain->end == RUN_EXITED)
			result->outcome = heap_error;
	}
	buffer_finish(&output);
	return going;
}

void recheck_finish(struct recheck *recheck)
{
	buffer_finish(&recheck->output);
}
