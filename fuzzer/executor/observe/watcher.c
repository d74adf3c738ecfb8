#include "executor/observe/watcher.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "executor/observe/lane.h"

enum {
	SERVERS = 6,
	/* A stray pointer can lead into code now and then. The verdict is safe either way. */
	READS_TO_DROP_A_MODULE = 8,
	DISTURBED_RUNS_TO_GIVE_UP = 16,
	RUNS_PER_DISTURBED_RUN = 4,
	MAX_SKIP_ROUNDS = 256,
};

static const char *const troubles[SHIM_TROUBLE_COUNT] = {
	[SHIM_TROUBLE_FORBIDDEN] = "this host does not let code be changed in memory",
	[SHIM_TROUBLE_CODE_CHANGED] = "the target changes that code",
	[SHIM_TROUBLE_CODE_READ] = "the target reads that code, or keeps data among it",
};

struct watcher {
	struct ladder *ladder;
	const struct executor_options *options;
	struct planner planner;
	struct lane valid;
	struct lane comparisons;
	struct server *servers[SERVERS];
	bool is_active;
	bool retires; /* the blocks that runs hit */
	struct hit_log first_hits;
	struct hit_log other_hits;
	struct trace_log traces;
	bool knows_skip;
	uint64_t runs;
	unsigned reads[PLAN_MAX_MODULES];
};

static void notice(const struct watcher *watcher, const char *line)
{
	if (watcher->options->notice && line[0])
		watcher->options->notice(watcher->options->notice_context, line);
}

struct watcher *watcher_create(struct ladder *ladder, const struct executor_options *options,
                               struct error *err)
{
	struct watcher *watcher = alloc_zeroed(1, sizeof *watcher);
	watcher->ladder = ladder;
	watcher->options = options;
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
	lane_finish(&watcher->comparisons);
	planner_finish(&watcher->planner);
	hit_log_finish(&watcher->first_hits);
	hit_log_finish(&watcher->other_hits);
	trace_log_finish(&watcher->traces);
	free(watcher);
}

static void on_run(void *context, const struct server *server, const struct shim_run *run,
                   size_t input)
{
	struct watcher *watcher = context;
	struct shim_observer *observer = &server->shared->observer;
	if (observer->trouble == SHIM_TROUBLE_CODE_READ &&
	    ++watcher->reads[observer->troubled_module % PLAN_MAX_MODULES] < READS_TO_DROP_A_MODULE)
		observer->trouble = SHIM_TROUBLE_NONE;
	if (server->watch == SHIM_WATCH_COMPARISONS)
		trace_log_add(&watcher->traces, &watcher->planner, server->shared, run, input);
	else if (run->log.size > 0)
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
		server->shared->observer.rearms = !retires && server->watch < SHIM_BLOCK_WATCHES;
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
		&watcher->comparisons.persistent,
		&watcher->comparisons.fork,
	};
	memcpy(watcher->servers, servers, sizeof servers);
	return lane_init(&watcher->valid, ladder, SHIM_WATCH_VALID, listener, err) &&
	       lane_init(&watcher->comparisons, ladder, SHIM_WATCH_COMPARISONS, listener, err);
}

static void restart_servers(struct watcher *watcher)
{
	FOR_EACH_SERVER (watcher)
		server_stop(server);
}

void watcher_suspend(struct watcher *watcher, bool suspended)
{
	watcher->is_active = watcher->ladder->is_observed = !suspended;
	planner_suspend(&watcher->planner, suspended);
	restart_servers(watcher);
}

void watcher_give_up(struct watcher *watcher, const char *reason)
{
	char *line = alloc_format("going on without blocks and comparisons: %s", reason);
	notice(watcher, line);
	free(line);
	watcher_suspend(watcher, true);
}

/* Gives up with the cause if that leaves nothing to observe, so that the user gets one line. */
static void tell_of_loss(struct watcher *watcher, const char *cause)
{
	if (planner_has_blocks(&watcher->planner))
		notice(watcher, cause);
	else
		watcher_give_up(watcher, cause[0] ? cause : "no loaded file is to be observed");
}

static void drop_module(struct watcher *watcher, size_t index, enum shim_trouble trouble)
{
	const struct code_module *code = watcher->planner.modules[index].code;
	if (!code)
		return;
	planner_drop_module(&watcher->planner, index);
	restart_servers(watcher);
	coverage_drop(watcher->planner.coverage, code);
	char *line =
		alloc_format("%s is not observed: %s", basename(code->path), troubles[trouble]);
	/* Libraries that no input has entered are no reason to go on. */
	if (coverage_totals(watcher->planner.coverage).total == 0)
		watcher_give_up(watcher, line);
	else
		tell_of_loss(watcher, line);
	free(line);
}

/* The target names them from its own working folder. `loss` gets the last notice; the others are
 * given at once. */
static bool add_new_modules(struct watcher *watcher, struct shim_observer *observer,
                            struct error *loss)
{
	bool has_more_blocks = false;
	for (size_t i = 0; i < size_min(observer->new_module_count, SHIM_MAX_NEW_MODULES); i++) {
		const struct shim_new_module *entry = &observer->new_modules[i];
		const char *folder =
			entry->path[0] == '/' ? "" : watcher->ladder->launch.scratch.work;
		char *path = alloc_format("%s/%.*s", folder, (int)sizeof entry->path, entry->path);
		char *real = realpath(path, NULL);
		struct error line;
		has_more_blocks |= planner_add_module(&watcher->planner, real ? real : path,
		                                      entry->file, &line);
		if (line.message[0]) {
			notice(watcher, loss->message);
			*loss = line;
		}
		free(real);
		free(path);
	}
	observer->new_module_count = 0;
	return has_more_blocks;
}

/* Acts on what the shims have reported. True if there are now more blocks to observe. */
static bool review(struct watcher *watcher)
{
	bool has_more_blocks = false;
	FOR_EACH_SERVER (watcher) {
		struct shim_observer *observer = &server->shared->observer;
		enum shim_trouble trouble = observer->trouble % SHIM_TROUBLE_COUNT;
		observer->trouble = SHIM_TROUBLE_NONE;
		if (watcher->is_active && trouble == SHIM_TROUBLE_FORBIDDEN)
			watcher_give_up(watcher, troubles[trouble]);
		if (watcher->is_active && trouble)
			drop_module(watcher, observer->troubled_module % PLAN_MAX_MODULES, trouble);
		if (watcher->is_active && observer->new_module_count > 0) {
			struct error loss = { "" };
			has_more_blocks |= add_new_modules(watcher, observer, &loss);
			tell_of_loss(watcher, loss.message);
		}
	}
	return has_more_blocks && watcher->is_active;
}

void watcher_begin_batch(struct watcher *watcher)
{
	set_retiring(watcher, true);
}

bool watcher_end_batch(struct watcher *watcher, size_t count)
{
	set_retiring(watcher, false);
	bool has_more_blocks = review(watcher);
	uint64_t disturbed = watcher->ladder->disturbed_runs;
	watcher->runs += count;
	if (watcher->is_active && disturbed >= DISTURBED_RUNS_TO_GIVE_UP &&
	    disturbed * RUNS_PER_DISTURBED_RUN >= watcher->runs)
		watcher_give_up(watcher, "the target takes over SIGTRAP, runs another program, or "
		                         "ends without its C library");
	return has_more_blocks && watcher->is_active;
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
		watcher_begin_batch(watcher);
		ran = ladder_run(ladder, kind, &(struct bytes){ 0 }, 1, RUN_PLAIN, &ignored, &store,
		                 err);
	} while (watcher_end_batch(watcher, 1) && ran);
	ladder->timeout_ms = timeout_ms;
	output_store_finish(&store);
	return ran;
}

bool watcher_start(struct watcher *watcher, struct error *err)
{
	struct ladder *ladder = watcher->ladder;
	struct coverage *coverage = watcher->planner.coverage;
	/* The trial has started servers in wrappers too, so the list of modules is made anew. A
	 * worker that has rewritten code for its own ends would not match the plan either. */
	struct server *first = ladder->persistent.shared ? &ladder->persistent : &ladder->fork;
	FOR_EACH_SERVER (watcher)
		server->shared->observer.new_module_count = 0;
	watcher_suspend(watcher, false);
	if (server_ensure_up(first, err) == SERVER_BROKEN)
		return false;
	if (first->shared->observer.new_module_count == 0)
		watcher_give_up(watcher, "the target's loader does not list its libraries");
	review(watcher);
	if (watcher->is_active && !run_empty_input(watcher, err))
		return false;
	struct hit_log *hits = &watcher->first_hits;
	coverage_mark(coverage, hits->blocks, hits->block_count, REACHED_BY_ANY | REACHED_BY_EMPTY);
	hit_log_clear(hits);

	hits = &watcher->other_hits;
	if (watcher->is_active && !lane_run_start_up(&watcher->valid, ladder, err))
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
		set_retiring(watcher, true);
		ran = lane_run(&watcher->valid, watcher->ladder, inputs, count, observations, err);
		set_retiring(watcher, false);
	} while (review(watcher) && ran);
	return ran;
}

static void set_focus(struct watcher *watcher, const uint32_t *blocks, size_t count)
{
	FOR_EACH_SERVER (watcher) {
		if (server->watch != SHIM_WATCH_VALID)
			continue;
		server->shared->observer.focus_count = (uint32_t)count;
		for (size_t i = 0; i < count; i++)
			server->shared->observer.focus[i] = blocks[i];
	}
}

bool watcher_reach(struct watcher *watcher, const struct bytes *inputs, size_t count,
                   const uint32_t *blocks, size_t block_count, uint64_t *reached, struct error *err)
{
	struct observation ignored[RUN_MAX_BATCH];
	set_retiring(watcher, false);
	set_focus(watcher, blocks, block_count);
	bool ran = lane_run(&watcher->valid, watcher->ladder, inputs, count, ignored, err);
	set_focus(watcher, NULL, 0);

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

static bool run_traced(struct watcher *watcher, const struct bytes *inputs, size_t count,
                       struct observation *observations, struct error *err)
{
	planner_add_comparisons(&watcher->planner);
	trace_log_clear(&watcher->traces);
	return lane_run(&watcher->comparisons, watcher->ladder, inputs, count, observations, err);
}

static bool are_alike(const struct comparison *a, const struct comparison *b)
{
	if (a->site != b->site)
		return false;
	if (a->kind != COMPARISON_STRINGS)
		return a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1];
	return bytes_equal(operand_text_view(&a->texts[0]), operand_text_view(&b->texts[0])) &&
	       bytes_equal(operand_text_view(&a->texts[1]), operand_text_view(&b->texts[1]));
}

/* Some targets do the same long work in every run before they look at the input, which would fill
 * the log. Finds how many comparisons that is, and has the shim skip them. */
static bool skip_common_start(struct watcher *watcher, struct error *err)
{
	static const char unlike[] =
		"A \x81<{[(0\n#zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz"
		"zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz";
	const struct bytes inputs[] = { bytes_of_string("1"), bytes_of_string(unlike) };
	struct observation ignored[COUNT_OF(inputs)];
	const struct trace *traces = watcher->traces.traces;
	watcher->knows_skip = true;
	for (size_t round = 0, common = 1; round < MAX_SKIP_ROUNDS && common > 0; round++) {
		if (!run_traced(watcher, inputs, COUNT_OF(inputs), ignored, err))
			return false;
		common = 0;
		while (common < size_min(traces[0].count, traces[1].count) &&
		       are_alike(&traces[0].comparisons[common], &traces[1].comparisons[common]))
			common++;
		/* A little is not worth the risk that other inputs differ sooner. */
		if (common < SHIM_MAX_VISITS)
			break;
		FOR_EACH_SERVER (watcher)
			server->shared->observer.skipped_comparisons += (uint32_t)common / 2;
	}
	return true;
}

bool watcher_trace(struct watcher *watcher, const struct bytes *inputs, size_t count,
                   struct observation *observations, struct trace *traces, struct error *err)
{
	if ((!watcher->knows_skip && !skip_common_start(watcher, err)) ||
	    !run_traced(watcher, inputs, count, observations, err))
		return false;
	memcpy(traces, watcher->traces.traces, count * sizeof *traces);
	review(watcher);
	return true;
}
