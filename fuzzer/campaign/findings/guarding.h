/* guarding.h: put inputs through the guarding allocator, and tell its true reports from what only
 * its own layout causes. None of this reaches the search or the count of runs. */
#pragma once
#include "base/rng.h"
#include "campaign/findings/reproduce.h"

enum {
	GUARDING_MAX_SAMPLES = 64
};

/* Set the oracle, and leave the rest zero. Heap errors go to budgeted_runner_report. */
struct guarding {
	struct oracle *oracle;
	bool is_settled;
	enum guard_layout end_layout; /* GUARD_OFF if the allocator cannot be used */
	struct cause of_empty_input;
	struct guard_sample {
		struct buffer input;
		bool is_valid;
	} samples[GUARDING_MAX_SAMPLES];
	size_t sample_count;
	struct guard_backlog {
		struct bytes_list inputs;
		size_t done;
	} valid, rejected; /* inputs that were kept, and come before samples */
	uint64_t offered;  /* since the samples were last run */
	uint64_t run_us;   /* for one input at both ends, lately */
	uint64_t next_us;
	uint64_t next_valid_us;
	struct rng rng;
};

void guarding_finish(struct guarding *guarding);

/* In all these, false means that the work is over. */

/* Runs this input, as the target takes it, now. */
bool guarding_check(struct guarding *guarding, struct bytes whole, bool is_valid);

/* Likewise, but that is put off early in the campaign of a target that starts slowly, and
 * wherever guarded runs are slow. */
bool guarding_check_soon(struct guarding *guarding, struct bytes whole, bool is_valid);

/* At the end: runs the valid inputs that have been put off, as far as the time limit allows, and
 * the others if that is quick. Returns how many valid ones are left. */
size_t guarding_drain(struct guarding *guarding);

/* Runs a batch that has been judged, or else a share of the batches' inputs, now and then. */
bool guarding_sample(struct guarding *guarding, const struct bytes *inputs,
                     const struct verdict *verdicts, size_t count);

/* Looks for a heap error in fresh processes. Given how a plain one ended, keeps only an error that
 * can have led to that crash. Without one, heap_error->guard_error is GUARD_NO_ERROR. */
bool guarding_diagnose(struct guarding *guarding, struct bytes whole, const struct outcome *plain,
                       struct outcome *heap_error, struct buffer *output);
