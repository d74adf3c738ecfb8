#include "campaign/budget.h"

#include "base/clock.h"

void budget_init(struct budget *budget, struct limits limits)
{
	*budget = (struct budget){ .limits = limits, .start_us = clock_now_us() };
}

void budget_stop(struct budget *budget, enum stop_reason reason)
{
	enum stop_reason expected = STOP_NOT_YET;
	atomic_compare_exchange_strong(&budget->reason, &expected, reason);
}

bool budget_has_time(struct budget *budget, uint64_t now_us)
{
	const struct limits *limits = &budget->limits;
	if (limits->seconds && (now_us - budget->start_us) / US_PER_SECOND >= limits->seconds)
		budget_stop(budget, STOP_TIME);
	else if (limits->interrupted && *limits->interrupted)
		budget_stop(budget, STOP_INTERRUPTED);
	return budget->reason == STOP_NOT_YET;
}

bool budget_has_execs(struct budget *budget)
{
	if (budget->limits.execs && budget->execs >= budget->limits.execs)
		budget_stop(budget, STOP_EXECS);
	return budget->reason == STOP_NOT_YET;
}

const char *stop_reason_text(enum stop_reason reason)
{
	static const char *const texts[] = {
		[STOP_NOT_YET] = "of nothing",
		[STOP_DONE] = "the work is done",
		[STOP_TIME] = "the time limit was reached",
		[STOP_EXECS] = "the limit on runs was reached",
		[STOP_INTERRUPTED] = "it was interrupted",
		[STOP_EXHAUSTED] = "nothing is left to try",
		[STOP_HOPELESS] = "every input got the same rejection",
		[STOP_FAILED] = "of an error",
	};
	return texts[reason];
}
