#include "campaign/findings/guarding.h"

#include "base/clock.h"

enum {
	/* Guarded runs take one part in this many of the time, and the queue's up to one in so
	 * many. */
	TIME_SHARE = 25,
	QUEUE_TIME_SHARE = 10,
	/* Of each batch. Its inputs are much alike, so samples come from many. */
	OFFERS_PER_BATCH = 4,
	/* Samples are run for about this long at a time. */
	STINT_US = 20 * 1000,
	/* A target whose answers vary gets so many chances to agree with itself. */
	TRIES = 3,
	/* Where guarded runs take longer than this, kept inputs wait for their share. */
	CHEAP_RUN_US = 2000,
	MAX_WAITING = 4096,
	OVERTIME_US = 300 * 1000,
	/* A target that is slow to start takes some fifty times as long under the allocator, and
	 * has to start four times. The search gets as much time first. */
	SLOW_START_US = 10 * 1000,
	STARTS_TO_WAIT = 200,
};

void guarding_finish(struct guarding *guarding)
{
	bytes_list_finish(&guarding->valid.inputs);
	bytes_list_finish(&guarding->rejected.inputs);
	for (size_t i = 0; i < GUARDING_MAX_SAMPLES; i++)
		buffer_finish(&guarding->samples[i].input);
}

static void notice(const struct guarding *guarding, const char *line)
{
	const struct executor_options *options = &guarding->oracle->options.executor;
	if (options->notice)
		options->notice(options->notice_context, line);
}

static bool run_under(struct guarding *guarding, struct bytes whole, enum guard_layout layout,
                      struct outcome *outcome, struct buffer *output)
{
	return reproduce(guarding->oracle, whole, &(struct run_setting){ .guard = layout }, outcome,
	                 output);
}

/* A backtrace at each allocation can make a run take seconds, and only an error needs them. */
static bool try_layout(struct guarding *guarding, struct bytes whole, enum guard_layout layout,
                       struct outcome *outcome)
{
	const struct run_setting hasty = { .guard = layout, .is_hasty = true };
	return reproduce(guarding->oracle, whole, &hasty, outcome, NULL) &&
	       (!outcome->guard_error || run_under(guarding, whole, layout, outcome, NULL));
}

/* Whether the target ends under this layout as it does without, or else with a heap error. */
static bool tolerates(struct guarding *guarding, struct bytes whole, enum guard_layout layout,
                      bool *is_tolerated, struct outcome *guarded)
{
	*is_tolerated = false;
	for (int tries = 0; tries < TRIES && !*is_tolerated; tries++) {
		struct outcome plain;
		if (!run_under(guarding, whole, GUARD_OFF, &plain, NULL))
			return false;
		*guarded = plain;
		if (plain.end != RUN_TIMED_OUT && !try_layout(guarding, whole, layout, guarded))
			return false;
		*is_tolerated = guarded->guard_error ||
		                (guarded->end == plain.end && guarded->code == plain.code);
		if (guarded->end == RUN_TIMED_OUT)
			break;
	}
	return true;
}

static void keep_alignment(struct guarding *guarding)
{
	guarding->end_layout = GUARD_ALIGNED_END;
	notice(guarding,
	       "the target counts on malloc's alignment, so a read of up to 15 bytes past a "
	       "heap block may go unnoticed");
}

/* For an input that the target has answered otherwise under GUARD_AT_END. */
static bool check_alignment(struct guarding *guarding, struct bytes whole)
{
	bool exact_suits, aligned_suits = false;
	struct outcome outcome;
	if (!tolerates(guarding, whole, GUARD_AT_END, &exact_suits, &outcome) ||
	    (!exact_suits &&
	     !tolerates(guarding, whole, GUARD_ALIGNED_END, &aligned_suits, &outcome)))
		return false;
	if (aligned_suits)
		keep_alignment(guarding);
	return true;
}

/* Tries the empty input, the first time. */
static bool settle(struct guarding *guarding)
{
	const struct bytes empty = bytes_of_string("");
	if (guarding->is_settled || !executor_can_guard(guarding->oracle->executor))
		return true;
	guarding->is_settled = true;
	bool is_tolerated;
	struct outcome outcome;
	if (!tolerates(guarding, empty, GUARD_ALIGNED_END, &is_tolerated, &outcome))
		return false;
	if (!is_tolerated) {
		notice(guarding,
		       "the guarding allocator is off: the target has a sanitizer, or does not "
		       "run under it");
		return true;
	}
	guarding->end_layout = GUARD_AT_END;
	guarding->of_empty_input = outcome.cause;
	return check_alignment(guarding, empty);
}

static bool answers_otherwise(const struct guarding *guarding, struct bytes whole, bool is_valid,
                              const struct observation *seen)
{
	return seen->end == RUN_SIGNALED || (seen->end == RUN_EXITED && is_valid &&
	                                     !judge_accepts(guarding->oracle->judge, whole, seen));
}

static bool run_at(struct guarding *guarding, enum guard_layout layout, const struct bytes *wholes,
                   const bool *are_valid, size_t count)
{
	struct oracle *oracle = guarding->oracle;
	struct observation observations[RUN_MAX_BATCH];
	struct error err;
	if (!executor_run_guarded(oracle->executor, layout, wholes, count, observations, &err))
		return budgeted_runner_fail(oracle->runner, &err);
	size_t odd = count;
	for (size_t i = 0; i < count; i++) {
		const struct observation *seen = &observations[i];
		/* Where the target is not traced, only a fresh process can tell what a signal was.
		 */
		if (seen->end == RUN_SIGNALED && (!seen->site || seen->site->guard_error))
			budgeted_runner_report(oracle->runner, wholes[i], seen);
		else if (answers_otherwise(guarding, wholes[i], are_valid[i], seen))
			odd = i;
	}
	return odd == count || layout != GUARD_AT_END || check_alignment(guarding, wholes[odd]);
}

static bool run_at_both_ends(struct guarding *guarding, const struct bytes *wholes,
                             const bool *are_valid, size_t count)
{
	if (!settle(guarding))
		return false;
	if (guarding->end_layout == GUARD_OFF || count == 0)
		return true;
	uint64_t start_us = clock_now_us();
	bool going = run_at(guarding, guarding->end_layout, wholes, are_valid, count) &&
	             run_at(guarding, GUARD_AT_START, wholes, are_valid, count);
	uint64_t took_us = clock_now_us() - start_us;
	guarding->run_us = took_us / count;
	guarding->next_valid_us = start_us + took_us * QUEUE_TIME_SHARE;
	guarding->next_us = size_max(guarding->next_us, start_us) + took_us * TIME_SHARE;
	return going;
}

static bool has_begun(struct guarding *guarding)
{
	uint64_t start_us = executor_status(guarding->oracle->executor)->typical_run_us;
	if (guarding->is_settled || start_us < SLOW_START_US ||
	    guarding->oracle->options.guard_use == GUARD_USE_ALL)
		return true;
	if (!guarding->next_us)
		guarding->next_us = clock_now_us() + start_us * STARTS_TO_WAIT;
	return clock_now_us() >= guarding->next_us;
}

static bool run_oldest(struct guarding *guarding, struct guard_backlog *backlog, bool is_valid)
{
	bool going =
		run_at_both_ends(guarding, &backlog->inputs.items[backlog->done++], &is_valid, 1);
	if (backlog->done == backlog->inputs.count) {
		bytes_list_finish(&backlog->inputs);
		backlog->done = 0;
	}
	return going;
}

static bool needs_no_waiting(const struct guarding *guarding)
{
	return guarding->run_us < CHEAP_RUN_US ||
	       guarding->oracle->options.guard_use == GUARD_USE_ALL;
}

static bool catch_up(struct guarding *guarding)
{
	bool going = true;
	while (going && guarding->valid.inputs.count > 0 &&
	       (needs_no_waiting(guarding) || clock_now_us() >= guarding->next_valid_us))
		going = run_oldest(guarding, &guarding->valid, true);
	while (going && guarding->rejected.inputs.count > 0 && needs_no_waiting(guarding))
		going = run_oldest(guarding, &guarding->rejected, false);
	return going;
}

size_t guarding_drain(struct guarding *guarding)
{
	struct budget *budget = guarding->oracle->budget;
	uint64_t deadline_us = budget->reason == STOP_INTERRUPTED
	                               ? clock_now_us() + OVERTIME_US
	                               : budget_deadline_us(budget, OVERTIME_US);
	bool going = true;
	while (going && guarding->valid.inputs.count > 0 && clock_now_us() < deadline_us)
		going = run_oldest(guarding, &guarding->valid, true);
	if (going && guarding->valid.inputs.count == 0)
		catch_up(guarding);
	bool can_guard = !guarding->is_settled || guarding->end_layout != GUARD_OFF;
	return can_guard ? guarding->valid.inputs.count - guarding->valid.done : 0;
}

bool guarding_check(struct guarding *guarding, struct bytes whole, bool is_valid)
{
	return run_at_both_ends(guarding, &whole, &is_valid, 1);
}

bool guarding_check_soon(struct guarding *guarding, struct bytes whole, bool is_valid)
{
	if (!executor_can_guard(guarding->oracle->executor))
		return true;
	if (is_valid || guarding->rejected.inputs.count < MAX_WAITING)
		bytes_list_add(is_valid ? &guarding->valid.inputs : &guarding->rejected.inputs,
		               whole);
	return !has_begun(guarding) || catch_up(guarding);
}

static bool run_samples(struct guarding *guarding, size_t count)
{
	struct bytes wholes[GUARDING_MAX_SAMPLES];
	bool are_valid[GUARDING_MAX_SAMPLES];
	for (size_t i = 0; i < count; i++) {
		wholes[i] = buffer_view(&guarding->samples[i].input);
		are_valid[i] = guarding->samples[i].is_valid;
	}
	guarding->sample_count = guarding->offered = 0;
	return run_at_both_ends(guarding, wholes, are_valid, count);
}

static bool has_exited(const struct verdict *verdict)
{
	return verdict->kind != VERDICT_CRASH && verdict->kind != VERDICT_HANG;
}

static void set_sample(struct guarding *guarding, size_t slot, struct bytes input,
                       const struct verdict *verdict)
{
	oracle_wrap(guarding->oracle, input, &guarding->samples[slot].input);
	guarding->samples[slot].is_valid = verdict->kind == VERDICT_COMPLETE;
}

static size_t count_in_a_stint(const struct guarding *guarding)
{
	return guarding->run_us ? size_min(1 + STINT_US / guarding->run_us, GUARDING_MAX_SAMPLES)
	                        : 1;
}

static bool run_all(struct guarding *guarding, const struct bytes *inputs,
                    const struct verdict *verdicts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (has_exited(&verdicts[i]))
			set_sample(guarding, guarding->sample_count++, inputs[i], &verdicts[i]);
		if ((guarding->sample_count >= count_in_a_stint(guarding) || i + 1 == count) &&
		    !(run_samples(guarding, guarding->sample_count) &&
		      budgeted_runner_count(guarding->oracle->runner, 0)))
			return false;
	}
	return true;
}

/* Valid inputs get furthest, and long ones ask most of a buffer. */
static size_t pick_promising(struct rng *rng, const struct bytes *inputs,
                             const struct verdict *verdicts, size_t count)
{
	size_t best = 0, best_score = 0;
	for (int draw = 0; draw < 4; draw++) {
		size_t index = rng_below(rng, count);
		size_t score = 1 + inputs[index].size +
		               (verdicts[index].kind == VERDICT_COMPLETE ? RUN_MAX_INPUT_BYTES : 0);
		if (score > best_score) {
			best = index;
			best_score = score;
		}
	}
	return best;
}

bool guarding_sample(struct guarding *guarding, const struct bytes *inputs,
                     const struct verdict *verdicts, size_t count)
{
	if (guarding->is_settled ? guarding->end_layout == GUARD_OFF
	                         : !executor_can_guard(guarding->oracle->executor))
		return true;
	if (guarding->oracle->options.guard_use == GUARD_USE_ALL)
		return run_all(guarding, inputs, verdicts, count);

	if (!has_begun(guarding))
		return true;
	if (!catch_up(guarding))
		return false;
	if (guarding->valid.inputs.count > 0)
		return true;
	if (guarding->rejected.inputs.count > 0)
		return clock_now_us() < guarding->next_us ||
		       run_oldest(guarding, &guarding->rejected, false);

	/* Each offer since the last stint is as likely as any other to be among the samples. */
	size_t room = count_in_a_stint(guarding);
	for (size_t n = 0; n < size_min(count, OFFERS_PER_BATCH); n++) {
		size_t index = pick_promising(&guarding->rng, inputs, verdicts, count);
		size_t slot = guarding->sample_count < room
		                      ? guarding->sample_count
		                      : rng_below(&guarding->rng, ++guarding->offered + room);
		if (slot >= room || !has_exited(&verdicts[index]))
			continue;
		set_sample(guarding, slot, inputs[index], &verdicts[index]);
		guarding->sample_count += slot == guarding->sample_count;
	}
	return guarding->sample_count < room || clock_now_us() < guarding->next_us ||
	       run_samples(guarding, guarding->sample_count);
}

/* A block that is not aligned can lead a sound program astray. Only an access just past its end
 * cannot be seen again with an aligned one. */
static bool find_error_at_end(struct guarding *guarding, struct bytes whole, struct outcome *found,
                              struct buffer *output)
{
	if (!run_under(guarding, whole, guarding->end_layout, found, output))
		return false;
	if (!found->guard_error || found->guard != GUARD_AT_END || found->is_in_slack)
		return true;
	struct outcome aligned;
	if (!run_under(guarding, whole, GUARD_ALIGNED_END, &aligned, NULL))
		return false;
	if (!aligned.guard_error)
		found->guard_error = GUARD_NO_ERROR;
	return true;
}

/* An error that every run makes, or a stray read, may only happen to come before the crash. */
static bool explains(struct guarding *guarding, struct bytes whole, const struct outcome *error,
                     const struct outcome *plain, bool *is_the_cause)
{
	*is_the_cause = cause_shares_frame(&error->cause, &plain->cause);
	if (*is_the_cause || error->guard_error == GUARD_READ_PAST_END ||
	    error->guard_error == GUARD_READ_BEFORE_START ||
	    cause_is_same(&error->cause, &guarding->of_empty_input))
		return true;
	struct outcome lenient;
	if (!run_under(guarding, whole, GUARD_LENIENT, &lenient, NULL))
		return false;
	*is_the_cause = lenient.end == RUN_EXITED;
	return true;
}

bool guarding_diagnose(struct guarding *guarding, struct bytes whole, const struct outcome *plain,
                       struct outcome *heap_error, struct buffer *output)
{
	*heap_error = (struct outcome){ .guard_error = GUARD_NO_ERROR };
	if (!settle(guarding))
		return false;
	if (guarding->end_layout == GUARD_OFF)
		return true;
	if (!find_error_at_end(guarding, whole, heap_error, output))
		return false;
	/* With the block at the start, a write before it is caught as it happens. */
	if (!heap_error->guard_error || heap_error->guard_error == GUARD_WRITE_BEFORE_START) {
		if (!run_under(guarding, whole, GUARD_AT_START, heap_error, output))
			return false;
	}
	bool is_the_cause = true;
	if (heap_error->guard_error && plain && plain->end == RUN_SIGNALED &&
	    !explains(guarding, whole, heap_error, plain, &is_the_cause))
		return false;
	if (!is_the_cause)
		heap_error->guard_error = GUARD_NO_ERROR;
	return true;
}
