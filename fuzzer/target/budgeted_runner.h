/* budgeted_runner.h: a runner over an executor that counts runs, obeys a budget, fits the time-out
 * to the target, and tells its owner of crashes and hangs. */
#pragma once
#include "target/budget.h"
#include "target/detector.h"

/* Any member may be NULL. The bytes are borrowed for the call. */
struct run_listener {
	/* About ten times a second while runs go on. */
	void (*tick)(void *context, uint64_t now_us);
	/* A run that crashed, or one that a fresh process did not finish in the full time. */
	void (*suspect)(void *context, struct bytes input, const struct observation *observation);
	/* A run that passed the working limit, and that there was no time to give the full one. */
	void (*slow)(void *context, struct bytes input, bool reached_new_blocks);
	/* A response that may or may not be a crash; see detector_judge. */
	void (*odd)(void *context, struct bytes input, const struct observation *observation,
	            const char *why);
	void *context;
};

/* Hears of each stretch of runs that has added to the watcher's hits, and clears those. */
struct run_explorer {
	void (*explored)(void *context, const struct bytes *inputs,
	                 const struct observation *observations);
	void *context;
};

struct budgeted_runner_options {
	uint32_t timeout_ms; /* the full limit: a run that exceeds it is a hang */
	bool scale_timeout;  /* work with a shorter one that suits the target */
	struct run_listener listener;
};

struct run_counts {
	uint64_t crashes; /* runs, not distinct causes */
	uint64_t timeouts;
	uint64_t explored_deferrals; /* deferred runs, of those that an explorer has heard of */
	uint64_t surcharges;         /* of all runs */
	uint32_t working_timeout_ms;
	bool responses_vary;      /* two runs have differed in status or in the amount of output */
	char first_response[400]; /* as printable text */
};

struct budgeted_runner;

/* Borrows the detector, its executor and the budget. */
struct budgeted_runner *budgeted_runner_create(struct detector *detector, struct budget *budget,
                                               struct budgeted_runner_options options);

/* Accepts NULL. */
void budgeted_runner_destroy(struct budgeted_runner *runner);

/* The limit on runs is checked before each batch, so it is passed by less than one. A batch that
 * the clock or an interruption cuts short ends in RUN_SKIPPED, and the next one is refused. */
struct runner budgeted_runner_interface(struct budgeted_runner *runner);

/* As costs_weigh, for runs that are not the runner's. */
void budgeted_runner_weigh(struct budgeted_runner *runner, struct observation *observations,
                           size_t count);

/* From now on, the runner's runs are those of executor_explore. */
void budgeted_runner_explore(struct budgeted_runner *runner, struct run_explorer explorer);

/* As executor_allow_cuts, for the runner's runs. Meanwhile, the second says whether it has cut a
 * run of the input with this bytes_hash. */
void budgeted_runner_allow_cuts(struct budgeted_runner *runner, bool allowed);
bool budgeted_runner_has_cut(const struct budgeted_runner *runner, uint64_t input_hash);

/* These three are for those who run the target in another way, within the same budget. */

/* False if the work is over. */
bool budgeted_runner_may_run(struct budgeted_runner *runner);

/* How many runs to make at a time, so that the display and the limits stay live. */
size_t budgeted_runner_chunk_size(const struct budgeted_runner *runner);

/* Counts runs that have been made. False if the time is up. */
bool budgeted_runner_count(struct budgeted_runner *runner, size_t runs);

/* These three make runs that are not counted, and judge them as the runner's are. False means that
 * the work is over. */

/* As executor_run_fresh. */
bool budgeted_runner_run_fresh(struct budgeted_runner *runner, struct bytes input,
                               uint32_t timeout_ms, const struct run_setting *setting,
                               struct observation *observation);

/* As executor_run, and the listener hears of a crash. Call it between batches. */
bool budgeted_runner_run_aside(struct budgeted_runner *runner, struct bytes input,
                               struct observation *observation);

/* Does that for each input that the detector has overheard. The runner does so by itself. */
bool budgeted_runner_follow_up(struct budgeted_runner *runner);

/* Tells the listener of a crash that its owner has met in another way. */
void budgeted_runner_report(const struct budgeted_runner *runner, struct bytes input,
                            const struct observation *observation);

/* While hurried, the executor has the limit that suits the target even if the options ask for the
 * full one. For those who call the executor themselves, between batches. */
void budgeted_runner_hurry(struct budgeted_runner *runner, bool hurried);

const struct run_counts *budgeted_runner_counts(const struct budgeted_runner *runner);

/* False, with the cause, if the runner stopped because the executor broke. */
bool budgeted_runner_check(const struct budgeted_runner *runner, struct error *err);

/* For those who call the executor themselves: records its failure, unless an interruption caused
 * it, and ends the work. Always false. */
bool budgeted_runner_fail(struct budgeted_runner *runner, const struct error *cause);
