/* set_up.c: make an executor, trying the target until it is known how best to run it. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "executor/executor.h"
#include "executor/libraries.h"
#include "executor/observe/watcher.h"
#include "executor/state.h"
#include "executor/trial.h"

static bool run_fresh_trial(struct executor *executor, struct trial *trial, struct error *err)
{
	struct ladder *ladder = &executor->ladder;
	if (!tree_init(&ladder->plain, &ladder->launch, NULL, err) ||
	    !trial_run_fresh(trial, ladder, err))
		return false;
	uint64_t *memory_bytes = &ladder->launch.confinement.options.memory_bytes;
	if (!trial->sanitizer_lacks_memory || *memory_bytes == EXECUTOR_UNLIMITED)
		return true;
	if (*memory_bytes)
		return fail(
			err,
			"the target's sanitizer cannot start under a memory limit; use -m none");
	executor_notice(
		executor,
		"the target's sanitizer cannot start under a memory limit, so there is none");
	*memory_bytes = EXECUTOR_UNLIMITED;
	tree_finish(&ladder->plain);
	return run_fresh_trial(executor, trial, err);
}

/* Some targets cannot be traced, as LeakSanitizer's own tracing shows, or will not be. */
static bool settle_tracing(struct executor *executor, struct trial *trial, struct error *err)
{
	struct ladder *ladder = &executor->ladder;
	struct launch *launch = &ladder->launch;
	if (launch->tracing == TRACE_NOTHING)
		return true;
	const char *obstacle =
		ladder->plain.setup.notes->is_traced ? NULL : "this host forbids ptrace";
	if (!obstacle && !audit_tracing(&executor->auditor, ladder, trial->inputs.items[0],
	                                trial->fresh[0], &obstacle, err))
		return false;
	if (!obstacle)
		return true;
	char *line =
		alloc_format("%s, so a fault that the target catches, or a crash of another of "
	                     "its processes, may go unnoticed",
	                     obstacle);
	executor_notice(executor, line);
	free(line);
	launch->tracing = TRACE_NOTHING;
	return trial_run_fresh(trial, ladder, err);
}

/* A target that puts itself in the background always exits with 0, and leaves the answer to a
 * process that outlives it. */
static bool settle_kin(struct executor *executor, struct trial *trial, struct error *err)
{
	struct kin_record *kin = &executor->ladder.launch.kin;
	bool is_always_0 = true;
	for (size_t i = 0; i < trial->count; i++)
		is_always_0 &=
			trial->fresh[i].ending == 0 || trial->fresh[i].ending / 256 == RUN_SIGNALED;
	kin->does_the_work =
		is_always_0 && kin->ended >= trial->count && kin->ended > 4 * kin->lingered;
	/* The first trial's times include the waiting. */
	bool has_stopped_waiting =
		kin->lingered > 0 && !spawn_waits_for_kin(&executor->ladder.launch);
	return (!kin->does_the_work && !has_stopped_waiting) ||
	       trial_run_fresh(trial, &executor->ladder, err);
}

static const char *snapshot_obstacle(const struct executor *executor)
{
	const struct launch *launch = &executor->ladder.launch;
	if (executor->options.kind == EXECUTOR_SPAWN)
		return "it was asked for";
	if (launch->kin.does_the_work)
		return "the target's work outlives its first process, so the verdict is that of "
		       "the others";
	return launch->target.shim_obstacle;
}

static bool init_servers(struct ladder *ladder, struct error *err)
{
	if (!server_init(&ladder->fork, &ladder->launch, SHIM_ROLE_FORK, err) ||
	    !server_init(&ladder->persistent, &ladder->launch, SHIM_ROLE_PERSISTENT, err))
		return false;
	ladder->fork.is_aside = ladder->persistent.is_aside = false;
	ladder->fork.tracing = ladder->launch.tracing;
	/* An observed run that crashes is repeated in a fresh process anyway. */
	if (ladder->launch.options->coverage && ladder->fork.tracing == TRACE_SITES)
		ladder->fork.tracing = TRACE_CRASHES;
	return true;
}

static bool choose_kind(struct executor *executor, const struct trial *trial, struct error *err)
{
	struct ladder *ladder = &executor->ladder;
	enum executor_kind wanted = executor->options.kind;
	const char *obstacle = snapshot_obstacle(executor);
	struct choice choice = { .kind = EXECUTOR_SPAWN };
	if (obstacle)
		snprintf(choice.reason, sizeof choice.reason, "%s", obstacle);
	else if (!init_servers(ladder, err) ||
	         (executor->watcher && !watcher_attach(executor->watcher, err)) ||
	         !trial_choose(trial, ladder, &executor->auditor, wanted, &choice, err))
		return false;

	if (wanted != EXECUTOR_AUTO && choice.kind != wanted)
		return fail(err, "the %s executor cannot run this target: %s; try --executor auto",
		            executor_kind_name(wanted), choice.reason);
	executor_use(executor, choice.kind, choice.reason);
	ladder->deferred_runs = 0;
	if (choice.reads_elsewhere)
		executor->unobservable =
			"the input is read by another process than the target's first";
#ifndef __x86_64__
	executor->unobservable = "they are seen only on x86-64";
#endif
	return true;
}

/* A pipe that took a closed standard descriptor's number would be lost when the target's own
 * streams are put in place. */
static void fill_standard_descriptors(void)
{
	int fd;
	while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
		;
	close_if_open(&fd);
}

static uint64_t scratch_seed(const struct executor_options *options)
{
	uint64_t seed = options->seed;
	for (char *const *argument = options->argv; *argument; argument++)
		seed = bytes_hash(bytes_of_string(*argument), seed);
	return seed;
}

static bool set_up(struct executor *executor, struct error *err)
{
	const struct executor_options *options = &executor->options;
	struct launch *launch = &executor->ladder.launch;
	if (!options->argv || !options->argv[0])
		return fail(err, "no target was given; put its command after --");
	const char *writable = options->confinement.writable_folder;
	struct stat info;
	if (writable && (stat(writable, &info) != 0 || !S_ISDIR(info.st_mode)))
		return fail(err, "%s is not a folder that the target could write in; make it first",
		            writable);
	fill_standard_descriptors();
	struct input_place place = { target_route(options) == INPUT_BY_PATH, options->extension,
		                     options->input_name };
	if (!scratch_init(&launch->scratch, place, scratch_seed(options), err) ||
	    !target_init(&launch->target, options, &launch->scratch, err) ||
	    !confinement_init(&launch->confinement, options, &launch->scratch.mirrors[0], err))
		return false;
	if (options->coverage &&
	    !(executor->watcher = watcher_create(&executor->ladder, options, err)))
		return false;

#ifdef __x86_64__
	if (options->guards && !launch->target.shim_obstacle && !launch->target.needs_loader &&
	    !(launch->guard_path = library_find(GUARD_LIBRARY_NAME, err)))
		return false;
#endif

	struct trial trial = { .count = 0 };
	launch->is_on_trial = true;
	bool chosen =
		run_fresh_trial(executor, &trial, err) && settle_tracing(executor, &trial, err) &&
		settle_kin(executor, &trial, err) && choose_kind(executor, &trial, err) &&
		(!launch->guard_path || guarded_init(&executor->guarded, &executor->ladder, err));
	launch->is_on_trial = false;
	executor->status.typical_run_us = trial.median_us;
	executor->status.ignores_input = trial.ignores_input;
	/* The trial has just sampled these endings, and a fresh run may be slow. */
	for (size_t i = 0; i < trial.count; i++)
		executor->last_sampled[trial.fresh[i].ending] = 1;
	executor->next_sample_us = clock_now_us() + trial.median_us * SAMPLE_TIME_SHARE;
	trial_finish(&trial);
	return chosen;
}

struct executor *executor_create(const struct executor_options *options, struct error *err)
{
	struct executor *executor = alloc_zeroed(1, sizeof *executor);
	executor->options = *options;
	executor->status.reason = executor->reason;
	executor->ladder.launch.confinement.ruleset_fd = -1;
	executor->ladder.launch.plan_fd = -1;
	executor->ladder.launch.interrupted = options->interrupted;
	executor->ladder.launch.options = &executor->options;
	executor->ladder.launch.tracing = options->signals_only ? TRACE_NOTHING : TRACE_SITES;
	executor_set_timeout(executor, options->timeout_ms);
	executor->ladder.full_timeout_ms = executor->ladder.timeout_ms;
	bool is_hang = options->has_given_adapter && options->waiting == WAITING_UNDECIDED;
	executor->ladder.launch.waiting = (struct waiting_record){
		.meaning = is_hang ? WAITING_HANGS : options->waiting,
		.full_timeout_ms = executor->ladder.timeout_ms,
		.is_settled = options->waiting != WAITING_UNDECIDED,
	};
	if (set_up(executor, err))
		return executor;
	executor_destroy(executor);
	return NULL;
}

void executor_destroy(struct executor *executor)
{
	if (!executor)
		return;
	struct ladder *ladder = &executor->ladder;
	watcher_destroy(executor->watcher);
	guarded_finish(&executor->guarded);
	free(ladder->launch.guard_path);
	server_finish(&ladder->persistent);
	server_finish(&ladder->fork);
	tree_finish(&ladder->plain);
	cutter_finish(&ladder->cutter);
	confinement_finish(&ladder->launch.confinement);
	target_finish(&ladder->launch.target);
	scratch_finish(&ladder->launch.scratch);
	auditor_finish(&executor->auditor);
	output_store_finish(&executor->batch_outputs);
	output_store_finish(&executor->fresh_outputs);
	free(executor);
}
