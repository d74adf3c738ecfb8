#include "executor/executor.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/escape.h"
#include "executor/environment.h"
#include "executor/observe/watcher.h"
#include "executor/state.h"
#include "executor/trial.h"

#define NEEDS_SHIM "they need the persistent or the fork executor"

enum {
	DEFAULT_TIMEOUT_MS = 1000,
	/* So many deferred runs, if they are one in so many, take most of the time. */
	DEFERRALS_TO_MENTION = 500,
	RUNS_PER_DEFERRAL = 10,
	SHOWN_INPUT_BYTES = 60,
	/* A rejection may be worded otherwise in so many samples, and then one in so many. */
	FREE_REWORDINGS = 2,
	SAMPLES_PER_REWORDING = 8,
};

void executor_notice(const struct executor *executor, const char *line)
{
	if (executor->options.notice)
		executor->options.notice(executor->options.notice_context, line);
}

static void count_runs(struct executor *executor, size_t count)
{
	uint64_t deferred = executor->status.deferred_runs = executor->ladder.deferred_runs;
	executor->status.cut_runs = executor->ladder.cutter.cut_runs;
	executor->runs += count;
	if (executor->mentioned_deferrals || deferred < DEFERRALS_TO_MENTION ||
	    deferred * RUNS_PER_DEFERRAL < executor->runs)
		return;
	executor->mentioned_deferrals = true;
	char cause[128], line[256];
	trial_explain_deferral(executor->ladder.deferred_for, cause, sizeof cause);
	snprintf(line, sizeof line, "%u%% of runs need a forked process, which is slower: %s",
	         (unsigned)(100 * deferred / executor->runs), cause);
	executor_notice(executor, line);
}

void executor_use(struct executor *executor, enum executor_kind kind, const char *reason)
{
	executor->status.kind = kind;
	snprintf(executor->reason, sizeof executor->reason, "%s", reason);
	if (kind != EXECUTOR_PERSISTENT)
		server_finish(&executor->ladder.persistent);
	if (kind == EXECUTOR_SPAWN)
		server_finish(&executor->ladder.fork);
}

static bool step_down(struct executor *executor, const char *reason, struct error *err)
{
	enum executor_kind from = executor->status.kind;
	if (executor->options.kind != EXECUTOR_AUTO)
		return fail(err, "the %s executor cannot go on: %s; try --executor auto",
		            executor_kind_name(from), reason);
	executor_use(executor, from + 1, reason);
	memset(executor->last_sampled, 0, sizeof executor->last_sampled);
	char *line = alloc_format("stepping down from %s to %s: %s", executor_kind_name(from),
	                          executor_kind_name(from + 1), reason);
	executor_notice(executor, line);
	free(line);
	if (from + 1 == EXECUTOR_SPAWN && watcher_is_active(executor->watcher))
		watcher_give_up(executor->watcher, NEEDS_SHIM);
	return true;
}

/* After a mismatch, runs the input again with no breakpoint. If it then agrees, only the observing
 * has to end. */
static bool blame_observing(struct executor *executor, struct bytes input, bool *is_to_blame,
                            struct error *err)
{
	struct ladder *ladder = &executor->ladder;
	struct auditor *auditor = &executor->auditor;
	enum executor_kind kind = executor->status.kind;
	struct response fast, fresh;
	enum audit_result result;
	watcher_suspend(executor->watcher, true);
	if (!audit_run(auditor, ladder, kind, input, &fast, err) ||
	    !audit_run(auditor, ladder, EXECUTOR_SPAWN, input, &fresh, err) ||
	    !audit_difference(auditor, ladder, kind, input, fast, fresh, &result, err))
		return false;
	*is_to_blame = result != AUDIT_MISMATCH;
	if (*is_to_blame)
		watcher_give_up(executor->watcher,
		                "the target answers otherwise when it has breakpoints in its code");
	else
		watcher_suspend(executor->watcher, false);
	return true;
}

/* The run whose ending has gone longest without a sample, so that a rare one (often the accepted
 * inputs) is checked as much as a common one. Returns count if no sample is due. */
static size_t pick_sample(const struct executor *executor, const struct observation *observations,
                          size_t count)
{
	size_t best = count;
	uint64_t oldest = UINT64_MAX;
	for (size_t i = 0; i < count; i++) {
		uint64_t sampled = executor->last_sampled[response_ending(&observations[i])];
		if (observations[i].end < RUN_TIMED_OUT && !observations[i].is_cut &&
		    sampled <= oldest) {
			best = i;
			oldest = sampled;
		}
	}
	return oldest == 0 || clock_now_us() >= executor->next_sample_us ? best : count;
}

static bool replay(struct executor *executor, struct bytes input, struct observation *observations,
                   size_t count, struct response fast, enum audit_result *result, struct error *err)
{
	enum executor_kind kind = executor->status.kind;
	struct response fresh;
	if (!audit_run(&executor->auditor, &executor->ladder, EXECUTOR_SPAWN, input, &fresh, err))
		return false;
	/* Looking into a difference runs the fast executor again, over the batch's outputs. */
	if (fresh.whole != fast.whole && kind == EXECUTOR_PERSISTENT) {
		struct output_store moved = { 0 };
		for (size_t i = 0; i < count; i++)
			output_store_keep(&moved, &observations[i]);
		output_store_finish(&executor->batch_outputs);
		executor->batch_outputs = moved;
	}
	if (!audit_difference(&executor->auditor, &executor->ladder, kind, input, fast, fresh,
	                      result, err))
		return false;
	/* A target may print a variable that it never set, as it gives up on an input. */
	if (*result == AUDIT_MISMATCH && fast.ending == fresh.ending && fast.ending != 0 &&
	    ++executor->rewordings <=
	            FREE_REWORDINGS + executor->status.samples / SAMPLES_PER_REWORDING)
		*result = AUDIT_VARIES;
	return true;
}

/* Replays one run of the batch if a sample is due, and steps down on a mismatch. */
static bool sample(struct executor *executor, const struct bytes *inputs, size_t count,
                   struct observation *observations, struct error *err)
{
	size_t picked = pick_sample(executor, observations, count);
	if (picked == count)
		return true;
	struct executor_status *status = &executor->status;
	struct response fast = response_of(&observations[picked]);
	enum audit_result result;
	uint64_t began_us = clock_now_us();
	if (!replay(executor, inputs[picked], observations, count, fast, &result, err))
		return false;
	uint64_t ended_us = clock_now_us();
	executor->next_sample_us = ended_us + (ended_us - began_us) * SAMPLE_TIME_SHARE;
	executor->last_sampled[fast.ending] = ++status->samples;
	status->stable_samples += result == AUDIT_SAME;
	status->good_samples += result != AUDIT_MISMATCH;
	if (result != AUDIT_MISMATCH)
		return true;

	status->step_downs++;
	bool observing_is_to_blame = false;
	if (watcher_is_active(executor->watcher) &&
	    !blame_observing(executor, inputs[picked], &observing_is_to_blame, err))
		return false;
	if (observing_is_to_blame) {
		memset(executor->last_sampled, 0, sizeof executor->last_sampled);
		return true;
	}
	struct buffer reason = { 0 };
	buffer_append_format(&reason, "%s mode disagreed with a fresh process on \"",
	                     executor_kind_name(status->kind));
	escape_for_display(&reason, inputs[picked], SHOWN_INPUT_BYTES);
	buffer_append_byte(&reason, '"');
	bool stepped = step_down(executor, buffer_string(&reason), err);
	buffer_finish(&reason);
	return stepped;
}

static bool run_by_ladder(struct executor *executor, const struct bytes *inputs, size_t count,
                          enum run_mode mode, bool explores, struct observation *observations,
                          struct error *err)
{
	bool ran, is_observed;
	do {
		is_observed = watcher_is_active(executor->watcher);
		if (is_observed)
			watcher_begin_batch(executor->watcher, explores);
		executor->ladder.runs = executor->allows_cuts ? LADDER_MAY_CUT
		                        : explores            ? LADDER_WHOLE
		                                              : LADDER_WHOLE_ANYWHERE;
		ran = ladder_run(&executor->ladder, executor->status.kind, inputs, count, mode,
		                 observations, &executor->batch_outputs, err);
		executor->ladder.runs = LADDER_WHOLE;
		count_runs(executor, count);
	} while (is_observed && watcher_end_batch(executor->watcher) && ran);
	return ran;
}

static bool run_audited(struct executor *executor, const struct bytes *inputs, size_t count,
                        enum run_mode mode, bool explores, struct observation *observations,
                        struct error *err)
{
	struct ladder *ladder = &executor->ladder;
	enum executor_kind kind;
	uint32_t step_downs;
	do {
		kind = executor->status.kind;
		step_downs = executor->status.step_downs;
		if (!run_by_ladder(executor, inputs, count, mode, explores, observations, err))
			return false;
		if (kind == EXECUTOR_SPAWN)
			return true;
		const struct server *server =
			kind == EXECUTOR_FORK ? &ladder->fork : &ladder->persistent;
		if (server->failed_starts >= LADDER_MAX_FAILED_STARTS) {
			if (!step_down(executor, server->obstacle, err))
				return false;
		} else if (mode == RUN_PLAIN &&
		           !sample(executor, inputs, count, observations, err)) {
			return false;
		}
	} while (executor->status.kind != kind || executor->status.step_downs != step_downs);
	return true;
}

bool executor_run(struct executor *executor, const struct bytes *inputs, size_t count,
                  enum run_mode mode, struct observation *observations, struct error *err)
{
	return run_audited(executor, inputs, count, mode, false, observations, err);
}

bool executor_explore(struct executor *executor, const struct bytes *inputs, size_t count,
                      enum run_mode mode, struct observation *observations, struct error *err)
{
	return run_audited(executor, inputs, count, mode, true, observations, err);
}

void executor_allow_cuts(struct executor *executor, bool allowed)
{
	executor->allows_cuts = allowed;
}

bool executor_observe(struct executor *executor, struct error *err)
{
	if (executor->status.kind == EXECUTOR_SPAWN && !executor->unobservable)
		executor->unobservable = NEEDS_SHIM;
	if (executor->unobservable) {
		watcher_give_up(executor->watcher, executor->unobservable);
		return true;
	}
	/* The samples so far were of a target with no breakpoints. */
	memset(executor->last_sampled, 0, sizeof executor->last_sampled);
	return watcher_start(executor->watcher, err);
}

struct watcher *executor_watcher(struct executor *executor)
{
	return executor->watcher;
}

bool executor_sample(struct executor *executor, struct bytes input, struct error *err)
{
	struct observation observation;
	executor->next_sample_us = 0;
	return executor_run(executor, &input, 1, RUN_PLAIN, &observation, err);
}

bool executor_run_fresh(struct executor *executor, struct bytes input, uint32_t timeout_ms,
                        struct observation *observation, const struct run_setting *setting,
                        struct error *err)
{
	static const struct run_setting usual;
	struct run_request request = { input, RUN_PLAIN, timeout_ms, 0 };
	executor->fresh_outputs.used = 0;
	return ladder_spawn_with(&executor->ladder, request, setting ? setting : &usual,
	                         observation, &executor->fresh_outputs, err);
}

const struct refusals *executor_refusals(const struct executor *executor)
{
	return executor->ladder.launch.confinement.refusals;
}

bool executor_can_guard(const struct executor *executor)
{
	return executor->ladder.launch.guard_path != NULL;
}

bool executor_run_guarded(struct executor *executor, enum guard_layout layout,
                          const struct bytes *inputs, size_t count,
                          struct observation *observations, struct error *err)
{
	return guarded_run(&executor->guarded, &executor->ladder, layout, inputs, count,
	                   observations, err);
}

struct launch_recipe executor_recipe(const struct executor *executor,
                                     const struct run_setting *setting)
{
	const struct launch *launch = &executor->ladder.launch;
	struct launch_recipe recipe = {
		.program = launch->target.program,
		.command = &launch->target.command,
		.folder = launch->scratch.home,
		.private_names = &launch->scratch.replaced,
		.input_name = executor->options.input_name ? launch->scratch.input_name : NULL,
		.input_link = launch->scratch.outer_link,
		.data_bytes = launch->confinement.data_limit,
		.memory_bytes = launch_memory_bytes(launch, setting),
	};
	struct bytes_list all = { 0 };
	environment_build(&launch->target.environment, setting, launch->guard_path, &all);
	for (size_t i = 0; i < all.count; i++)
		if (!bytes_contain(all.items[i], bytes_of_string(launch->scratch.work)))
			bytes_list_add(&recipe.variables, all.items[i]);
	bytes_list_finish(&all);
	return recipe;
}

size_t executor_count_variables(const struct executor *executor)
{
	return executor->ladder.launch.target.environment.count;
}

void executor_set_timeout(struct executor *executor, uint32_t timeout_ms)
{
	executor->ladder.timeout_ms = timeout_ms ? timeout_ms : DEFAULT_TIMEOUT_MS;
}

enum waiting executor_waiting(const struct executor *executor)
{
	return executor->ladder.launch.waiting.meaning;
}

void executor_set_waiting(struct executor *executor, enum waiting meaning)
{
	struct waiting_record *record = &executor->ladder.launch.waiting;
	if (executor->options.waiting != WAITING_UNDECIDED)
		return;
	record->meaning = meaning;
	record->is_settled = meaning != WAITING_UNDECIDED;
}

const struct executor_status *executor_status(const struct executor *executor)
{
	return &executor->status;
}

const char *executor_input_path(const struct executor *executor)
{
	const struct launch *launch = &executor->ladder.launch;
	return launch->target.route == INPUT_BY_PATH ? launch->scratch.input_path : NULL;
}

const struct bytes_list *executor_target_files(const struct executor *executor)
{
	return &executor->ladder.launch.target.files;
}
