/* trial.h: choose the executor, by trying each against fresh processes. */
#pragma once
#include "executor/audit.h"

enum {
	MAX_TRIAL_INPUTS = 32
};

struct trial {
	struct bytes_list inputs;
	struct response fresh[MAX_TRIAL_INPUTS];
	size_t count; /* how many inputs there was time for */
	uint64_t median_us;
	bool sanitizer_lacks_memory;
	bool ignores_input;
};

struct choice {
	enum executor_kind kind;
	char reason[400];
	bool reads_elsewhere; /* the target's first process leaves the input to another */
};

/* Runs the trial inputs in fresh processes, and sets the ladder's start-up allowance. */
bool trial_run_fresh(struct trial *trial, struct ladder *ladder, struct error *err);

/* Likewise, for 1 to MAX_TRIAL_INPUTS inputs that the caller has put in an otherwise empty trial.
 */
bool trial_run_inputs(struct trial *trial, struct ladder *ladder, struct error *err);

/* Finds the fastest executor, up to `wanted`, that agrees, and leaves its servers set up. */
bool trial_choose(const struct trial *trial, struct ladder *ladder, struct auditor *auditor,
                  enum executor_kind wanted, struct choice *choice, struct error *err);

/* Words the cause for which a persistent run was handed to a forked process. */
void trial_explain_deferral(int cause, char *reason, size_t capacity);

void trial_finish(struct trial *trial);
