#include "executor/ladder.h"

#include "base/clock.h"
#include <stdlib.h>

#include "base/alloc.h"
#include "executor/waiting.h"

enum {
	/* A persistent run is timed by the processor. A forked one must allow for a busy machine.
	 */
	DEFERRED_TIMEOUT_MS = 20,
	/* A run that has faulted, or used much stack, is likely on its way to a crash. */
	FAULTED_TIMEOUT_MS = 250,
	/* Unwinding a stack takes time that is not the target's. */
	TRACING_GRACE_MS = 2000,
};

_Static_assert(_Alignof(struct crash_site) == 1, "a site is kept among bytes");

static void keep_stream(struct output_store *store, struct bytes *stream)
{
	uint8_t *copy = store->data + store->used;
	if (stream->size)
		memcpy(copy, stream->data, stream->size);
	stream->data = copy;
	store->used += stream->size;
}

void output_store_keep(struct output_store *store, struct observation *observation)
{
	/* Only the pages that are used take memory. */
	if (!store->data)
		store->data = alloc_zeroed(RUN_MAX_BATCH, CAPTURE_STREAMS * CAPTURE_BYTES +
		                                                  sizeof *observation->site);
	keep_stream(store, &observation->out);
	keep_stream(store, &observation->err);
	if (!observation->site)
		return;
	struct bytes site = { (const uint8_t *)observation->site, sizeof *observation->site };
	keep_stream(store, &site);
	observation->site = (const struct crash_site *)site.data;
}

void output_store_finish(struct output_store *store)
{
	free(store->data);
	*store = (struct output_store){ 0 };
}

static bool skip_if_undeliverable(const struct ladder *ladder, struct bytes input,
                                  struct observation *observation)
{
	if (target_can_take(&ladder->launch.target, input))
		return false;
	*observation =
		(struct observation){ .end = RUN_SKIPPED, .read_extent = READ_EXTENT_UNKNOWN };
	return true;
}

/* For a target that is not traced as a rule, since that changes its answers. */
static bool trace_to_site(struct ladder *ladder, struct run_request request,
                          const struct run_setting *setting, struct observation *observation,
                          struct output_store *store, struct error *err)
{
	struct observation traced;
	request.timeout_ms += TRACING_GRACE_MS;
	if (!spawn_run(&ladder->plain, &ladder->launch, request, TRACE_SITES, setting, &traced,
	               err))
		return false;
	traced.out = traced.err = (struct bytes){ 0 };
	output_store_keep(store, &traced);
	observation->site = traced.site;
	return true;
}

bool ladder_spawn_with(struct ladder *ladder, struct run_request request,
                       const struct run_setting *setting, struct observation *observation,
                       struct output_store *store, struct error *err)
{
	struct launch *launch = &ladder->launch;
	if (skip_if_undeliverable(ladder, request.input, observation))
		return true;
	request.timeout_ms += ladder->start_up_ms;
	if (!spawn_run(&ladder->plain, launch, request, launch->tracing, setting, observation, err))
		return false;
	output_store_keep(store, observation);
	waiting_learn(launch, observation, 1);
	if (launch->is_on_trial && launch->options->overhear)
		launch->options->overhear(launch->options->overhear_context, request.input,
		                          observation);
	return observation->end != RUN_SIGNALED || launch->tracing != TRACE_NOTHING ||
	       trace_to_site(ladder, request, setting, observation, store, err);
}

bool ladder_spawn(struct ladder *ladder, struct run_request request,
                  struct observation *observation, struct output_store *store, struct error *err)
{
	static const struct run_setting usual;
	return ladder_spawn_with(ladder, request, &usual, observation, store, err);
}

/* A forked target has real signals, and may have met a breakpoint with its own handler or with
 * none. Breakpoints take time too. */
static bool may_be_disturbed(const struct ladder *ladder, const struct observation *observation)
{
	const struct shim_run *run = &ladder->fork.shared->runs[0];
	if (!ladder->is_observed)
		return false;
	if (observation->end == RUN_TIMED_OUT)
		return run->log.size > 0 || run->is_abandoned;
	if (observation->is_waiting)
		return run->is_abandoned;
	return observation->end != RUN_EXITED || run->is_abandoned || !run->kept_handlers;
}

/* The fork server does not wait for processes that outlive a run, and may not be traced. */
static bool is_partial(const struct ladder *ladder, const struct observation *observation)
{
	if (observation->end == RUN_SIGNALED)
		return ladder->fork.tracing != TRACE_SITES;
	return observation->end == RUN_EXITED && !observation->is_waiting && !ladder->fork.up &&
	       spawn_waits_for_kin(&ladder->launch);
}

static bool fork_or_spawn(struct ladder *ladder, struct run_request request,
                          struct observation *observation, struct output_store *store,
                          struct error *err)
{
	if (skip_if_undeliverable(ladder, request.input, observation))
		return true;
	struct run_request forked = request;
	if (ladder->fork.point == SHIM_POINT_BEFORE_MAIN)
		forked.timeout_ms += ladder->start_up_ms;
	enum server_result result = ladder->fork.failed_starts < LADDER_MAX_FAILED_STARTS
	                                    ? fork_run(&ladder->fork, forked, observation, err)
	                                    : SERVER_DOWN;
	/* A persistent worker can start where real copies cannot, since it uses nothing shared. */
	if (result == SERVER_DOWN && ladder->fork.obstacle &&
	    ladder->fork.point != SHIM_POINT_BEFORE_MAIN) {
		ladder->fork.point = SHIM_POINT_BEFORE_MAIN;
		return fork_or_spawn(ladder, request, observation, store, err);
	}
	if (result == SERVER_DOWN)
		return ladder_spawn(ladder, request, observation, store, err);
	if (result != SERVER_OK)
		return false;
	if (!may_be_disturbed(ladder, observation)) {
		if (is_partial(ladder, observation))
			return ladder_spawn(ladder, request, observation, store, err);
		output_store_keep(store, observation);
		return true;
	}
	/* An intrusion is held against its module alone. */
	bool is_explained =
		observation->end == RUN_TIMED_OUT || ladder->fork.shared->runs[0].intrusion;
	if (!ladder_spawn(ladder, request, observation, store, err))
		return false;
	ladder->disturbed_runs += !is_explained && observation->end == RUN_EXITED;
	return true;
}

static uint32_t deferred_timeout_ms(const struct ladder *ladder, size_t place)
{
	int cause = ladder->persistent.shared->runs[place].code;
	bool has_faulted = cause < 0 && cause != -SIGALRM;
	size_t least_ms = has_faulted ? FAULTED_TIMEOUT_MS : DEFERRED_TIMEOUT_MS;
	return (uint32_t)size_max(ladder->timeout_ms, size_min(least_ms, ladder->full_timeout_ms));
}

static enum server_result run_in_place(struct ladder *ladder, struct run_batch *batch,
                                       struct error *err)
{
	struct server *server = &ladder->persistent;
	switch (ladder->runs) {
	case LADDER_MAY_CUT:
		return cutter_run(&ladder->cutter, server, batch, &ladder->deferred_for, err);
	case LADDER_WHOLE_ANYWHERE:
		return cutter_run_whole(&ladder->cutter, server, batch, &ladder->deferred_for, err);
	default:
		return persistent_run(server, batch, &ladder->deferred_for, err);
	}
}

bool ladder_run(struct ladder *ladder, enum executor_kind kind, const struct bytes *inputs,
                size_t count, enum run_mode mode, struct observation *observations,
                struct output_store *store, struct error *err)
{
	bool answered[RUN_MAX_BATCH] = { false };
	struct run_batch batch = { inputs,       count,
		                   mode,         ladder->timeout_ms,
		                   observations, .answered = answered };
	store->used = 0;
	if (kind == EXECUTOR_PERSISTENT && run_in_place(ladder, &batch, err) == SERVER_BROKEN)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (answered[i])
			continue;
		struct run_request request = { inputs[i], mode, ladder->timeout_ms, i };
		if (kind == EXECUTOR_PERSISTENT)
			request.timeout_ms = deferred_timeout_ms(ladder, i);
		uint64_t start_us = clock_now_us();
		if (!(kind == EXECUTOR_SPAWN ? ladder_spawn : fork_or_spawn)(
			    ladder, request, &observations[i], store, err))
			return false;
		/* A deferred run's time says more of the executor than of the input. */
		if (kind != EXECUTOR_PERSISTENT)
			observations[i].took_us = (uint32_t)(clock_now_us() - start_us);
		ladder->deferred_runs +=
			kind == EXECUTOR_PERSISTENT && observations[i].end != RUN_SKIPPED;
	}
	waiting_learn(&ladder->launch, observations, count);
	if (kind == EXECUTOR_PERSISTENT && ladder->runs == LADDER_MAY_CUT)
		cutter_learn(&ladder->cutter, &batch);
	return true;
}
