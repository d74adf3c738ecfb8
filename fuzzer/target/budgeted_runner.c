#include "target/budgeted_runner.h"

#include <bsd/string.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "executor/observe/watcher.h"
#include "target/costs.h"
#include "target/quote.h"

enum {
	TICK_US = 100 * 1000,
	/* Persistent mode counts processor time; the others must allow for a busy machine. */
	MIN_PROCESSOR_TIMEOUT_MS = 4,
	MIN_WALL_TIMEOUT_MS = 20,
	TIMEOUT_PER_TYPICAL_RUN = 5,
	/* After a first hang, waiting out the full limit takes at most one part in this many of the
	 * time, and less with each further hang. */
	SECOND_CHANCE_SHARE = 25,
};

struct budgeted_runner {
	struct executor *executor;
	struct detector *detector;
	struct budget *budget;
	struct budgeted_runner_options options;
	struct run_explorer explorer;
	struct run_counts counts;
	size_t chunk_size;         /* how many runs take about one tick */
	struct bytes_list outputs; /* copies that must outlast the executor's next call */
	uint64_t next_tick_us;
	uint64_t next_second_chance_us;
	uint64_t confirmed_hangs;
	uint64_t first_response; /* its end, code and amount of output */
	size_t first_stop;       /* how far it read, plus 1, the first time that it stopped early */
	struct costs costs;
	bool allows_cuts;
	struct hash_map cut_inputs;
	bool failed;
	struct error error;
};

static uint32_t fitting_timeout_ms(const struct budgeted_runner *runner)
{
	const struct executor_status *status = executor_status(runner->executor);
	size_t least_ms = status->kind == EXECUTOR_PERSISTENT ? MIN_PROCESSOR_TIMEOUT_MS
	                                                      : MIN_WALL_TIMEOUT_MS;
	uint64_t typical_us = size_max(status->typical_run_us, runner->costs.slow_run_us);
	size_t scaled_ms = size_max(least_ms, typical_us * TIMEOUT_PER_TYPICAL_RUN / 1000);
	return (uint32_t)size_min(scaled_ms, runner->options.timeout_ms);
}

static void scale_timeout(struct budgeted_runner *runner)
{
	if (!runner->options.scale_timeout ||
	    fitting_timeout_ms(runner) == runner->counts.working_timeout_ms)
		return;
	runner->counts.working_timeout_ms = fitting_timeout_ms(runner);
	executor_set_timeout(runner->executor, runner->counts.working_timeout_ms);
}

void budgeted_runner_hurry(struct budgeted_runner *runner, bool hurried)
{
	executor_set_timeout(runner->executor, hurried ? fitting_timeout_ms(runner)
	                                               : runner->counts.working_timeout_ms);
}

struct budgeted_runner *budgeted_runner_create(struct detector *detector, struct budget *budget,
                                               struct budgeted_runner_options options)
{
	struct budgeted_runner *runner = alloc_zeroed(1, sizeof *runner);
	runner->executor = detector->executor;
	runner->detector = detector;
	runner->budget = budget;
	runner->options = options;
	runner->counts.working_timeout_ms = options.timeout_ms;
	runner->chunk_size = 1;
	scale_timeout(runner);
	return runner;
}

void budgeted_runner_destroy(struct budgeted_runner *runner)
{
	if (!runner)
		return;
	bytes_list_finish(&runner->outputs);
	hash_map_finish(&runner->cut_inputs);
	free(runner);
}

bool budgeted_runner_fail(struct budgeted_runner *runner, const struct error *cause)
{
	const volatile sig_atomic_t *interrupted = runner->budget->limits.interrupted;
	if (interrupted && *interrupted)
		return budget_has_time(runner->budget, clock_now_us());
	runner->failed = true;
	runner->error = *cause;
	budget_stop(runner->budget, STOP_FAILED);
	return false;
}

static struct bytes keep_copy(struct budgeted_runner *runner, struct bytes output)
{
	bytes_list_add(&runner->outputs, output);
	return runner->outputs.items[runner->outputs.count - 1];
}

static void keep_outputs(struct budgeted_runner *runner, struct observation *observation)
{
	observation->out = keep_copy(runner, observation->out);
	observation->err = keep_copy(runner, observation->err);
	if (observation->site) {
		struct bytes site = { (const uint8_t *)observation->site,
			              sizeof *observation->site };
		observation->site = (const struct crash_site *)keep_copy(runner, site).data;
	}
}

void budgeted_runner_report(const struct budgeted_runner *runner, struct bytes input,
                            const struct observation *observation)
{
	const struct run_listener *listener = &runner->options.listener;
	if (listener->suspect)
		listener->suspect(listener->context, input, observation);
}

static bool judge(struct budgeted_runner *runner, struct bytes input,
                  struct observation *observation)
{
	const struct run_listener *listener = &runner->options.listener;
	const char *oddity;
	struct error err;
	if (!detector_judge(runner->detector, input, observation, &oddity, &err))
		return budgeted_runner_fail(runner, &err);
	if (oddity && listener->odd)
		listener->odd(listener->context, input, observation, oddity);
	return true;
}

bool budgeted_runner_run_fresh(struct budgeted_runner *runner, struct bytes input,
                               uint32_t timeout_ms, const struct run_setting *setting,
                               struct observation *observation)
{
	const char *ignored;
	struct error err;
	return (executor_run_fresh(runner->executor, input, timeout_ms, observation, setting,
	                           &err) &&
	        detector_judge(runner->detector, input, observation, &ignored, &err)) ||
	       budgeted_runner_fail(runner, &err);
}

bool budgeted_runner_run_aside(struct budgeted_runner *runner, struct bytes input,
                               struct observation *observation)
{
	struct error err;
	if (!executor_run(runner->executor, &input, 1, RUN_PLAIN, observation, &err))
		return budgeted_runner_fail(runner, &err);
	if (!judge(runner, input, observation))
		return false;
	if (observation->end == RUN_SIGNALED)
		budgeted_runner_report(runner, input, observation);
	return true;
}

bool budgeted_runner_follow_up(struct budgeted_runner *runner)
{
	struct bytes_list inputs = runner->detector->overheard;
	struct observation observation;
	bool going = true;
	runner->detector->overheard = (struct bytes_list){ 0 };
	for (size_t i = 0; going && runner->options.listener.suspect && i < inputs.count; i++)
		going = budgeted_runner_run_aside(runner, inputs.items[i], &observation);
	bytes_list_finish(&inputs);
	return going;
}

static bool has_reached_new_blocks(const struct budgeted_runner *runner, size_t place)
{
	const struct hit_log *log =
		runner->explorer.explored ? watcher_hits(executor_watcher(runner->executor)) : NULL;
	for (size_t i = 0; log && i < log->count; i++)
		if (log->items[i].input == place)
			return true;
	return false;
}

/* A run that passed the working limit may be merely slow, or a victim of a busy machine. Each
 * gets the full limit in a fresh process, until the target proves to have endless runs too. */
static bool give_second_chance(struct budgeted_runner *runner, struct bytes input, size_t place,
                               struct observation *observation)
{
	const struct run_listener *listener = &runner->options.listener;
	uint64_t start_us = clock_now_us();
	if (start_us < runner->next_second_chance_us) {
		if (listener->slow &&
		    runner->counts.working_timeout_ms < runner->options.timeout_ms)
			listener->slow(listener->context, input,
			               has_reached_new_blocks(runner, place));
		return true;
	}
	struct error err;
	if (!executor_run_fresh(runner->executor, input, runner->options.timeout_ms, observation,
	                        NULL, &err))
		return budgeted_runner_fail(runner, &err);
	keep_outputs(runner, observation);

	if (observation->end == RUN_TIMED_OUT) {
		runner->confirmed_hangs++;
		budgeted_runner_report(runner, input, observation);
	}
	uint64_t took_us = clock_now_us() - start_us;
	observation->took_us = (uint32_t)took_us;
	if (took_us > runner->counts.working_timeout_ms * UINT64_C(1000))
		runner->next_second_chance_us =
			start_us + took_us * SECOND_CHANCE_SHARE * runner->confirmed_hangs;
	return true;
}

static bool note_end(struct budgeted_runner *runner, struct bytes input, size_t place,
                     enum run_mode mode, struct observation *observation)
{
	if (mode == RUN_PLAIN && observation->end == RUN_TIMED_OUT &&
	    !give_second_chance(runner, input, place, observation))
		return false;
	if (!judge(runner, input, observation))
		return false;
	if (observation->is_cut)
		hash_map_add(&runner->cut_inputs, bytes_hash(input, 0));
	/* A target may crash on short reads alone. */
	if (mode != RUN_PLAIN) {
		if (observation->end == RUN_SIGNALED)
			detector_overhear(runner->detector, input, observation);
		return true;
	}
	runner->counts.timeouts += observation->end == RUN_TIMED_OUT;
	if (observation->end == RUN_SIGNALED) {
		runner->counts.crashes++;
		budgeted_runner_report(runner, input, observation);
	}
	return true;
}

static void describe_first_response(struct budgeted_runner *runner, const struct observation *seen)
{
	struct quote quote = { 0 };
	struct buffer text = { 0 };
	quote_take(&quote, runner->executor, seen);
	quote_print(&quote, &text);
	quote_finish(&quote);
	strlcpy(runner->counts.first_response, buffer_string(&text),
	        sizeof runner->counts.first_response);
	buffer_finish(&text);
}

static void note_variety(struct budgeted_runner *runner, struct bytes input,
                         const struct observation *seen)
{
	if (seen->end == RUN_SKIPPED || seen->end == RUN_TIMED_OUT)
		return;
	uint64_t response = (seen->out.size + seen->err.size + 1) << 16 | (uint64_t)seen->end << 8 |
	                    (uint64_t)seen->code;
	if (!runner->first_response) {
		runner->first_response = response;
		describe_first_response(runner, seen);
	}
	/* A silent target still tells something by where it stops reading, unless it just looks at
	 * a header of one size. */
	size_t stop = seen->read_extent < input.size ? seen->read_extent + 1 : 0;
	if (!runner->first_stop)
		runner->first_stop = stop;
	runner->counts.responses_vary =
		response != runner->first_response || (stop && stop != runner->first_stop);
}

void budgeted_runner_weigh(struct budgeted_runner *runner, struct observation *observations,
                           size_t count)
{
	/* With a limit on runs, each counts as one, and the seed alone decides what is tried. */
	runner->counts.surcharges +=
		costs_weigh(&runner->costs, observations, count, !runner->budget->limits.execs);
}

static bool run_chunk(struct budgeted_runner *runner, const struct bytes *inputs, size_t count,
                      enum run_mode mode, struct observation *observations)
{
	struct error err;
	const struct executor_status *status = executor_status(runner->executor);
	uint64_t deferred_before = status->deferred_runs;
	executor_allow_cuts(runner->executor, runner->allows_cuts);
	bool ran = (runner->explorer.explored ? executor_explore : executor_run)(
		runner->executor, inputs, count, mode, observations, &err);
	executor_allow_cuts(runner->executor, false);
	if (!ran)
		return budgeted_runner_fail(runner, &err);
	if (runner->explorer.explored)
		runner->counts.explored_deferrals += status->deferred_runs - deferred_before;
	size_t real_runs = count;
	for (size_t i = 0; i < count; i++) {
		if (observations[i].end == RUN_SKIPPED)
			real_runs--;
		else if (!note_end(runner, inputs[i], i, mode, &observations[i]))
			return false;
	}
	budgeted_runner_weigh(runner, observations, count);
	if (runner->explorer.explored)
		runner->explorer.explored(runner->explorer.context, inputs, observations);
	atomic_fetch_add_explicit(&runner->budget->execs, real_runs, memory_order_relaxed);
	for (size_t i = 0; i < count && !runner->counts.responses_vary; i++)
		note_variety(runner, inputs[i], &observations[i]);
	scale_timeout(runner);
	return true;
}

static void adjust_chunk_size(struct budgeted_runner *runner, size_t count, uint64_t took_us)
{
	size_t fitting = count * TICK_US / (took_us + 1);
	size_t ceiling = size_min(runner->chunk_size * 4, RUN_MAX_BATCH);
	runner->chunk_size = size_max(1, size_min(fitting, ceiling));
}

static void tick(struct budgeted_runner *runner, uint64_t now_us)
{
	const struct run_listener *listener = &runner->options.listener;
	if (now_us < runner->next_tick_us || !listener->tick)
		return;
	runner->next_tick_us = now_us + TICK_US;
	listener->tick(listener->context, now_us);
}

void budgeted_runner_explore(struct budgeted_runner *runner, struct run_explorer explorer)
{
	runner->explorer = explorer;
}

void budgeted_runner_allow_cuts(struct budgeted_runner *runner, bool allowed)
{
	runner->allows_cuts = allowed;
	hash_map_finish(&runner->cut_inputs);
}

bool budgeted_runner_has_cut(const struct budgeted_runner *runner, uint64_t input_hash)
{
	return hash_map_find(&runner->cut_inputs, input_hash);
}

bool budgeted_runner_may_run(struct budgeted_runner *runner)
{
	return budget_has_time(runner->budget, clock_now_us()) && budget_has_execs(runner->budget);
}

size_t budgeted_runner_chunk_size(const struct budgeted_runner *runner)
{
	return runner->chunk_size;
}

bool budgeted_runner_count(struct budgeted_runner *runner, size_t runs)
{
	uint64_t now_us = clock_now_us();
	atomic_fetch_add_explicit(&runner->budget->execs, runs, memory_order_relaxed);
	tick(runner, now_us);
	return budget_has_time(runner->budget, now_us);
}

/* A slow target gets its batch in chunks, so that the display and the limits stay live. The
 * chunks change neither what is run nor the order. */
static bool run(void *context, const struct bytes *inputs, size_t count, enum run_mode mode,
                struct observation *observations)
{
	struct budgeted_runner *runner = context;
	uint64_t now_us = clock_now_us();
	if (!budget_has_time(runner->budget, now_us) || !budget_has_execs(runner->budget))
		return false;
	if (runner->outputs.count)
		bytes_list_finish(&runner->outputs);
	if (runner->detector->overheard.count && !budgeted_runner_follow_up(runner))
		return false;

	size_t done = 0;
	while (done < count) {
		size_t size = size_min(count - done, runner->chunk_size);
		if (!run_chunk(runner, inputs + done, size, mode, observations + done))
			return false;
		uint64_t before_us = now_us;
		now_us = clock_now_us();
		adjust_chunk_size(runner, size, now_us - before_us);
		tick(runner, now_us);
		done += size;
		if (done == count || !budget_has_time(runner->budget, now_us))
			break;
		for (size_t i = done - size; i < done; i++)
			keep_outputs(runner, &observations[i]);
	}
	for (; done < count; done++)
		observations[done] = (struct observation){ .end = RUN_SKIPPED,
			                                   .read_extent = READ_EXTENT_UNKNOWN };
	return true;
}

struct runner budgeted_runner_interface(struct budgeted_runner *runner)
{
	return (struct runner){ run, runner, executor_input_path(runner->executor) };
}

const struct run_counts *budgeted_runner_counts(const struct budgeted_runner *runner)
{
	return &runner->counts;
}

bool budgeted_runner_check(const struct budgeted_runner *runner, struct error *err)
{
	if (runner->failed)
		*err = runner->error;
	return !runner->failed;
}
