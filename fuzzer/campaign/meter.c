#include "campaign/meter.h"

#include <bsd/string.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "campaign/costs.h"
#include "campaign/quote.h"
#include "executor/observe/watcher.h"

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

struct meter {
	struct executor *executor;
	struct detector *detector;
	struct budget *budget;
	struct meter_options options;
	struct meter_explorer explorer;
	struct meter_counts counts;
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

static uint32_t fitting_timeout_ms(const struct meter *meter)
{
	const struct executor_status *status = executor_status(meter->executor);
	size_t least_ms = status->kind == EXECUTOR_PERSISTENT ? MIN_PROCESSOR_TIMEOUT_MS
	                                                      : MIN_WALL_TIMEOUT_MS;
	uint64_t typical_us = size_max(status->typical_run_us, meter->costs.slow_run_us);
	size_t scaled_ms = size_max(least_ms, typical_us * TIMEOUT_PER_TYPICAL_RUN / 1000);
	return (uint32_t)size_min(scaled_ms, meter->options.timeout_ms);
}

static void scale_timeout(struct meter *meter)
{
	if (!meter->options.scale_timeout ||
	    fitting_timeout_ms(meter) == meter->counts.working_timeout_ms)
		return;
	meter->counts.working_timeout_ms = fitting_timeout_ms(meter);
	executor_set_timeout(meter->executor, meter->counts.working_timeout_ms);
}

void meter_hurry(struct meter *meter, bool hurried)
{
	executor_set_timeout(meter->executor, hurried ? fitting_timeout_ms(meter)
	                                              : meter->counts.working_timeout_ms);
}

struct meter *meter_create(struct detector *detector, struct budget *budget,
                           struct meter_options options)
{
	struct meter *meter = alloc_zeroed(1, sizeof *meter);
	meter->executor = detector->executor;
	meter->detector = detector;
	meter->budget = budget;
	meter->options = options;
	meter->counts.working_timeout_ms = options.timeout_ms;
	meter->chunk_size = 1;
	scale_timeout(meter);
	return meter;
}

void meter_destroy(struct meter *meter)
{
	if (!meter)
		return;
	bytes_list_finish(&meter->outputs);
	hash_map_finish(&meter->cut_inputs);
	free(meter);
}

bool meter_fail(struct meter *meter, const struct error *cause)
{
	const volatile sig_atomic_t *interrupted = meter->budget->limits.interrupted;
	if (interrupted && *interrupted)
		return budget_has_time(meter->budget, clock_now_us());
	meter->failed = true;
	meter->error = *cause;
	budget_stop(meter->budget, STOP_FAILED);
	return false;
}

static struct bytes keep_copy(struct meter *meter, struct bytes output)
{
	bytes_list_add(&meter->outputs, output);
	return meter->outputs.items[meter->outputs.count - 1];
}

static void keep_outputs(struct meter *meter, struct observation *observation)
{
	observation->out = keep_copy(meter, observation->out);
	observation->err = keep_copy(meter, observation->err);
	if (observation->site) {
		struct bytes site = { (const uint8_t *)observation->site,
			              sizeof *observation->site };
		observation->site = (const struct crash_site *)keep_copy(meter, site).data;
	}
}

void meter_report(const struct meter *meter, struct bytes input,
                  const struct observation *observation)
{
	const struct meter_listener *listener = &meter->options.listener;
	if (listener->suspect)
		listener->suspect(listener->context, input, observation);
}

static bool judge(struct meter *meter, struct bytes input, struct observation *observation)
{
	const struct meter_listener *listener = &meter->options.listener;
	const char *oddity;
	struct error err;
	if (!detector_judge(meter->detector, input, observation, &oddity, &err))
		return meter_fail(meter, &err);
	if (oddity && listener->odd)
		listener->odd(listener->context, input, observation, oddity);
	return true;
}

bool meter_run_fresh(struct meter *meter, struct bytes input, uint32_t timeout_ms,
                     const struct run_setting *setting, struct observation *observation)
{
	const char *ignored;
	struct error err;
	return (executor_run_fresh(meter->executor, input, timeout_ms, observation, setting,
	                           &err) &&
	        detector_judge(meter->detector, input, observation, &ignored, &err)) ||
	       meter_fail(meter, &err);
}

bool meter_run_aside(struct meter *meter, struct bytes input, struct observation *observation)
{
	struct error err;
	if (!executor_run(meter->executor, &input, 1, RUN_PLAIN, observation, &err))
		return meter_fail(meter, &err);
	if (!judge(meter, input, observation))
		return false;
	if (observation->end == RUN_SIGNALED)
		meter_report(meter, input, observation);
	return true;
}

bool meter_follow_up(struct meter *meter)
{
	struct bytes_list inputs = meter->detector->overheard;
	struct observation observation;
	bool going = true;
	meter->detector->overheard = (struct bytes_list){ 0 };
	for (size_t i = 0; going && meter->options.listener.suspect && i < inputs.count; i++)
		going = meter_run_aside(meter, inputs.items[i], &observation);
	bytes_list_finish(&inputs);
	return going;
}

static bool has_reached_new_blocks(const struct meter *meter, size_t place)
{
	const struct hit_log *log =
		meter->explorer.explored ? watcher_hits(executor_watcher(meter->executor)) : NULL;
	for (size_t i = 0; log && i < log->count; i++)
		if (log->items[i].input == place)
			return true;
	return false;
}

/* A run that passed the working limit may be merely slow, or a victim of a busy machine. Each
 * gets the full limit in a fresh process, until the target proves to have endless runs too. */
static bool give_second_chance(struct meter *meter, struct bytes input, size_t place,
                               struct observation *observation)
{
	const struct meter_listener *listener = &meter->options.listener;
	uint64_t start_us = clock_now_us();
	if (start_us < meter->next_second_chance_us) {
		if (listener->slow && meter->counts.working_timeout_ms < meter->options.timeout_ms)
			listener->slow(listener->context, input,
			               has_reached_new_blocks(meter, place));
		return true;
	}
	struct error err;
	if (!executor_run_fresh(meter->executor, input, meter->options.timeout_ms, observation,
	                        NULL, &err))
		return meter_fail(meter, &err);
	keep_outputs(meter, observation);

	if (observation->end == RUN_TIMED_OUT) {
		meter->confirmed_hangs++;
		meter_report(meter, input, observation);
	}
	uint64_t took_us = clock_now_us() - start_us;
	observation->took_us = (uint32_t)took_us;
	if (took_us > meter->counts.working_timeout_ms * UINT64_C(1000))
		meter->next_second_chance_us =
			start_us + took_us * SECOND_CHANCE_SHARE * meter->confirmed_hangs;
	return true;
}

static bool note_end(struct meter *meter, struct bytes input, size_t place, enum run_mode mode,
                     struct observation *observation)
{
	if (mode == RUN_PLAIN && observation->end == RUN_TIMED_OUT &&
	    !give_second_chance(meter, input, place, observation))
		return false;
	if (!judge(meter, input, observation))
		return false;
	if (observation->is_cut)
		hash_map_add(&meter->cut_inputs, bytes_hash(input, 0));
	/* A target may crash on short reads alone. */
	if (mode != RUN_PLAIN) {
		if (observation->end == RUN_SIGNALED)
			detector_overhear(meter->detector, input, observation);
		return true;
	}
	meter->counts.timeouts += observation->end == RUN_TIMED_OUT;
	if (observation->end == RUN_SIGNALED) {
		meter->counts.crashes++;
		meter_report(meter, input, observation);
	}
	return true;
}

static void describe_first_response(struct meter *meter, const struct observation *seen)
{
	struct quote quote = { 0 };
	struct buffer text = { 0 };
	quote_take(&quote, meter->executor, seen);
	quote_print(&quote, &text);
	quote_finish(&quote);
	strlcpy(meter->counts.first_response, buffer_string(&text),
	        sizeof meter->counts.first_response);
	buffer_finish(&text);
}

static void note_variety(struct meter *meter, struct bytes input, const struct observation *seen)
{
	if (seen->end == RUN_SKIPPED || seen->end == RUN_TIMED_OUT)
		return;
	uint64_t response = (seen->out.size + seen->err.size + 1) << 16 | (uint64_t)seen->end << 8 |
	                    (uint64_t)seen->code;
	if (!meter->first_response) {
		meter->first_response = response;
		describe_first_response(meter, seen);
	}
	/* A silent target still tells something by where it stops reading, unless it just looks at
	 * a header of one size. */
	size_t stop = seen->read_extent < input.size ? seen->read_extent + 1 : 0;
	if (!meter->first_stop)
		meter->first_stop = stop;
	meter->counts.responses_vary =
		response != meter->first_response || (stop && stop != meter->first_stop);
}

void meter_weigh(struct meter *meter, struct observation *observations, size_t count)
{
	/* With a limit on runs, each counts as one, and the seed alone decides what is tried. */
	meter->counts.surcharges +=
		costs_weigh(&meter->costs, observations, count, !meter->budget->limits.execs);
}

static bool run_chunk(struct meter *meter, const struct bytes *inputs, size_t count,
                      enum run_mode mode, struct observation *observations)
{
	struct error err;
	const struct executor_status *status = executor_status(meter->executor);
	uint64_t deferred_before = status->deferred_runs;
	executor_allow_cuts(meter->executor, meter->allows_cuts);
	bool ran = (meter->explorer.explored ? executor_explore : executor_run)(
		meter->executor, inputs, count, mode, observations, &err);
	executor_allow_cuts(meter->executor, false);
	if (!ran)
		return meter_fail(meter, &err);
	if (meter->explorer.explored)
		meter->counts.explored_deferrals += status->deferred_runs - deferred_before;
	size_t real_runs = count;
	for (size_t i = 0; i < count; i++) {
		if (observations[i].end == RUN_SKIPPED)
			real_runs--;
		else if (!note_end(meter, inputs[i], i, mode, &observations[i]))
			return false;
	}
	meter_weigh(meter, observations, count);
	if (meter->explorer.explored)
		meter->explorer.explored(meter->explorer.context, inputs, observations);
	atomic_fetch_add_explicit(&meter->budget->execs, real_runs, memory_order_relaxed);
	for (size_t i = 0; i < count && !meter->counts.responses_vary; i++)
		note_variety(meter, inputs[i], &observations[i]);
	scale_timeout(meter);
	return true;
}

static void adjust_chunk_size(struct meter *meter, size_t count, uint64_t took_us)
{
	size_t fitting = count * TICK_US / (took_us + 1);
	size_t ceiling = size_min(meter->chunk_size * 4, RUN_MAX_BATCH);
	meter->chunk_size = size_max(1, size_min(fitting, ceiling));
}

static void tick(struct meter *meter, uint64_t now_us)
{
	const struct meter_listener *listener = &meter->options.listener;
	if (now_us < meter->next_tick_us || !listener->tick)
		return;
	meter->next_tick_us = now_us + TICK_US;
	listener->tick(listener->context, now_us);
}

void meter_explore(struct meter *meter, struct meter_explorer explorer)
{
	meter->explorer = explorer;
}

void meter_allow_cuts(struct meter *meter, bool allowed)
{
	meter->allows_cuts = allowed;
	hash_map_finish(&meter->cut_inputs);
}

bool meter_has_cut(const struct meter *meter, uint64_t input_hash)
{
	return hash_map_find(&meter->cut_inputs, input_hash);
}

bool meter_may_run(struct meter *meter)
{
	return budget_has_time(meter->budget, clock_now_us()) && budget_has_execs(meter->budget);
}

size_t meter_chunk_size(const struct meter *meter)
{
	return meter->chunk_size;
}

bool meter_count(struct meter *meter, size_t runs)
{
	uint64_t now_us = clock_now_us();
	atomic_fetch_add_explicit(&meter->budget->execs, runs, memory_order_relaxed);
	tick(meter, now_us);
	return budget_has_time(meter->budget, now_us);
}

/* A slow target gets its batch in chunks, so that the display and the limits stay live. The
 * chunks change neither what is run nor the order. */
static bool run(void *context, const struct bytes *inputs, size_t count, enum run_mode mode,
                struct observation *observations)
{
	struct meter *meter = context;
	uint64_t now_us = clock_now_us();
	if (!budget_has_time(meter->budget, now_us) || !budget_has_execs(meter->budget))
		return false;
	if (meter->outputs.count)
		bytes_list_finish(&meter->outputs);
	if (meter->detector->overheard.count && !meter_follow_up(meter))
		return false;

	size_t done = 0;
	while (done < count) {
		size_t size = size_min(count - done, meter->chunk_size);
		if (!run_chunk(meter, inputs + done, size, mode, observations + done))
			return false;
		uint64_t before_us = now_us;
		now_us = clock_now_us();
		adjust_chunk_size(meter, size, now_us - before_us);
		tick(meter, now_us);
		done += size;
		if (done == count || !budget_has_time(meter->budget, now_us))
			break;
		for (size_t i = done - size; i < done; i++)
			keep_outputs(meter, &observations[i]);
	}
	for (; done < count; done++)
		observations[done] = (struct observation){ .end = RUN_SKIPPED,
			                                   .read_extent = READ_EXTENT_UNKNOWN };
	return true;
}

struct runner meter_runner(struct meter *meter)
{
	return (struct runner){ run, meter, executor_input_path(meter->executor) };
}

const struct meter_counts *meter_counts(const struct meter *meter)
{
	return &meter->counts;
}

bool meter_check(const struct meter *meter, struct error *err)
{
	if (meter->failed)
		*err = meter->error;
	return !meter->failed;
}
