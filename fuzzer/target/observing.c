#include "target/observing.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "executor/observe/watcher.h"

struct stored_discovery {
	struct buffer input;
	uint32_t *blocks;
	size_t block_count;
	bool is_valid;
	bool is_first;
};

static struct watcher *watcher_of(const struct observing *observing)
{
	return executor_watcher(observing->oracle->executor);
}

bool observing_is_active(const struct observing *observing)
{
	return observing->oracle && watcher_is_active(watcher_of(observing));
}

/* Returns whether the blocks were new to the whole campaign. */
static bool mark(const struct observing *observing, const uint32_t *blocks, size_t count,
                 bool is_valid)
{
	return coverage_mark(observing->oracle->options.executor.coverage, blocks, count,
	                     REACHED_BY_ANY | (is_valid ? REACHED_BY_VALID : 0)) > 0;
}

static void add_discovery(struct observing *observing, struct bytes whole, const uint32_t *blocks,
                          size_t count, bool is_valid, bool is_first)
{
	observing->discoveries =
		alloc_reserve(observing->discoveries, &observing->discovery_capacity,
	                      observing->discovery_count + 1, sizeof *observing->discoveries);
	struct stored_discovery *discovery = &observing->discoveries[observing->discovery_count++];
	*discovery = (struct stored_discovery){
		.blocks =
			memcpy(alloc_zeroed(count, sizeof *blocks), blocks, count * sizeof *blocks),
		.block_count = count,
		.is_valid = is_valid,
		.is_first = is_first,
	};
	buffer_append(&discovery->input, oracle_unwrap(observing->oracle, whole));
}

static void on_explored(void *context, const struct bytes *inputs,
                        const struct observation *observations)
{
	struct observing *observing = context;
	struct hit_log *log = watcher_hits(watcher_of(observing));
	for (const struct hits *hits = log->items; hits < log->items + log->count; hits++) {
		struct bytes whole = inputs[hits->input];
		const uint32_t *blocks = log->blocks + hits->start;
		bool is_first = mark(observing, blocks, hits->count, false);
		if (observations[hits->input].end == RUN_EXITED)
			add_discovery(observing, whole, blocks, hits->count, false, is_first);
	}
	hit_log_clear(log);
}

bool observing_init(struct observing *observing, struct oracle *oracle, struct error *err)
{
	*observing = (struct observing){ .oracle = oracle };
	/* Decoding a large target takes seconds, which is too long after the last run. */
	if (!watcher_of(observing) || oracle->budget->reason != STOP_NOT_YET)
		return true;
	budgeted_runner_explore(oracle->runner, (struct run_explorer){ on_explored, observing });
	return executor_observe(oracle->executor, err);
}

void observing_forget_discoveries(struct observing *observing)
{
	for (size_t i = 0; i < observing->discovery_count; i++) {
		buffer_finish(&observing->discoveries[i].input);
		free(observing->discoveries[i].blocks);
	}
	observing->discovery_count = observing->taken = 0;
}

void observing_finish(struct observing *observing)
{
	observing_forget_discoveries(observing);
	free(observing->discoveries);
	bytes_list_finish(&observing->wrapped);
	number_tracer_finish(&observing->numbers);
}

/* The bytes that the target gets, which last until observing->wrapped is emptied. */
static struct bytes wrap(struct observing *observing, struct bytes input)
{
	const struct adapter *adapter = observing->oracle->adapter;
	if (adapter_prefix(adapter).size + adapter_suffix(adapter).size == 0)
		return input;
	struct buffer whole = { 0 };
	bytes_list_add(&observing->wrapped, oracle_wrap(observing->oracle, input, &whole));
	buffer_finish(&whole);
	return observing->wrapped.items[observing->wrapped.count - 1];
}

static bool run_valid(struct observing *observing, const struct bytes *wholes, size_t count)
{
	struct budgeted_runner *runner = observing->oracle->runner;
	struct hit_log *log = watcher_hits(watcher_of(observing));
	struct observation observations[RUN_MAX_BATCH];
	struct error err;
	for (size_t size; count > 0 && observing_is_active(observing);
	     wholes += size, count -= size) {
		size = size_min(count, budgeted_runner_chunk_size(runner));
		if (!watcher_run_valid(watcher_of(observing), wholes, size, observations, &err))
			return budgeted_runner_fail(runner, &err);
		for (const struct hits *hits = log->items; hits < log->items + log->count; hits++) {
			struct bytes whole = wholes[hits->input];
			const uint32_t *blocks = log->blocks + hits->start;
			/* A run that was cut off here has still been accepted once. */
			if (observations[hits->input].end != RUN_EXITED ||
			    judge_accepts(observing->oracle->judge, whole,
			                  &observations[hits->input]))
				add_discovery(observing, whole, blocks, hits->count, true,
				              mark(observing, blocks, hits->count, true));
		}
		hit_log_clear(log);
		observing->second_runs += size;
		budgeted_runner_weigh(runner, observations, size);
		if (!budgeted_runner_count(runner, size))
			return false;
	}
	return true;
}

bool observing_review(struct observing *observing, const struct bytes *inputs,
                      const struct verdict *verdicts, size_t count)
{
	bool going = true;
	for (size_t at = 0; going && at < count && observing_is_active(observing);) {
		struct bytes wholes[RUN_MAX_BATCH];
		size_t size = 0;
		bytes_list_finish(&observing->wrapped);
		for (; at < count && size < RUN_MAX_BATCH; at++)
			if (verdicts[at].kind == VERDICT_COMPLETE)
				wholes[size++] = wrap(observing, inputs[at]);
		going = run_valid(observing, wholes, size);
	}
	return going;
}

static bool sees_blocks(void *context)
{
	return observing_is_active(context);
}

static bool take_discovery(void *context, struct discovery *discovery)
{
	struct observing *observing = context;
	if (observing->taken == observing->discovery_count) {
		observing_forget_discoveries(observing);
		return false;
	}
	const struct stored_discovery *stored = &observing->discoveries[observing->taken++];
	*discovery = (struct discovery){ buffer_view(&stored->input), stored->blocks,
		                         stored->block_count, stored->is_valid, stored->is_first };
	return true;
}

static void wrap_all(struct observing *observing, const struct bytes *inputs, size_t count,
                     struct bytes *wholes)
{
	bytes_list_finish(&observing->wrapped);
	for (size_t i = 0; i < count; i++)
		wholes[i] = wrap(observing, inputs[i]);
}

static bool reach(void *context, const struct bytes *inputs, size_t count, const uint32_t *blocks,
                  size_t block_count, uint64_t *reached)
{
	struct observing *observing = context;
	struct budgeted_runner *runner = observing->oracle->runner;
	memset(reached, 0, count * sizeof *reached);
	for (size_t at = 0, size; at < count && observing_is_active(observing); at += size) {
		struct bytes wholes[RUN_MAX_BATCH];
		struct error err;
		size = size_min(count - at, budgeted_runner_chunk_size(runner));
		wrap_all(observing, inputs + at, size, wholes);
		if (!budgeted_runner_may_run(runner))
			return false;
		if (!watcher_reach(watcher_of(observing), wholes, size, blocks, block_count,
		                   reached + at, &err))
			return budgeted_runner_fail(runner, &err);
		if (!budgeted_runner_count(runner, size))
			return false;
	}
	return true;
}

static bool trace_inside(struct observing *observing, const struct bytes *wholes, size_t count,
                         struct observation *observations, struct trace *traces)
{
	struct budgeted_runner *runner = observing->oracle->runner;
	struct error err;
	return budgeted_runner_may_run(runner) &&
	       (watcher_trace(watcher_of(observing), wholes, count, observations, traces, &err) ||
	        budgeted_runner_fail(runner, &err)) &&
	       budgeted_runner_count(runner, count);
}

static bool trace_messages(struct observing *observing, const struct bytes *wholes, size_t count,
                           struct observation *observations, struct trace *traces)
{
	struct runner runner = budgeted_runner_interface(observing->oracle->runner);
	if (!runner.run(runner.context, wholes, count, RUN_PLAIN, observations))
		return false;
	number_tracer_read(&observing->numbers, observations, count, traces);
	return observing->oracle->budget->reason == STOP_NOT_YET;
}

static size_t count_lines(struct bytes text)
{
	size_t count = 0;
	for (size_t i = 0; i < text.size; i++)
		count += text.data[i] == '\n';
	return count;
}

static bool trace(void *context, const struct bytes *inputs, size_t count, struct trace *traces)
{
	struct observing *observing = context;
	struct bytes wholes[OBSERVER_MAX_TRACES];
	struct observation observations[OBSERVER_MAX_TRACES];
	wrap_all(observing, inputs, count, wholes);
	if (!(observing_is_active(observing) ? trace_inside : trace_messages)(
		    observing, wholes, count, observations, traces))
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct observation *seen = &observations[i];
		traces[i].lines = count_lines(seen->out) + count_lines(seen->err);
		traces[i].end = seen->end != RUN_EXITED ? TRACE_CUT_SHORT
		                : judge_accepts(observing->oracle->judge, wholes[i], seen)
		                        ? TRACE_ACCEPTED
		                        : TRACE_REJECTED;
	}
	return true;
}

static uint64_t overhead(void *context)
{
	const struct observing *observing = context;
	const struct run_counts *counts = budgeted_runner_counts(observing->oracle->runner);
	return observing->second_runs + counts->surcharges +
	       COST_OF_DEFERRAL * counts->explored_deferrals;
}

static void mute(void *context, uint32_t site, bool muted)
{
	if (observing_is_active(context))
		watcher_mute(watcher_of(context), site, muted);
}

struct observer observing_observer(struct observing *observing)
{
	return (struct observer){ sees_blocks, take_discovery, reach,    trace,
		                  overhead,    mute,           observing };
}
