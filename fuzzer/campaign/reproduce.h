/* reproduce.h: see how an input fails in a fresh process, and find a smaller one that does too. */
#pragma once
#include "campaign/findings.h"
#include "campaign/oracle.h"

/* How a fresh process ended. The outputs are valid until the target next runs afresh. */
struct outcome {
	struct observation observation;
	struct cause cause; /* of a crash; otherwise empty */
	uint64_t took_us;
};

/* Runs the input with the full time limit. False means that the work is over; see meter_check. */
bool reproduce(struct oracle *oracle, struct bytes input, struct outcome *outcome);

/* Shrinks an input, until the deadline at most, so that it still ends as `wanted` did: in a crash
 * of the same cause, a hang, or the same exit status and message. The outputs of wanted are read
 * only at the start. Hangs are tried with the working time limit, so confirm the result. Says
 * whether it got as far as it could. */
bool reproduce_smaller(struct oracle *oracle, struct buffer *input, const struct outcome *wanted,
                       uint64_t deadline_us);

/* A shell command that runs the target on the file named by $input. Release with free. */
char *reproduce_command(const struct executor_options *options);

/* Both streams, as printable lines under a heading each. Release with free. */
char *reproduce_output(const struct observation *observation);
