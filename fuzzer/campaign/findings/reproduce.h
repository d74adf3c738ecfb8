/* reproduce.h: see how an input fails in a fresh process, and find a smaller one that does too. */
#pragma once
#include "target/cause.h"
#include "target/oracle.h"

/* How a fresh process ended. */
struct outcome {
	enum guard_layout guard; /* that it ran under */
	enum run_end end;
	int code;
	bool is_reported;
	enum guard_error guard_error;
	bool is_in_slack;
	bool is_wild;
	uint64_t complaint; /* a hash of the first line of any message */
	struct cause cause; /* of a crash; otherwise empty */
	uint64_t took_us;
};

/* Runs the input with the full time limit. If output is not NULL, replaces it with printable lines:
 * any backtraces, and then each stream under a heading. False means that the work is over; see
 * budgeted_runner_check. */
bool reproduce(struct oracle *oracle, struct bytes input, const struct run_setting *setting,
               struct outcome *outcome, struct buffer *output);

/* Whether both are a crash of one cause, a hang, or the same exit status and message. */
bool outcomes_agree(const struct outcome *a, const struct outcome *b);

/* Shrinks an input, until the deadline at most, so that it still ends as `wanted` did. Hangs are
 * tried with the working time limit, so confirm the result. Any other crash that turns up goes to
 * budgeted_runner_report. Says whether it got as far as it could. */
bool reproduce_smaller(struct oracle *oracle, struct buffer *input, const struct outcome *wanted,
                       uint64_t deadline_us);
