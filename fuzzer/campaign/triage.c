#include "campaign/triage.h"

#include <stdlib.h>

#include "base/clock.h"
#include "campaign/reproduce.h"

enum {
	MAX_WAITING = 64,
	MAX_WAITING_FAMILIAR = 8,
	/* Confirming takes at most one part in this many of the time. */
	CONFIRMING_SHARE = 20,
	MAX_SHRINK_US = 3 * 1000 * 1000,
	MAX_HANG_SHRINK_US = 500 * 1000,
	MAX_DRAIN_US = 1500 * 1000,
	MAX_OVERTIME_US = 600 * 1000,
	/* A hang costs a full time limit to minimise, so it waits until this many have gone by. */
	TIMEOUTS_BEFORE_FIRST_HANG = 60,
};

void triage_finish(struct triage *triage)
{
	bytes_list_finish(&triage->crashes);
	bytes_list_finish(&triage->familiar);
	bytes_list_finish(&triage->hangs);
	bytes_list_finish(&triage->saved);
}

static bool has_subsequence(struct bytes whole, struct bytes part)
{
	size_t matched = 0;
	for (size_t i = 0; i < whole.size && matched < part.size; i++)
		matched += whole.data[i] == part.data[matched];
	return matched == part.size;
}

/* Most likely the same bug again. Such inputs must not crowd out a rare new one. */
static bool is_familiar(const struct triage *triage, struct bytes input)
{
	for (size_t i = 0; i < triage->saved.count; i++)
		if (has_subsequence(input, triage->saved.items[i]))
			return true;
	return false;
}

static void add_if_room(struct bytes_list *waiting, size_t room, struct bytes input)
{
	if (waiting->count < room)
		bytes_list_add(waiting, input);
}

void triage_note(struct triage *triage, struct bytes input, const struct observation *observation)
{
	if (observation->end == RUN_TIMED_OUT)
		add_if_room(&triage->hangs, MAX_WAITING, input);
	else if (is_familiar(triage, input))
		add_if_room(&triage->familiar, MAX_WAITING_FAMILIAR, input);
	else
		add_if_room(&triage->crashes, MAX_WAITING, input);
}

/* The time that is this far off, or else a little past the campaign's limit. */
static uint64_t deadline_after(const struct triage *triage, uint64_t span_us)
{
	return size_min(clock_now_us() + span_us,
	                budget_deadline_us(&triage->hub->budget, MAX_OVERTIME_US));
}

/* A hang has no place to go by, so one that contains a saved hang is taken for the same loop. So is
 * any other once there is no time left to minimise it and tell. */
static bool is_known_hang(struct triage *triage, struct bytes input, bool can_tell)
{
	bool known = false;
	hub_lock(triage->hub);
	const struct findings *findings = &triage->hub->store.findings;
	for (size_t i = 0; i < findings->count && !known; i++)
		known = findings->items[i].kind == FINDING_HANG &&
		        (!can_tell ||
		         has_subsequence(input, buffer_view(&findings->items[i].input)));
	hub_unlock(triage->hub);
	return known;
}

static bool is_wanted(struct triage *triage, enum finding_kind kind, const struct cause *cause)
{
	hub_lock(triage->hub);
	bool wanted = findings_want(&triage->hub->store.findings, kind, cause);
	hub_unlock(triage->hub);
	return wanted;
}

static void save(struct triage *triage, struct finding *finding, int signal_number)
{
	struct hub *hub = triage->hub;
	bool crash = finding->kind == FINDING_CRASH;
	struct buffer fields = { 0 };
	if (crash)
		buffer_append_format(&fields, "sig:%02d,", signal_number);
	hub_append_name_fields(hub, &fields);
	finding->fields = (char *)buffer_string(&fields);
	finding->command = reproduce_command(&triage->oracle->options.executor);

	hub_lock(hub);
	struct findings *findings = &hub->store.findings;
	size_t before = findings->count;
	struct error err;
	if (!findings_add(findings, finding, &err))
		hub_fail(hub, &err);
	if (findings->count > before) {
		struct stats *stats = &hub->status.stats;
		*(crash ? &stats->last_crash : &stats->last_hang) = (uint64_t)time(NULL);
		recent_lines_add(&hub->status.findings, bytes_of_string(finding->cause.text));
		hub_notice(hub, "found: %s; saved as %s", finding->cause.text,
		           finding_path(&findings->items[before]).text);
	}
	hub_unlock(hub);
}

/* Replaces the finding's input and output with a smaller one's, if a fresh process fails on that
 * as well. Whatever stops this, the finding stays one that was confirmed. Says whether it got as
 * far as it could. */
static bool minimise(struct triage *triage, struct finding *finding, const struct outcome *outcome,
                     uint64_t deadline_us)
{
	struct buffer smaller = { 0 };
	buffer_append(&smaller, buffer_view(&finding->input));
	meter_hurry(triage->oracle->meter, finding->kind == FINDING_HANG);
	bool whole = reproduce_smaller(triage->oracle, &smaller, outcome, deadline_us);
	meter_hurry(triage->oracle->meter, false);

	struct cause cause = finding->kind == FINDING_HANG ? cause_of_hang(buffer_view(&smaller))
	                                                   : outcome->cause;
	struct outcome again;
	if (!is_wanted(triage, finding->kind, &cause)) {
		finding->cause = cause;
	} else if (smaller.size < finding->input.size &&
	           reproduce(triage->oracle, buffer_view(&smaller), &again) &&
	           again.observation.end == outcome->observation.end &&
	           strcmp(again.cause.text, outcome->cause.text) == 0) {
		finding->cause = cause;
		finding->input.size = 0;
		buffer_append(&finding->input, buffer_view(&smaller));
		free(finding->output);
		finding->output = reproduce_output(&again.observation);
	} else if (smaller.size < finding->input.size) {
		whole = false;
	}
	buffer_finish(&smaller);
	return whole;
}

static void examine_hang(struct triage *triage, struct bytes input)
{
	if (is_known_hang(triage, input, true))
		return;
	struct outcome outcome = { .observation.end = RUN_TIMED_OUT };
	struct finding finding = { .kind = FINDING_HANG, .cause = cause_of_hang(input) };
	buffer_append(&finding.input, input);
	finding.output = reproduce_output(&outcome.observation);
	bool whole =
		minimise(triage, &finding, &outcome, deadline_after(triage, MAX_HANG_SHRINK_US));
	bool ending = !budget_has_time(&triage->hub->budget, clock_now_us());
	if (!is_known_hang(triage, buffer_view(&finding.input), whole || !ending))
		save(triage, &finding, 0);
	finding_finish(&finding);
}

/* Says whether the crash was a new finding. */
static bool examine_crash(struct triage *triage, struct bytes input)
{
	struct outcome outcome;
	if (!reproduce(triage->oracle, input, &outcome))
		return false;
	if (outcome.observation.end != RUN_SIGNALED) {
		if (!triage->told_of_phantom)
			hub_notice(triage->hub, "a crash did not happen again in a fresh process; "
			                        "such crashes are not saved");
		triage->told_of_phantom = true;
		return false;
	}
	if (!is_wanted(triage, FINDING_CRASH, &outcome.cause))
		return false;

	struct finding finding = { .kind = FINDING_CRASH, .cause = outcome.cause };
	buffer_append(&finding.input, input);
	finding.output = reproduce_output(&outcome.observation);
	minimise(triage, &finding, &outcome, deadline_after(triage, MAX_SHRINK_US));
	save(triage, &finding, outcome.observation.code);
	bytes_list_add(&triage->saved, buffer_view(&finding.input));
	finding_finish(&finding);
	return true;
}

/* Moves the shortest input out of a list that has some. Release its data with free. */
static struct bytes take_shortest(struct bytes_list *waiting)
{
	size_t best = 0;
	for (size_t i = 1; i < waiting->count; i++)
		if (waiting->items[i].size < waiting->items[best].size)
			best = i;
	struct bytes input = waiting->items[best];
	waiting->items[best] = waiting->items[--waiting->count];
	return input;
}

static struct bytes_list *most_urgent(struct triage *triage, bool hangs_too)
{
	if (triage->crashes.count)
		return &triage->crashes;
	if (hangs_too && triage->hangs.count)
		return &triage->hangs;
	return triage->familiar.count ? &triage->familiar : NULL;
}

/* Says whether it was a new crash. */
static bool examine_one(struct triage *triage, struct bytes_list *waiting)
{
	struct bytes input = take_shortest(waiting);
	bool is_new = false;
	if (waiting == &triage->hangs)
		examine_hang(triage, input);
	else
		is_new = examine_crash(triage, input);
	free((void *)input.data);
	return is_new;
}

void triage_step(struct triage *triage, uint64_t now_us)
{
	uint64_t timeout_us = triage->oracle->options.executor.timeout_ms * UINT64_C(1000);
	bool hangs_too =
		now_us - triage->hub->budget.start_us >= timeout_us * TIMEOUTS_BEFORE_FIRST_HANG;
	struct bytes_list *waiting = most_urgent(triage, hangs_too);
	if (!waiting || now_us < triage->next_us)
		return;
	/* Time spent on a new crash is what the campaign is for, and so is not held against it. */
	if (!examine_one(triage, waiting) && waiting != &triage->hangs)
		triage->next_us = now_us + (clock_now_us() - now_us) * CONFIRMING_SHARE;
}

void triage_drain(struct triage *triage)
{
	uint64_t deadline_us = deadline_after(triage, MAX_DRAIN_US);
	for (struct bytes_list *waiting;
	     (waiting = most_urgent(triage, true)) && clock_now_us() < deadline_us;)
		examine_one(triage, waiting);
	/* However late it is, one of each is saved, if only as it came. */
	if (triage->crashes.count)
		examine_one(triage, &triage->crashes);
	if (triage->hangs.count)
		examine_one(triage, &triage->hangs);
}
