#include "campaign/findings/triage.h"

#include <stdlib.h>

#include "base/clock.h"

enum {
	/* Crashes of a known cause take at most one part in this many of the time. */
	REPEAT_SHARE = 50,
	/* So do slow runs, and less with each that proves to be a hang. */
	SLOW_SHARE = 10,
	MAX_DRAIN_US = 1500 * 1000,
	/* With no time limit to keep, new crashes are worth waiting for. */
	MAX_CRASH_DRAIN_US = 20 * 1000 * 1000,
	/* A hang costs a full time limit to minimise, so it waits until this many have gone by. */
	TIMEOUTS_BEFORE_FIRST_HANG = 60,
};

void triage_init(struct triage *triage, struct hub *hub, struct oracle *oracle,
                 struct guarding *guarding)
{
	const struct examiner examiner = { hub, oracle };
	*triage = (struct triage){ .crashes = { examiner, guarding }, .hangs = { examiner } };
}

void triage_finish(struct triage *triage)
{
	crashes_finish(&triage->crashes);
	hangs_finish(&triage->hangs);
}

bool triage_resume(struct triage *triage, struct error *err)
{
	const char *instance = triage->crashes.examiner.hub->store.unexamined.instance;
	return crashes_rename_old(&triage->crashes, err) &&
	       unexamined_read(instance, SUSPECTED_CRASH, &triage->crashes.waiting, err) &&
	       unexamined_read(instance, SUSPECTED_SLOW, &triage->hangs.slow, err);
}

void triage_note(struct triage *triage, struct bytes input, const struct observation *observation)
{
	if (observation->end == RUN_TIMED_OUT)
		hangs_note_confirmed(&triage->hangs, input);
	else
		crashes_note(&triage->crashes, input, observation);
}

static void examine_crash(struct triage *triage, struct bytes_list *waiting, bool is_hurried)
{
	struct bytes input = take_shortest(waiting);
	crashes_examine(&triage->crashes, input, is_hurried);
	free((void *)input.data);
}

static bool has_slow_runs(const struct triage *triage)
{
	return triage->hangs.novel.count || triage->hangs.slow.count;
}

void triage_step(struct triage *triage, uint64_t now_us)
{
	const struct examiner *examiner = &triage->crashes.examiner;
	struct crashes *crashes = &triage->crashes;
	uint64_t timeout_us = examiner->oracle->options.executor.timeout_ms * UINT64_C(1000);
	/* Time spent on a new crash is what the campaign is for, and so is not held against it. */
	while (crashes->waiting.count && budgeted_runner_count(examiner->oracle->runner, 0))
		examine_crash(triage, &crashes->waiting, false);

	now_us = size_max(now_us, clock_now_us());
	if (crashes->repeats.count && now_us >= triage->next_repeat_us) {
		examine_crash(triage, &crashes->repeats, false);
		triage->next_repeat_us = now_us + (clock_now_us() - now_us) * REPEAT_SHARE;
	} else if (has_slow_runs(triage) && now_us >= triage->next_slow_us) {
		triage->slow_runs_that_hung += hangs_examine_slow(
			&triage->hangs, examiner_deadline_us(examiner, 2 * timeout_us));
		triage->next_slow_us = now_us + (clock_now_us() - now_us) * SLOW_SHARE *
		                                        size_max(triage->slow_runs_that_hung, 1);
	} else if (triage->hangs.confirmed.count &&
	           now_us - examiner->hub->budget.start_us >=
	                   timeout_us * TIMEOUTS_BEFORE_FIRST_HANG) {
		hangs_examine_confirmed(&triage->hangs);
	}
}

/* Minimising can wait for `bfuzz minimize`, but a finding that is not saved is lost. */
static void drain_crashes(struct triage *triage, uint64_t deadline_us)
{
	struct crashes *crashes = &triage->crashes;
	uint64_t now_us = clock_now_us();
	uint64_t hurry_us = now_us + (size_max(deadline_us, now_us) - now_us) / 2;
	while (crashes->waiting.count && (now_us = clock_now_us()) < deadline_us)
		examine_crash(triage, &crashes->waiting, now_us >= hurry_us);
}

void triage_drain(struct triage *triage)
{
	const struct examiner *examiner = &triage->crashes.examiner;
	struct crashes *crashes = &triage->crashes;
	budgeted_runner_follow_up(examiner->oracle->runner);
	drain_crashes(triage, examiner_deadline_us(examiner, MAX_CRASH_DRAIN_US));
	uint64_t deadline_us = examiner_deadline_us(examiner, MAX_DRAIN_US);
	while (has_slow_runs(triage) && clock_now_us() < deadline_us &&
	       !hangs_examine_slow(&triage->hangs, deadline_us))
		drain_crashes(triage, deadline_us);
	hangs_leave_slow(&triage->hangs);

	/* However late it is, one of each is saved, if only as it came. */
	if (crashes->waiting.count)
		examine_crash(triage, &crashes->waiting, true);
	if (triage->hangs.confirmed.count)
		hangs_examine_confirmed(&triage->hangs);
	while (triage->hangs.confirmed.count && clock_now_us() < deadline_us)
		hangs_examine_confirmed(&triage->hangs);
	for (size_t i = 0; i < crashes->waiting.count; i++)
		examiner_leave(examiner, SUSPECTED_CRASH, crashes->waiting.items[i]);
	bytes_list_finish(&crashes->waiting);
}
