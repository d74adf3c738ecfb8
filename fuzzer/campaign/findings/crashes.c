#include "campaign/findings/crashes.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "campaign/findings/overrun.h"
#include "campaign/findings/recipe.h"

#define OLD_NOTES_NAME "old_notes"

enum {
	MAX_WAITING = 1024,
	MAX_REPEATS = 64,
	MAX_CAUSES = 100000,
	/* A stray access may fault only where addresses fall one way. */
	TRIES = 4,
	MAX_SHRINK_US = 3 * 1000 * 1000,
};

void crashes_finish(struct crashes *crashes)
{
	hash_map_finish(&crashes->sightings);
	bytes_list_finish(&crashes->waiting);
	bytes_list_finish(&crashes->repeats);
}

void crashes_note(struct crashes *crashes, struct bytes input,
                  const struct observation *observation)
{
	struct cause cause = cause_of_crash(observation, input);
	if (crashes->sightings.count >= MAX_CAUSES)
		hash_map_finish(&crashes->sightings);
	uint64_t count =
		++*hash_map_at(&crashes->sightings, bytes_hash(bytes_of_string(cause.text), 0));
	if (count == 1 && crashes->waiting.count < MAX_WAITING)
		bytes_list_add(&crashes->waiting, input);
	else if (count == 1)
		examiner_leave(&crashes->examiner, SUSPECTED_CRASH, input);
	/* Several heap errors can end in one place, and the first run may not have reproduced. */
	else if ((count & (count - 1)) == 0 && crashes->repeats.count < MAX_REPEATS)
		bytes_list_add(&crashes->repeats, input);
}

/* What fresh processes have shown of one input. */
struct evidence {
	struct outcome plain;
	struct outcome heap_error;
	struct buffer plain_output;
	struct buffer heap_output;
};

static void evidence_finish(struct evidence *evidence)
{
	buffer_finish(&evidence->plain_output);
	buffer_finish(&evidence->heap_output);
}

/* The plain crash is the one to reproduce, as it needs nothing of bfuzz. NULL if there is none. */
static const struct outcome *crash_in(const struct evidence *evidence)
{
	if (evidence->plain.end == RUN_SIGNALED)
		return &evidence->plain;
	return evidence->heap_error.guard_error ? &evidence->heap_error : NULL;
}

/* One heap error can lead to crashes all over the program, so it is the one to name. */
static const struct cause *cause_in(const struct evidence *evidence)
{
	return evidence->heap_error.guard_error ? &evidence->heap_error.cause
	                                        : &evidence->plain.cause;
}

static const char *output_in(struct evidence *evidence)
{
	return buffer_string(evidence->heap_error.guard_error ? &evidence->heap_output
	                                                      : &evidence->plain_output);
}

/* False if no process crashed, or the work is over. */
static bool gather(struct crashes *crashes, struct bytes input, bool is_for_a_note,
                   struct evidence *evidence)
{
	const struct run_setting setting = { .asks_for_backtrace = is_for_a_note };
	for (int tries = 0; tries < TRIES; tries++) {
		if (!reproduce(crashes->examiner.oracle, input, &setting, &evidence->plain,
		               &evidence->plain_output) ||
		    evidence->plain.end == RUN_TIMED_OUT ||
		    !guarding_diagnose(crashes->guarding, input, &evidence->plain,
		                       &evidence->heap_error, &evidence->heap_output))
			return false;
		if (crash_in(evidence))
			return true;
	}
	return false;
}

/* Whatever stops the minimising, what is saved has been confirmed. */
static bool save_smallest(struct crashes *crashes, struct bytes input, struct evidence *evidence,
                          bool is_hurried)
{
	const struct examiner *examiner = &crashes->examiner;
	struct buffer smaller = { 0 };
	struct evidence again = { .plain_output = { 0 } };
	buffer_append(&smaller, input);
	struct cause cause = *cause_in(evidence);
	if (!is_hurried &&
	    reproduce_smaller(examiner->oracle, &smaller, crash_in(evidence),
	                      examiner_deadline_us(examiner, MAX_SHRINK_US)) &&
	    !evidence->heap_error.guard_error)
		overrun_lengthen(examiner->oracle, &smaller, &evidence->plain,
		                 examiner_deadline_us(examiner, MAX_SHRINK_US), &cause);
	if (gather(crashes, buffer_view(&smaller), true, &again) &&
	    cause_is_same(cause_in(&again), &cause)) {
		input = buffer_view(&smaller);
		evidence = &again;
	}
	bool is_held = examiner_knows(examiner, cause_in(evidence)) ||
	               examiner_save(examiner, cause_in(evidence), input, crash_in(evidence),
	                             output_in(evidence));
	evidence_finish(&again);
	buffer_finish(&smaller);
	return is_held;
}

bool crashes_rename_old(struct crashes *crashes, struct error *err)
{
	const struct examiner *examiner = &crashes->examiner;
	struct findings *findings = &examiner->hub->store.findings;
	struct evidence evidence = { .plain_output = { 0 } };
	bool ok = true;
	for (size_t i = 0; ok && i < findings->count; i++) {
		struct finding *finding = &findings->items[i];
		struct bytes input = buffer_view(&finding->input);
		if (finding->kind != FINDING_CRASH || recipe_is_current(finding->command) ||
		    !gather(crashes, input, true, &evidence))
			continue;
		free(finding->command);
		free(finding->output);
		finding->cause = *cause_in(&evidence);
		finding->output = alloc_format("%s", output_in(&evidence));
		finding->command = recipe_write(examiner->oracle, input, crash_in(&evidence),
		                                examiner_deadline_us(examiner, MAX_SHRINK_US));
		ok = folder_make(path_join(findings->instance, OLD_NOTES_NAME).text, err) &&
		     findings_revise(findings, finding, OLD_NOTES_NAME, err);
	}
	evidence_finish(&evidence);
	return ok;
}

void crashes_examine(struct crashes *crashes, struct bytes input, bool is_hurried)
{
	const struct examiner *examiner = &crashes->examiner;
	struct evidence evidence = { .plain_output = { 0 } };
	if (gather(crashes, input, false, &evidence) &&
	    (examiner_knows(examiner, cause_in(&evidence)) ||
	     save_smallest(crashes, input, &evidence, is_hurried)))
		examiner_settle(examiner, SUSPECTED_CRASH, input);
	else
		examiner_leave(examiner, SUSPECTED_CRASH, input);
	evidence_finish(&evidence);
}
