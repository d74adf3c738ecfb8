#include "campaign/pending_inputs.h"

#include "base/clock.h"
#include "base/text.h"
#include "campaign/store/valid_line.h"

enum {
	MIN_HOLD_US = 250 * 1000,
	/* Vouching costs one fresh run for each hold, which this keeps to a hundredth of the time.
	 */
	HOLD_PER_FRESH_RUN = 100,
	MAX_HOLD_US = 2 * 1000 * 1000,
	/* Even past that, or a target that takes seconds to start would do little else. */
	LEAST_HOLD_PER_FRESH_RUN = 5,
	MAX_LATE_US = 1000 * 1000,
	MAX_HELD_BYTES = 2 << 20,
	MAX_RECHECK_US = 2 * 1000 * 1000,
	CANARY_TRIES = 2,
};

void pending_inputs_finish(struct pending_inputs *pending)
{
	buffer_finish(&pending->lines);
	bytes_list_finish(&pending->kept);
	bytes_list_finish(&pending->kept_fields);
	bytes_list_finish(&pending->rejected);
	bytes_list_finish(&pending->rejected_fields);
	buffer_finish(&pending->witness);
	buffer_finish(&pending->doubted);
	buffer_finish(&pending->canary);
	buffer_finish(&pending->scratch);
}

static void record_some(struct pending_inputs *pending, const struct bytes *inputs,
                        const struct verdict *verdicts, size_t count)
{
	const struct oracle *oracle = pending->oracle;
	struct valid_log *log = &pending->hub->store.valid;
	bool wrapped = adapter_prefix(oracle->adapter).size || adapter_suffix(oracle->adapter).size;
	struct {
		uint64_t hash;
		struct bytes input;
	} valid[RUN_MAX_BATCH];
	size_t valid_count = 0;
	for (size_t i = 0; i < count; i++) {
		if (verdicts[i].kind != VERDICT_COMPLETE)
			continue;
		struct bytes whole =
			wrapped ? oracle_wrap(oracle, inputs[i], &pending->scratch) : inputs[i];
		valid[valid_count].hash = bytes_hash(whole, 0);
		valid[valid_count].input = inputs[i];
		if (budgeted_runner_has_cut(oracle->runner, valid[valid_count].hash))
			continue;
		seen_set_prefetch(&log->seen, valid[valid_count++].hash);
	}
	if (valid_count == 0)
		return;

	struct valid_stamp stamp =
		valid_stamp_at(hub_age_us(pending->hub, clock_now_us()), hub_execs(pending->hub));
	const struct bytes *newest = NULL;
	for (size_t i = 0; i < valid_count; i++) {
		if (!valid_log_admit(log, valid[i].hash))
			continue;
		newest = &valid[i].input;
		valid_line_append(&pending->lines, &stamp,
		                  wrapped ? oracle_wrap(oracle, *newest, &pending->scratch)
		                          : *newest);
		pending->line_count++;
	}
	if (newest)
		oracle_wrap(oracle, *newest, &pending->witness);
	if (!pending->has_canary)
		oracle_wrap(oracle, valid[0].input, &pending->canary);
	pending->has_canary = true;
}

void pending_inputs_record(struct pending_inputs *pending, const struct bytes *inputs,
                           const struct verdict *verdicts, size_t count)
{
	for (size_t done = 0; done < count; done += RUN_MAX_BATCH)
		record_some(pending, inputs + done, verdicts + done,
		            size_min(count - done, RUN_MAX_BATCH));
}

static bool fresh_process_accepts(struct oracle *oracle, struct bytes whole)
{
	struct observation seen;
	if (!budgeted_runner_run_fresh(oracle->runner, whole, oracle->options.executor.timeout_ms,
	                               NULL, &seen))
		return false;
	if (seen.end == RUN_SIGNALED)
		budgeted_runner_report(oracle->runner, whole, &seen);
	return judge_accepts(oracle->judge, whole, &seen);
}

/* If so, an input that the search wants kept may not have run to its end before. */
static bool has_cut_runs(const struct pending_inputs *pending)
{
	return executor_status(pending->oracle->executor)->cut_runs > 0;
}

bool pending_inputs_keep(struct pending_inputs *pending, struct bytes input, const char *reason)
{
	struct oracle *oracle = pending->oracle;
	struct bytes whole = oracle_wrap(oracle, input, &pending->scratch);
	if (executor_status(oracle->executor)->kind != EXECUTOR_SPAWN &&
	    !fresh_process_accepts(oracle, whole)) {
		oracle_wrap(oracle, input, &pending->doubted);
		pending->has_doubt = true;
		return false;
	}
	bytes_list_add(&pending->kept, whole);
	if (has_cut_runs(pending))
		record_some(pending, &input, &(struct verdict){ .kind = VERDICT_COMPLETE }, 1);
	struct buffer *fields = &pending->scratch;
	fields->size = 0;
	hub_append_name_fields(pending->hub, fields);
	buffer_append_format(fields, ",op:%.32s", reason);
	bytes_list_add(&pending->kept_fields, buffer_view(fields));
	return true;
}

void pending_inputs_keep_rejected(struct pending_inputs *pending, struct bytes input)
{
	struct buffer *scratch = &pending->scratch;
	struct observation seen;
	struct bytes whole = oracle_wrap(pending->oracle, input, scratch);
	if (has_cut_runs(pending) &&
	    !budgeted_runner_run_aside(pending->oracle->runner, whole, &seen))
		return;
	bytes_list_add(&pending->rejected, whole);
	scratch->size = 0;
	hub_append_name_fields(pending->hub, scratch);
	bytes_list_add(&pending->rejected_fields, buffer_view(scratch));
}

bool pending_inputs_is_due(const struct pending_inputs *pending, uint64_t now_us)
{
	return now_us >= pending->due_us || pending->lines.size >= MAX_HELD_BYTES;
}

static void recheck_lines(struct pending_inputs *pending)
{
	struct buffer held = pending->lines;
	pending->lines = (struct buffer){ 0 };
	pending->line_count = 0;
	uint64_t deadline_us = clock_now_us() + MAX_RECHECK_US;
	for (struct bytes rest = buffer_view(&held); rest.size && clock_now_us() < deadline_us;) {
		const uint8_t *newline = memchr(rest.data, '\n', rest.size);
		struct bytes line = bytes_slice(rest, 0, (size_t)(newline - rest.data) + 1);
		rest = bytes_slice(rest, line.size, rest.size);
		if (valid_line_parse(line, &pending->scratch) &&
		    fresh_process_accepts(pending->oracle, buffer_view(&pending->scratch))) {
			buffer_append(&pending->lines, line);
			pending->line_count++;
		}
	}
	buffer_finish(&held);
}

static void check_canary(struct pending_inputs *pending)
{
	struct oracle *oracle = pending->oracle;
	struct bytes canary = buffer_view(&pending->canary);
	struct observation seen;
	if (!pending->has_canary || pending->has_warned ||
	    !budgeted_runner_run_aside(oracle->runner, canary, &seen) ||
	    judge_accepts(oracle->judge, canary, &seen))
		return;
	for (int tries = 0; tries < CANARY_TRIES; tries++)
		if (!budgeted_runner_run_fresh(oracle->runner, canary,
		                               oracle->options.executor.timeout_ms, NULL, &seen) ||
		    judge_accepts(oracle->judge, canary, &seen))
			return;
	pending->has_warned = true;
	hub_lock(pending->hub);
	if (!pending->hub->status.valid_inputs_fail)
		hub_notice(pending->hub, "warning: " STATUS_VALID_INPUTS_FAIL);
	pending->hub->status.valid_inputs_fail = true;
	hub_unlock(pending->hub);
}

static void sample(struct oracle *oracle, const struct buffer *whole)
{
	struct error err;
	if (budgeted_runner_check(oracle->runner, &err) &&
	    !executor_sample(oracle->executor, buffer_view(whole), &err))
		budgeted_runner_fail(oracle->runner, &err);
}

void pending_inputs_vouch(struct pending_inputs *pending)
{
	struct oracle *oracle = pending->oracle;
	const struct executor_status *status = executor_status(oracle->executor);
	size_t held = pending->line_count;
	struct error err;
	if (pending->has_doubt)
		sample(oracle, &pending->doubted);
	if (held)
		sample(oracle, &pending->witness);
	pending->has_doubt = false;
	if (budgeted_runner_check(oracle->runner, &err))
		check_canary(pending);

	if (held && (status->step_downs != pending->step_downs ||
	             !budgeted_runner_check(oracle->runner, &err))) {
		recheck_lines(pending);
		hub_notice(pending->hub,
		           "the %s newest valid inputs were in doubt; %s were confirmed in fresh "
		           "processes and saved",
		           text_of_count(held).text, text_of_count(pending->line_count).text);
	}
	pending->step_downs = status->step_downs;
	uint64_t hold_us = size_max(MIN_HOLD_US, status->typical_run_us * HOLD_PER_FRESH_RUN);
	hold_us = size_max(size_min(hold_us, MAX_HOLD_US),
	                   status->typical_run_us * LEAST_HOLD_PER_FRESH_RUN);
	pending->due_us = clock_now_us() + hold_us;
	pending->overdue_us = pending->due_us + MAX_LATE_US;
}

static bool commit_kept(struct pending_inputs *pending, struct error *err)
{
	struct hub *hub = pending->hub;
	struct queue *queue = &hub->store.queue;
	for (size_t i = 0; i < pending->kept.count; i++) {
		size_t before = queue->names.count;
		if (!queue_add(queue, pending->kept.items[i],
		               (const char *)pending->kept_fields.items[i].data, err))
			return false;
		if (queue->names.count > before) {
			recent_lines_add(&hub->status.inputs, pending->kept.items[i]);
			hub->status.stats.last_find = (uint64_t)time(NULL);
		}
	}
	return true;
}

static bool commit_rejected(struct pending_inputs *pending, struct error *err)
{
	for (size_t i = 0; i < pending->rejected.count; i++)
		if (!queue_add(&pending->hub->store.rejected, pending->rejected.items[i],
		               (const char *)pending->rejected_fields.items[i].data, err))
			return false;
	return true;
}

static bool commit_lines(struct pending_inputs *pending, struct error *err)
{
	return valid_log_write(&pending->hub->store.valid, buffer_view(&pending->lines),
	                       pending->line_count, err);
}

static void drop_lines(struct pending_inputs *pending)
{
	pending->lines.size = 0;
	pending->line_count = 0;
}

void pending_inputs_relieve(struct pending_inputs *pending)
{
	struct error err;
	if (pending->line_count == 0 ||
	    (pending->lines.size < 4 * MAX_HELD_BYTES && clock_now_us() < pending->overdue_us))
		return;
	/* The inputs for the queue stay held, and are due no later for this. */
	uint64_t due_us = pending->due_us;
	pending_inputs_vouch(pending);
	pending->due_us = due_us;
	hub_lock(pending->hub);
	if (!commit_lines(pending, &err))
		hub_fail(pending->hub, &err);
	hub_unlock(pending->hub);
	drop_lines(pending);
}

void pending_inputs_commit(struct pending_inputs *pending)
{
	struct hub *hub = pending->hub;
	struct error err;
	if (pending->line_count && pending->kept.count == 0)
		recent_lines_add(&hub->status.inputs, buffer_view(&pending->witness));
	if (!commit_kept(pending, &err) || !commit_rejected(pending, &err) ||
	    !commit_lines(pending, &err))
		hub_fail(hub, &err);
	drop_lines(pending);
	bytes_list_finish(&pending->kept);
	bytes_list_finish(&pending->kept_fields);
	bytes_list_finish(&pending->rejected);
	bytes_list_finish(&pending->rejected_fields);
}
