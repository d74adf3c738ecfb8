#include "executor/observe/watcher.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "executor/observe/monitor.h"
#include "executor/observe/tracer.h"

enum {
	SERVERS = 8
};

struct watcher {
	struct ladder *ladder;
	struct planner planner;
	struct monitor monitor;
	struct lane valid;
	struct lane focus;
	struct tracer tracer;
	struct server *servers[SERVERS];
	bool is_active;
	bool retires; /* the blocks that runs hit */
	bool has_traced;
	struct hit_log first_hits;
	struct hit_log other_hits;
};

struct watcher *watcher_create(struct ladder *ladder, const struct executor_options *options,
                               struct error *err)
{
	struct watcher *watcher = alloc_zeroed(1, sizeof *watcher);
	watcher->ladder = ladder;
	watcher->monitor = (struct monitor){ &watcher->planner, ladder, .options = options };
	if (!planner_init(&watcher->planner, options->coverage, err)) {
		watcher_destroy(watcher);
		return NULL;
	}
	ladder->launch.plan_fd = watcher->planner.fd;
	return watcher;
}

void watcher_destroy(struct watcher *watcher)
{
	if (!watcher)
		return;
	lane_finish(&watcher->valid);
	lane_finish(&watcher->focus);
	tracer_finish(&watcher->tracer);
	planner_finish(&watcher->planner);
	hit_log_finish(&watcher->first_hits);
	hit_log_finish(&watcher->other_hits);
	free(watcher);
}

static void on_run(void *context, const struct server *server, const struct shim_run *run,
                   size_t input)
{
	struct watcher *watcher = context;
	monitor_count_run(&watcher->monitor, server, run);
	/* Nobody reads those of a plain run, and they would pile up. */
	if (run->log.size > 0 && (watcher->retires || server->watch != SHIM_WATCH_ANY))
		hit_log_add(watcher->retires ? &watcher->first_hits : &watcher->other_hits,
		            &watcher->planner, server->shared, run, input, watcher->retires);
}

/* Sets `server` to each in turn. One that the executor has stepped down from is left out. */
#define FOR_EACH_SERVER(watcher)                                             \
	for (struct server **at_ = (watcher)->servers, *server;              \
	     at_ < (watcher)->servers + SERVERS && ((server) = *at_); at_++) \
		if ((server)->shared)

static void set_retiring(struct watcher *watcher, bool retires)
{
	watcher->retires = retires;
	hit_log_clear(&watcher->other_hits);
	FOR_EACH_SERVER (watcher)
		server->shared->observer.rearms = !retires;
}

bool watcher_attach(struct watcher *watcher, struct error *err)
{
	struct ladder *ladder = watcher->ladder;
	struct server_listener listener = { on_run, watcher };
	ladder->persistent.watch = ladder->fork.watch = SHIM_WATCH_ANY;
	ladder->persistent.listener = ladder->fork.listener = listener;
	struct server *servers[SERVERS] = {
		&ladder->persistent,
		&ladder->fork,
		&watcher->valid.persistent,
		&watcher->valid.fork,
		&watcher->focus.persistent,
		&watcher->focus.fork,
		&watcher->tracer.lane.persistent,
		&watcher->tracer.lane.fork,
	};
	memcpy(watcher->servers, servers, sizeof servers);
	return lane_init(&watcher->valid, ladder, SHIM_WATCH_VALID, listener, err) &&
	       lane_init(&watcher->focus, ladder, SHIM_WATCH_FOCUS, listener, err) &&
	       tracer_init(&watcher->tracer, ladder, &watcher->planner, err);
}

static void restart_servers(struct watcher *watcher)
{
	FOR_EACH_SERVER (watcher)
		server_stop(server);
}

void watcher_suspend(struct watcher *watcher, bool suspended)
{
	watcher->is_active = watcher->ladder->is_observed = !suspended;
	watcher->ladder->launch.pins_clock = !suspended;
	planner_suspend(&watcher->planner, suspended);
	restart_servers(watcher);
}

void watcher_give_up(struct watcher *watcher, const char *reason)
{
	monitor_give_up(&watcher->monitor, reason);
	watcher_suspend(watcher, true);
}

/* True if the last runs may show more when they are made again. */
static bool review(struct watcher *watcher)
{
	if (!watcher->is_active)
		return false;
	enum plan_change change = monitor_review(&watcher->monitor, watcher->servers, SERVERS);
	if (change == PLAN_SHRANK)
		restart_servers(watcher);
	if (change == PLAN_ENDED)
		watcher_suspend(watcher, true);
	return change == PLAN_GREW || change == PLAN_SHRANK;
}

void watcher_begin_batch(struct watcher *watcher, bool explores)
{
	set_retiring(watcher, explores);
}

bool watcher_end_batch(struct watcher *watcher)
{
	bool explored = watcher->retires;
	set_retiring(watcher, false);
	return review(watcher) && explored;
}

static bool run_empty_input(struct watcher *watcher, struct error *err)
{
	struct ladder *ladder = watcher->ladder;
	enum executor_kind kind = ladder->persistent.shared ? EXECUTOR_PERSISTENT : EXECUTOR_FORK;
	struct output_store store = { 0 };
	struct observation ignored;
	uint32_t timeout_ms = ladder->timeout_ms;
	ladder->timeout_ms = ladder->fork.start_timeout_ms;
	bool ran;
	do {
		watcher_begin_batch(watcher, true);
		ran = ladder_run(ladder, kind, &(struct bytes){ 0 }, 1, RUN_PLAIN, &ignored, &store,
		                 err);
	} while (watcher_end_batch(watcher) && ran);
	ladder->timeout_ms = timeout_ms;
	output_store_finish(&store);
	return ran;
}

static bool plan_loaded_modules(struct watcher *watcher, struct error *err)
{
	struct ladder *ladder = watcher->ladder;
	struct server *first = ladder->persistent.shared ? &ladder->persistent : &ladder->fork;
	/* The trial has started servers in wrappers too, so the list of modules is made anew. A
	 * worker that has rewritten code for its own ends would not match the plan either. */
	FOR_EACH_SERVER (watcher)
		server->shared->observer.new_module_count = 0;
	watcher_suspend(watcher, false);
	if (server_ensure_up(first, err) == SERVER_BROKEN)
		return false;
	bool lists_modules = first->shared->observer.new_module_count > 0;
	review(watcher);
	if (!lists_modules && watcher->is_active)
		watcher_give_up(watcher, "the target's loader does not list its libraries");
	return true;
}

void watcher_mark_hits(struct watcher *watcher, unsigned flags)
{
	struct hit_log *hits = &watcher->first_hits;
	coverage_mark(watcher->planner.coverage, hits->blocks, hits->block_count, flags);
	hit_log_clear(hits);
}

bool watcher_start(struct watcher *watcher, struct error *err)
{
	struct coverage *coverage = watcher->planner.coverage;
	if (!plan_loaded_modules(watcher, err) ||
	    (watcher->is_active && !run_empty_input(watcher, err)))
		return false;
	watcher_mark_hits(watcher, REACHED_BY_ANY | REACHED_BY_EMPTY);

	const struct hit_log *hits = &watcher->other_hits;
	if (watcher->is_active && !lane_run_start_up(&watcher->valid, watcher->ladder, err))
		return false;
	coverage_mark_start_up(coverage, hits->blocks, hits->block_count);
	/* What the target does to its code before the snapshot does not matter. */
	watcher->valid.fork.shared->observer.trouble = SHIM_TROUBLE_NONE;
	watcher->valid.fork.shared->observer.new_module_count = 0;
	return true;
}

bool watcher_is_active(const struct watcher *watcher)
{
	return watcher && watcher->is_active;
}

struct hit_log *watcher_hits(struct watcher *watcher)
{
	return &watcher->first_hits;
}

bool watcher_run_valid(struct watcher *watcher, const struct bytes *inputs, size_t count,
                       struct observation *observations, struct error *err)
{
	bool ran;
	do {
		watcher_begin_batch(watcher, true);
		ran = lane_run(&watcher->valid, watcher->ladder, inputs, count, observations, err);
	} while (watcher_end_batch(watcher) && ran);
	return ran;
}

static void set_focus(struct watcher *watcher, struct server *server, const uint32_t *blocks,
                      size_t count)
{
	struct shim_observer *observer = &server->shared->observer;
	size_t known = 0;
	for (size_t i = 0; i < count; i++)
		if (planner_knows(&watcher->planner, blocks[i]))
			observer->focus[known++] = blocks[i];
	observer->focus_count = (uint32_t)known;
}

bool watcher_reach(struct watcher *watcher, const struct bytes *inputs, size_t count,
                   const uint32_t *blocks, size_t block_count, uint64_t *reached, struct error *err)
{
	struct observation ignored[RUN_MAX_BATCH];
	set_retiring(watcher, false);
	set_focus(watcher, &watcher->focus.persistent, blocks, block_count);
	set_focus(watcher, &watcher->focus.fork, blocks, block_count);
	bool ran = lane_run(&watcher->focus, watcher->ladder, inputs, count, ignored, err);

	const struct hit_log *log = &watcher->other_hits;
	memset(reached, 0, count * sizeof *reached);
	for (const struct hits *hits = log->items; hits < log->items + log->count; hits++)
		for (size_t i = hits->start; i < hits->start + hits->count; i++)
			for (size_t bit = 0; bit < block_count; bit++)
				reached[hits->input] |= (uint64_t)(log->blocks[i] == blocks[bit])
				                        << bit;
	review(watcher);
	return ran;
}

static bool prepare_tracer(struct watcher *watcher, struct error *err)
{
	struct bytes probes[TRACER_PROBES];
	struct observation ignored[TRACER_PROBES];
	tracer_probes(probes);
	set_retiring(watcher, false);
	if (!lane_run(&watcher->valid, watcher->ladder, probes, TRACER_PROBES, ignored, err))
		return false;
	for (size_t i = 0; i < watcher->other_hits.block_count; i++)
		planner_enter(&watcher->planner, watcher->other_hits.blocks[i]);
	watcher->has_traced = true;
	return tracer_skip_common_start(&watcher->tracer, err);
}

bool watcher_trace(struct watcher *watcher, const struct bytes *inputs, size_t count,
                   struct observation *observations, struct trace *traces, struct error *err)
{
	if ((!watcher->has_traced && !prepare_tracer(watcher, err)) ||
	    !tracer_run(&watcher->tracer, inputs, count, observations, err))
		return false;
	memcpy(traces, watcher->tracer.log.traces, count * sizeof *traces);
	review(watcher);
	return true;
}

void watcher_mute(struct watcher *watcher, uint32_t site, bool muted)
{
	watcher->planner.plan->is_muted[site % PLAN_MAX_SITES] = muted;
}
