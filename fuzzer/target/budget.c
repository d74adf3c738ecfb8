#include "target/budget.h"

#include <unistd.h>

#include "base/clock.h"

enum {
	/* How long past the time limit a run that is under way, and the last findings, may take. */
	GRACE_SECONDS = 2
};

void budget_init(struct budget *budget, struct limits limits)
{
	*budget = (struct budget){ .limits = limits };
	budget_restart_clock(budget);
}

static bool uses_alarm(const struct budget *budget)
{
	return budget->limits.seconds && budget->limits.interrupted;
}

void budget_hold_clock(struct budget *budget)
{
	if (uses_alarm(budget))
		alarm(0);
}

void budget_restart_clock(struct budget *budget)
{
	budget->start_us = clock_now_us();
	if (uses_alarm(budget))
		alarm((unsigned)budget->limits.seconds + GRACE_SECONDS);
}

uint64_t budget_deadline_us(const struct budget *budget, uint64_t overtime_us)
{
	uint64_t seconds = budget->limits.seconds;
	return seconds ? budget->start_us + seconds * US_PER_SECOND + overtime_us : UINT64_MAX;
}

void budget_stop(struct budget *budget, enum stop_reason reason)
{
	enum stop_reason expected = STOP_NOT_YET;
	atomic_compare_exchange_strong(&budget->reason, &expected, reason);
}

bool budget_has_time(struct budget *budget, uint64_t now_us)
{
	const struct limits *limits = &budget->limits;
	if (now_us >= budget_deadline_us(budget, 0))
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
