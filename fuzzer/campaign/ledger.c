#include "campaign/ledger.h"

#include "base/clock.h"
#include "campaign/text.h"
#include "campaign/valid_line.h"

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

void ledger_finish(struct ledger *ledger)
{
	buffer_finish(&ledger->lines);
	bytes_list_finish(&ledger->kept);
	bytes_list_finish(&ledger->kept_fields);
	bytes_list_finish(&ledger->rejected);
	bytes_list_finish(&ledger->rejected_fields);
	buffer_finish(&ledger->witness);
	buffer_finish(&ledger->doubted);
	buffer_finish(&ledger->canary);
	buffer_finish(&ledger->scratch);
}

static void record_some(struct ledger *ledger, const struct bytes *inputs,
                        const struct verdict *verdicts, size_t count)
{
	const struct oracle *oracle = ledger->oracle;
	struct valid_log *log = &ledger->hub->store.valid;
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
			wrapped ? oracle_wrap(oracle, inputs[i], &ledger->scratch) : inputs[i];
		valid[valid_count].hash = bytes_hash(whole, 0);
		valid[valid_count].input = inputs[i];
		if (meter_has_cut(oracle->meter, valid[valid_count].hash))
			continue;
		seen_set_prefetch(&log->seen, valid[valid_count++].hash);
	}
	if (valid_count == 0)
		return;

	struct valid_stamp stamp =
		valid_stamp_at(hub_age_us(ledger->hub, clock_now_us()), hub_execs(ledger->hub));
	const struct bytes *newest = NULL;
	for (size_t i = 0; i < valid_count; i++) {
		if (!valid_log_admit(log, valid[i].hash))
			continue;
		newest = &valid[i].input;
		valid_line_append(&ledger->lines, &stamp,
		                  wrapped ? oracle_wrap(oracle, *newest, &ledger->scratch)
		                          : *newest);
		ledger->line_count++;
	}
	if (newest)
		oracle_wrap(oracle, *newest, &ledger->witness);
	if (!ledger->has_canary)
		oracle_wrap(oracle, valid[0].input, &ledger->canary);
	ledger->has_canary = true;
}

void ledger_record(struct ledger *ledger, const struct bytes *inputs,
                   const struct verdict *verdicts, size_t count)
{
	for (size_t done = 0; done < count; done += RUN_MAX_BATCH)
		record_some(ledger, inputs + done, verdicts + done,
		            size_min(count - done, RUN_MAX_BATCH));
}

static bool fresh_process_accepts(struct oracle *oracle, struct bytes whole)
{
	struct observation seen;
	if (!meter_run_fresh(oracle->meter, whole, oracle->options.executor.timeout_ms, NULL,
	                     &seen))
		return false;
	if (seen.end == RUN_SIGNALED)
		meter_report(oracle->meter, whole, &seen);
	return judge_accepts(oracle->judge, whole, &seen);
}

/* If so, an input that the search wants kept may not have run to its end before. */
static bool has_cut_runs(const struct ledger *ledger)
{
	return executor_status(ledger->oracle->executor)->cut_runs > 0;
}

bool ledger_keep(struct ledger *ledger, struct bytes input, const char *reason)
{
	struct oracle *oracle = ledger->oracle;
	struct bytes whole = oracle_wrap(oracle, input, &ledger->scratch);
	if (executor_status(oracle->executor)->kind != EXECUTOR_SPAWN &&
	    !fresh_process_accepts(oracle, whole)) {
		oracle_wrap(oracle, input, &ledger->doubted);
		ledger->has_doubt = true;
		return false;
	}
	bytes_list_add(&ledger->kept, whole);
	if (has_cut_runs(ledger))
		record_some(ledger, &input, &(struct verdict){ .kind = VERDICT_COMPLETE }, 1);
	struct buffer *fields = &ledger->scratch;
	fields->size = 0;
	hub_append_name_fields(ledger->hub, fields);
	buffer_append_format(fields, ",op:%.32s", reason);
	bytes_list_add(&ledger->kept_fields, buffer_view(fields));
	return true;
}

void ledger_keep_rejected(struct ledger *ledger, struct bytes input)
{
	struct buffer *scratch = &ledger->scratch;
	struct observation seen;
	struct bytes whole = oracle_wrap(ledger->oracle, input, scratch);
	if (has_cut_runs(ledger) && !meter_run_aside(ledger->oracle->meter, whole, &seen))
		return;
	bytes_list_add(&ledger->rejected, whole);
	scratch->size = 0;
	hub_append_name_fields(ledger->hub, scratch);
	bytes_list_add(&ledger->rejected_fields, buffer_view(scratch));
}

bool ledger_is_due(const struct ledger *ledger, uint64_t now_us)
{
	return now_us >= ledger->due_us || ledger->lines.size >= MAX_HELD_BYTES;
}

static void recheck_lines(struct ledger *ledger)
{
	struct buffer held = ledger->lines;
	ledger->lines = (struct buffer){ 0 };
	ledger->line_count = 0;
	uint64_t deadline_us = clock_now_us() + MAX_RECHECK_US;
	for (struct bytes rest = buffer_view(&held); rest.size && clock_now_us() < deadline_us;) {
		const uint8_t *newline = memchr(rest.data, '\n', rest.size);
		struct bytes line = bytes_slice(rest, 0, (size_t)(newline - rest.data) + 1);
		rest = bytes_slice(rest, line.size, rest.size);
		if (valid_line_parse(line, &ledger->scratch) &&
		    fresh_process_accepts(ledger->oracle, buffer_view(&ledger->scratch))) {
			buffer_append(&ledger->lines, line);
			ledger->line_count++;
		}
	}
	buffer_finish(&held);
}

static void check_canary(struct ledger *ledger)
{
	struct oracle *oracle = ledger->oracle;
	struct bytes canary = buffer_view(&ledger->canary);
	struct observation seen;
	if (!ledger->has_canary || ledger->has_warned ||
	    !meter_run_aside(oracle->meter, canary, &seen) ||
	    judge_accepts(oracle->judge, canary, &seen))
		return;
	for (int tries = 0; tries < CANARY_TRIES; tries++)
		if (!meter_run_fresh(oracle->meter, canary, oracle->options.executor.timeout_ms,
		                     NULL, &seen) ||
		    judge_accepts(oracle->judge, canary, &seen))
			return;
	ledger->has_warned = true;
	hub_lock(ledger->hub);
	if (!ledger->hub->status.valid_inputs_fail)
		hub_notice(ledger->hub, "warning: " STATUS_VALID_INPUTS_FAIL);
	ledger->hub->status.valid_inputs_fail = true;
	hub_unlock(ledger->hub);
}

static void sample(struct oracle *oracle, const struct buffer *whole)
{
	struct error err;
	if (meter_check(oracle->meter, &err) &&
	    !executor_sample(oracle->executor, buffer_view(whole), &err))
		meter_fail(oracle->meter, &err);
}

void ledger_vouch(struct ledger *ledger)
{
	struct oracle *oracle = ledger->oracle;
	const struct executor_status *status = executor_status(oracle->executor);
	size_t held = ledger->line_count;
	struct error err;
	if (ledger->has_doubt)
		sample(oracle, &ledger->doubted);
	if (held)
		sample(oracle, &ledger->witness);
	ledger->has_doubt = false;
	if (meter_check(oracle->meter, &err))
		check_canary(ledger);

	if (held &&
	    (status->step_downs != ledger->step_downs || !meter_check(oracle->meter, &err))) {
		recheck_lines(ledger);
		hub_notice(ledger->hub,
		           "the %s newest valid inputs were in doubt; %s were confirmed in fresh "
		           "processes and saved",
		           text_of_count(held).text, text_of_count(ledger->line_count).text);
	}
	ledger->step_downs = status->step_downs;
	uint64_t hold_us = size_max(MIN_HOLD_US, status->typical_run_us * HOLD_PER_FRESH_RUN);
	hold_us = size_max(size_min(hold_us, MAX_HOLD_US),
	                   status->typical_run_us * LEAST_HOLD_PER_FRESH_RUN);
	ledger->due_us = clock_now_us() + hold_us;
	ledger->overdue_us = ledger->due_us + MAX_LATE_US;
}

static bool commit_kept(struct ledger *ledger, struct error *err)
{
	struct hub *hub = ledger->hub;
	struct queue *queue = &hub->store.queue;
	for (size_t i = 0; i < ledger->kept.count; i++) {
		size_t before = queue->names.count;
		if (!queue_add(queue, ledger->kept.items[i],
		               (const char *)ledger->kept_fields.items[i].data, err))
			return false;
		if (queue->names.count > before) {
			recent_lines_add(&hub->status.inputs, ledger->kept.items[i]);
			hub->status.stats.last_find = (uint64_t)time(NULL);
		}
	}
	return true;
}

static bool commit_rejected(struct ledger *ledger, struct error *err)
{
	for (size_t i = 0; i < ledger->rejected.count; i++)
		if (!queue_add(&ledger->hub->store.rejected, ledger->rejected.items[i],
		               (const char *)ledger->rejected_fields.items[i].data, err))
			return false;
	return true;
}

static bool commit_lines(struct ledger *ledger, struct error *err)
{
	return valid_log_write(&ledger->hub->store.valid, buffer_view(&ledger->lines),
	                       ledger->line_count, err);
}

static void drop_lines(struct ledger *ledger)
{
	ledger->lines.size = 0;
	ledger->line_count = 0;
}

void ledger_relieve(struct ledger *ledger)
{
	struct error err;
	if (ledger->line_count == 0 ||
	    (ledger->lines.size < 4 * MAX_HELD_BYTES && clock_now_us() < ledger->overdue_us))
		return;
	/* The inputs for the queue stay held, and are due no later for this. */
	uint64_t due_us = ledger->due_us;
	ledger_vouch(ledger);
	ledger->due_us = due_us;
	hub_lock(ledger->hub);
	if (!commit_lines(ledger, &err))
		hub_fail(ledger->hub, &err);
	hub_unlock(ledger->hub);
	drop_lines(ledger);
}

void ledger_commit(struct ledger *ledger)
{
	struct hub *hub = ledger->hub;
	struct error err;
	if (ledger->line_count && ledger->kept.count == 0)
		recent_lines_add(&hub->status.inputs, buffer_view(&ledger->witness));
	if (!commit_kept(ledger, &err) || !commit_rejected(ledger, &err) ||
	    !commit_lines(ledger, &err))
		hub_fail(hub, &err);
	drop_lines(ledger);
	bytes_list_finish(&ledger->kept);
	bytes_list_finish(&ledger->kept_fields);
	bytes_list_finish(&ledger->rejected);
	bytes_list_finish(&ledger->rejected_fields);
}
