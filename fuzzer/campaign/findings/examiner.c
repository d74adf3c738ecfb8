#include "campaign/findings/examiner.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "campaign/findings/recipe.h"

enum {
	MAX_OVERTIME_US = 600 * 1000,
	/* A finding is little use without its command, so that may take longer. */
	MAX_RECIPE_US = 5 * 1000 * 1000,
	MAX_RECIPE_OVERTIME_US = 1200 * 1000,
};

uint64_t examiner_deadline_us(const struct examiner *examiner, uint64_t span_us)
{
	return size_min(clock_now_us() + span_us,
	                budget_deadline_us(&examiner->hub->budget, MAX_OVERTIME_US));
}

bool examiner_knows(const struct examiner *examiner, const struct cause *cause)
{
	hub_lock(examiner->hub);
	bool known = findings_hold(&examiner->hub->store.findings, cause);
	hub_unlock(examiner->hub);
	return known;
}

static bool add_finding(struct hub *hub, const struct finding *finding)
{
	struct findings *findings = &hub->store.findings;
	size_t before = findings->count;
	struct error err;
	if (!findings_add(findings, finding, &err))
		hub_fail(hub, &err);
	if (findings->count == before)
		return findings_hold(findings, &finding->cause);
	struct stats *stats = &hub->status.stats;
	*(finding->kind == FINDING_CRASH ? &stats->last_crash : &stats->last_hang) =
		(uint64_t)time(NULL);
	recent_lines_add(&hub->status.findings, bytes_of_string(finding->cause.text));
	hub_notice(hub, "found: %s; saved as %s", finding->cause.text,
	           finding_path(&findings->items[before]).text);
	return true;
}

bool examiner_save(const struct examiner *examiner, const struct cause *cause, struct bytes input,
                   const struct outcome *outcome, const char *output)
{
	struct hub *hub = examiner->hub;
	struct buffer fields = { 0 };
	if (outcome->end == RUN_SIGNALED)
		buffer_append_format(&fields, "sig:%02d,",
		                     outcome->is_reported ? 0 : outcome->code);
	hub_append_name_fields(hub, &fields);
	uint64_t deadline_us = size_min(clock_now_us() + MAX_RECIPE_US,
	                                budget_deadline_us(&hub->budget, MAX_RECIPE_OVERTIME_US));
	struct finding finding = {
		.kind = outcome->end == RUN_SIGNALED ? FINDING_CRASH : FINDING_HANG,
		.cause = *cause,
		.fields = (char *)buffer_string(&fields),
		.command = recipe_write(examiner->oracle, input, outcome, deadline_us),
		.output = alloc_format("%s", output),
	};
	buffer_append(&finding.input, input);
	hub_lock(hub);
	bool is_held = add_finding(hub, &finding);
	hub_unlock(hub);
	finding_finish(&finding);
	return is_held;
}

void examiner_leave(const struct examiner *examiner, enum suspicion suspicion, struct bytes input)
{
	struct error err;
	hub_lock(examiner->hub);
	if (!unexamined_add(&examiner->hub->store.unexamined, suspicion, input, &err))
		hub_fail(examiner->hub, &err);
	hub_unlock(examiner->hub);
}

void examiner_settle(const struct examiner *examiner, enum suspicion suspicion, struct bytes input)
{
	hub_lock(examiner->hub);
	unexamined_remove(&examiner->hub->store.unexamined, suspicion, input);
	hub_unlock(examiner->hub);
}

struct bytes take_shortest(struct bytes_list *waiting)
{
	size_t best = 0;
	for (size_t i = 1; i < waiting->count; i++)
		if (waiting->items[i].size < waiting->items[best].size)
			best = i;
	struct bytes input = waiting->items[best];
	waiting->items[best] = waiting->items[--waiting->count];
	return input;
}
