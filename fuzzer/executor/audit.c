#include "executor/audit.h"

#include <sys/wait.h>

#include "base/output_shape.h"

enum {
	/* A target that takes each of two ways at random passes for steady once in 2^this. */
	FRESH_REPLAYS = 12,
	FAST_REPLAYS = 3,
};

int response_ending(const struct observation *observation)
{
	return (int)observation->end * 256 + (observation->code & 0xff);
}

struct response response_of(const struct observation *observation)
{
	int ending = response_ending(observation);
	/* How much a run printed before it was cut off, or about its crash, is not its verdict. */
	if (observation->end != RUN_EXITED)
		return (struct response){ ending, (uint64_t)ending, (uint64_t)ending };
	return (struct response){
		.ending = ending,
		.shape = output_shape_whole(observation->err,
		                            output_shape_whole(observation->out, (uint64_t)ending) +
		                                    1),
		.whole = bytes_hash(observation->err,
		                    bytes_hash(observation->out, (uint64_t)ending)),
	};
}

bool audit_run(struct auditor *auditor, struct ladder *ladder, enum executor_kind kind,
               struct bytes input, struct response *response, struct error *err)
{
	struct observation observation;
	if (!ladder_run(ladder, kind, &input, 1, RUN_PLAIN, &observation, &auditor->store, err))
		return false;
	*response = response_of(&observation);
	return true;
}

/* The coarsest level at which two responses differ. */
enum run_difference {
	DIFFER_NOT,
	DIFFER_IN_DIGITS,
	DIFFER_IN_SHAPE,
	DIFFER_IN_ENDING,
};

static enum run_difference difference_between(struct response a, struct response b)
{
	if (a.ending != b.ending)
		return DIFFER_IN_ENDING;
	if (a.shape != b.shape)
		return DIFFER_IN_SHAPE;
	return a.whole != b.whole ? DIFFER_IN_DIGITS : DIFFER_NOT;
}

static bool timed_out(struct response response)
{
	return response.ending / 256 == RUN_TIMED_OUT;
}

bool audit_difference(struct auditor *auditor, struct ladder *ladder, enum executor_kind kind,
                      struct bytes input, struct response fast, struct response fresh,
                      enum audit_result *result, struct error *err)
{
	enum run_difference found = difference_between(fast, fresh);
	*result = found == DIFFER_NOT ? AUDIT_SAME : AUDIT_VARIES;
	/* Near the time limit, the same run may or may not finish. */
	if (found == DIFFER_NOT || timed_out(fresh))
		return true;

	bool fast_repeats_it = true;
	for (int i = 0; i < FRESH_REPLAYS; i++) {
		struct response again;
		if (i < FAST_REPLAYS && fast_repeats_it) {
			if (!audit_run(auditor, ladder, kind, input, &again, err))
				return false;
			fast_repeats_it = difference_between(again, fresh) >= found;
		}
		if (!audit_run(auditor, ladder, EXECUTOR_SPAWN, input, &again, err))
			return false;
		if (timed_out(again))
			return true;
		enum run_difference natural = difference_between(again, fresh);
		auditor->ending_varies |= natural >= DIFFER_IN_ENDING;
		auditor->shape_varies |= natural >= DIFFER_IN_SHAPE;
		if (natural >= found)
			return true;
	}

	/* Numbers that a fork gets otherwise too are about the process itself, such as how much it
	 * has read, and not left over from another run. */
	if (found == DIFFER_IN_DIGITS && kind == EXECUTOR_PERSISTENT) {
		struct response forked;
		if (!audit_run(auditor, ladder, EXECUTOR_FORK, input, &forked, err))
			return false;
		if (difference_between(forked, fresh) == DIFFER_IN_DIGITS)
			return true;
	}

	/* A difference that does not come again may be left over from the run before. It is blamed
	 * on the executor unless a clock, or the target's known moods, could explain it. */
	bool may_be_natural =
		found == DIFFER_IN_DIGITS || timed_out(fast) ||
		(found == DIFFER_IN_SHAPE ? auditor->shape_varies : auditor->ending_varies);
	if (fast_repeats_it || !may_be_natural)
		*result = AUDIT_MISMATCH;
	return true;
}

bool audit_tracing(struct auditor *auditor, struct ladder *ladder, struct bytes input,
                   struct response traced, const char **obstacle, struct error *err)
{
	const enum tracing tracing = ladder->launch.tracing;
	struct response again = traced, untraced;
	for (int i = 0; i < FRESH_REPLAYS / 2; i++) {
		if (timed_out(again) || again.shape != traced.shape)
			return true;
		ladder->launch.tracing = TRACE_NOTHING;
		bool ran = audit_run(auditor, ladder, EXECUTOR_SPAWN, input, &untraced, err);
		ladder->launch.tracing = tracing;
		if (!ran || untraced.shape == traced.shape)
			return ran;
		if (!audit_run(auditor, ladder, EXECUTOR_SPAWN, input, &again, err))
			return false;
		/* A crash that only tracing can see is what it is there for. */
		if (ladder->plain.setup.notes->signal &&
		    WIFEXITED(ladder->plain.report.wait_status))
			return true;
	}
	*obstacle = "the target answers otherwise under ptrace";
	return true;
}

void auditor_finish(struct auditor *auditor)
{
	output_store_finish(&auditor->store);
}
