#include "campaign/findings/reproduce.h"

#include "base/ascii.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/rng.h"
#include "base/shrinker.h"
#include "base/text.h"

enum {
	/* Each allocation and each free takes a system call and a backtrace. */
	GUARDED_TIMEOUT_FACTOR = 4
};

/* The letters of the first line of a complaint, which stay as positions in it change. */
static uint64_t hash_message(const struct observation *observation)
{
	struct bytes rest =
		observation->err.size || !observation->code ? observation->err : observation->out;
	struct bytes line = { 0 };
	text_next_line(&rest, &line);
	uint64_t hash = 0;
	for (size_t i = 0; i < line.size; i++)
		if (is_letter(line.data[i]))
			hash = mix_bits(hash + line.data[i]);
	return hash;
}

static struct outcome outcome_of(const struct observation *seen, struct bytes input,
                                 enum guard_layout guard)
{
	struct outcome outcome = { .guard = guard,
		                   .end = seen->end,
		                   .code = seen->code,
		                   .is_reported = seen->is_reported };
	if (seen->site) {
		outcome.guard_error = (enum guard_error)seen->site->guard_error;
		outcome.is_in_slack = seen->site->is_in_slack;
		outcome.is_wild = seen->site->is_wild;
	}
	outcome.complaint = hash_message(seen);
	if (seen->end == RUN_SIGNALED)
		outcome.cause = cause_of_crash(seen, input);
	return outcome;
}

/* With a margin of its own, no line of the target's can pass for one of the note's. */
static void append_lines(struct buffer *text, const char *margin, struct bytes lines)
{
	while (lines.size) {
		const uint8_t *newline = memchr(lines.data, '\n', lines.size);
		size_t size = newline ? (size_t)(newline - lines.data) : lines.size;
		buffer_append(text, bytes_of_string(margin));
		escape_for_display(text, bytes_slice(lines, 0, size), size);
		buffer_append_byte(text, '\n');
		lines = bytes_slice(lines, size_min(size + 1, lines.size), lines.size);
	}
}

static void append_stream(struct buffer *text, const char *heading, struct bytes stream)
{
	if (stream.size)
		buffer_append_format(text, "-- %s --\n", heading);
	append_lines(text, "| ", stream);
}

bool reproduce(struct oracle *oracle, struct bytes input, const struct run_setting *setting,
               struct outcome *outcome, struct buffer *output)
{
	enum guard_layout guard = setting ? setting->guard : GUARD_OFF;
	uint32_t timeout_ms = oracle->options.executor.timeout_ms;
	struct observation seen;
	uint64_t start_us = clock_now_us();
	if (!budgeted_runner_run_fresh(oracle->runner, input,
	                               timeout_ms * (guard ? GUARDED_TIMEOUT_FACTOR : 1), setting,
	                               &seen))
		return false;
	*outcome = outcome_of(&seen, input, guard);
	outcome->took_us = clock_now_us() - start_us;
	if (!output)
		return true;
	output->size = 0;
	append_lines(output, "", bytes_of_string(seen.site ? seen.site->details : ""));
	append_stream(output, "standard output", seen.out);
	append_stream(output, "standard error", seen.err);
	return true;
}

bool outcomes_agree(const struct outcome *a, const struct outcome *b)
{
	if (a->end != b->end || a->end == RUN_TIMED_OUT)
		return a->end == b->end;
	return a->end == RUN_SIGNALED ? cause_is_same(&a->cause, &b->cause)
	                              : a->code == b->code && a->complaint == b->complaint;
}

struct outcome_trial {
	struct oracle *oracle;
	const struct outcome *wanted;
	uint64_t deadline_us;
	bool slow; /* the input may take longer than the working limit to end as it does */
};

static bool run_fast(const struct outcome_trial *trial, struct bytes candidate,
                     struct observation *seen)
{
	struct oracle *oracle = trial->oracle;
	struct error err;
	if (trial->wanted->guard == GUARD_OFF)
		return budgeted_runner_run_aside(oracle->runner, candidate, seen);
	if (!executor_run_guarded(oracle->executor, trial->wanted->guard, &candidate, 1, seen,
	                          &err))
		return budgeted_runner_fail(oracle->runner, &err);
	if (seen->site && seen->site->guard_error)
		budgeted_runner_report(oracle->runner, candidate, seen);
	return true;
}

/* The fast executor weeds out most candidates, and a fresh process has the last word. */
static enum shrink_answer try_candidate(void *context, struct bytes candidate)
{
	const struct outcome_trial *trial = context;
	const struct outcome *wanted = trial->wanted;
	struct observation seen;
	if (clock_now_us() >= trial->deadline_us || !run_fast(trial, candidate, &seen))
		return SHRINK_STOP;
	if (seen.end == RUN_TIMED_OUT && wanted->end == RUN_TIMED_OUT)
		return SHRINK_KEEPS;
	struct outcome outcome = outcome_of(&seen, candidate, wanted->guard);
	/* A fast guarded run knows too little of the block to name its error in full. A slow way to
	 * the wanted end may just have passed the working limit. */
	bool may_agree =
		wanted->guard ? seen.end == RUN_SIGNALED : outcomes_agree(&outcome, wanted);
	if (!may_agree && (seen.end != RUN_TIMED_OUT || !trial->slow))
		return SHRINK_LOSES;
	if (!reproduce(trial->oracle, candidate, &(struct run_setting){ .guard = wanted->guard },
	               &outcome, NULL))
		return SHRINK_STOP;
	return outcomes_agree(&outcome, wanted) ? SHRINK_KEEPS : SHRINK_LOSES;
}

bool reproduce_smaller(struct oracle *oracle, struct buffer *input, const struct outcome *wanted,
                       uint64_t deadline_us)
{
	uint64_t working_us =
		budgeted_runner_counts(oracle->runner)->working_timeout_ms * UINT64_C(1000);
	struct outcome_trial trial = { oracle, wanted, deadline_us,
		                       wanted->took_us > 2 * working_us };
	return shrink_minimally(input, try_candidate, &trial);
}
