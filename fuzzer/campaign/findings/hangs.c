#include "campaign/findings/hangs.h"

#include <stdlib.h>

#include "base/clock.h"

enum {
	MAX_WAITING = 64,
	MAX_CORES = 256,
	MAX_SHRINK_US = 500 * 1000,
	/* On a busy machine, the last run of a hang may take this many full limits. */
	MAX_LIMITS_WHEN_BUSY = 10,
};

static const struct outcome timed_out = { .end = RUN_TIMED_OUT };

void hangs_finish(struct hangs *hangs)
{
	bytes_list_finish(&hangs->confirmed);
	bytes_list_finish(&hangs->novel);
	bytes_list_finish(&hangs->slow);
	bytes_list_finish(&hangs->cores);
	bytes_list_finish(&hangs->without_core);
}

static bool has_subsequence(struct bytes whole, struct bytes part)
{
	size_t matched = 0;
	for (size_t i = 0; i < whole.size && matched < part.size; i++)
		matched += whole.data[i] == part.data[matched];
	return matched == part.size;
}

static bool has_known_core(const struct hangs *hangs, struct bytes input)
{
	for (size_t i = 0; i < hangs->cores.count; i++)
		if (has_subsequence(input, hangs->cores.items[i]))
			return true;
	return false;
}

static void add_if_room(struct bytes_list *waiting, struct bytes input)
{
	if (waiting->count < MAX_WAITING)
		bytes_list_add(waiting, input);
}

void hangs_note_confirmed(struct hangs *hangs, struct bytes input)
{
	add_if_room(&hangs->confirmed, input);
	add_if_room(&hangs->without_core, input);
}

void hangs_note_slow(struct hangs *hangs, struct bytes input, bool is_novel)
{
	if (is_novel)
		add_if_room(&hangs->novel, input);
	else if (!has_known_core(hangs, input))
		add_if_room(&hangs->slow, input);
}

/* Says whether it got as far as it could. */
static bool shrink_while_slow(struct hangs *hangs, struct buffer *input)
{
	struct oracle *oracle = hangs->examiner.oracle;
	budgeted_runner_hurry(oracle->runner, true);
	bool is_whole = reproduce_smaller(oracle, input, &timed_out,
	                                  examiner_deadline_us(&hangs->examiner, MAX_SHRINK_US));
	budgeted_runner_hurry(oracle->runner, false);
	return is_whole;
}

/* A hang has no place to go by, so one that contains a saved hang is taken for the same loop. So is
 * any other once there is no time left to minimise it and tell. */
static bool is_known_hang(struct hub *hub, struct bytes input, bool can_tell)
{
	bool known = false;
	hub_lock(hub);
	const struct findings *findings = &hub->store.findings;
	for (size_t i = 0; i < findings->count && !known; i++)
		known = findings->items[i].kind == FINDING_HANG &&
		        (!can_tell ||
		         has_subsequence(input, buffer_view(&findings->items[i].input)));
	hub_unlock(hub);
	return known;
}

/* What the clock allows beyond the full limit. */
static uint32_t spare_ms(const struct examiner *examiner)
{
	if (examiner->hub->budget.reason == STOP_INTERRUPTED)
		return 0;
	uint64_t limit_us = examiner->oracle->options.executor.timeout_ms * UINT64_C(1000);
	uint64_t deadline_us = examiner_deadline_us(examiner, MAX_LIMITS_WHEN_BUSY * limit_us);
	return (uint32_t)((deadline_us - size_min(deadline_us, clock_now_us() + limit_us)) / 1000);
}

/* An input that is only slow passes the limit too, when others have the cores. */
static bool still_hangs(const struct examiner *examiner, struct bytes input, struct buffer *output)
{
	const struct run_setting setting = { .grace_ms = spare_ms(examiner) };
	struct outcome again;
	return reproduce(examiner->oracle, input, &setting, &again, output) &&
	       again.end == RUN_TIMED_OUT;
}

/* Whatever stops the minimising, what is saved has been confirmed. */
static void save_smallest(struct hangs *hangs, struct bytes input)
{
	const struct examiner *examiner = &hangs->examiner;
	struct buffer smaller = { 0 }, output = { 0 };
	buffer_append(&smaller, input);
	bool is_whole = shrink_while_slow(hangs, &smaller), is_confirmed = false;
	struct cause cause = cause_of_hang(buffer_view(&smaller));
	if (!examiner_knows(examiner, &cause) && smaller.size < input.size) {
		is_confirmed = still_hangs(examiner, buffer_view(&smaller), &output);
		if (is_confirmed) {
			input = buffer_view(&smaller);
		} else {
			cause = cause_of_hang(input);
			output.size = 0;
			is_whole = false;
		}
	}
	bool is_ending = !budget_has_time(&examiner->hub->budget, clock_now_us());
	if (!examiner_knows(examiner, &cause) &&
	    !is_known_hang(examiner->hub, input, is_whole || !is_ending) &&
	    (is_confirmed || !spare_ms(examiner) || still_hangs(examiner, input, &output)))
		examiner_save(examiner, &cause, input, &timed_out, buffer_string(&output));
	buffer_finish(&smaller);
	buffer_finish(&output);
}

void hangs_examine_confirmed(struct hangs *hangs)
{
	struct bytes input = take_shortest(&hangs->confirmed);
	if (!is_known_hang(hangs->examiner.hub, input, true))
		save_smallest(hangs, input);
	free((void *)input.data);
}

static void learn_core(struct hangs *hangs, struct bytes input)
{
	if (has_known_core(hangs, input) || hangs->cores.count == MAX_CORES)
		return;
	struct buffer core = { 0 };
	buffer_append(&core, input);
	shrink_while_slow(hangs, &core);
	bytes_list_add(&hangs->cores, buffer_view(&core));
	buffer_finish(&core);

	struct bytes_list waiting = hangs->slow;
	hangs->slow = (struct bytes_list){ 0 };
	for (size_t i = 0; i < waiting.count; i++) {
		if (has_known_core(hangs, waiting.items[i]))
			examiner_settle(&hangs->examiner, SUSPECTED_SLOW, waiting.items[i]);
		else
			bytes_list_add(&hangs->slow, waiting.items[i]);
	}
	bytes_list_finish(&waiting);
}

static bool give_time(struct hangs *hangs, struct bytes input, uint64_t deadline_us)
{
	struct oracle *oracle = hangs->examiner.oracle;
	uint64_t now_us = clock_now_us();
	uint32_t full_ms = oracle->options.executor.timeout_ms;
	uint32_t limit_ms =
		(uint32_t)size_min(full_ms, (size_max(deadline_us, now_us) - now_us) / 1000);
	struct observation seen;
	if (!budgeted_runner_run_fresh(oracle->runner, input, limit_ms, NULL, &seen) ||
	    (seen.end == RUN_TIMED_OUT && limit_ms < full_ms)) {
		examiner_leave(&hangs->examiner, SUSPECTED_SLOW, input);
		return true;
	}
	if (seen.end == RUN_SIGNALED || seen.end == RUN_TIMED_OUT)
		budgeted_runner_report(oracle->runner, input, &seen);
	examiner_settle(&hangs->examiner, SUSPECTED_SLOW, input);
	return seen.end == RUN_TIMED_OUT;
}

bool hangs_examine_slow(struct hangs *hangs, uint64_t deadline_us)
{
	struct bytes_list *waiting = hangs->novel.count ? &hangs->novel : &hangs->slow;
	bool needs_core = waiting == &hangs->slow && hangs->without_core.count > 0;
	struct bytes input = take_shortest(needs_core ? &hangs->without_core : waiting);
	if (needs_core)
		learn_core(hangs, input);
	bool has_timed_out = !needs_core && give_time(hangs, input, deadline_us);
	free((void *)input.data);
	return has_timed_out;
}

void hangs_leave_slow(struct hangs *hangs)
{
	for (size_t i = 0; i < hangs->novel.count; i++)
		examiner_leave(&hangs->examiner, SUSPECTED_SLOW, hangs->novel.items[i]);
	for (size_t i = 0; i < hangs->slow.count; i++)
		examiner_leave(&hangs->examiner, SUSPECTED_SLOW, hangs->slow.items[i]);
}
