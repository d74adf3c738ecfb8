#include "campaign/diff/side.h"

#include "adapters/judge/reader.h"
#include "base/escape.h"
#include "base/rng.h"
#include "executor/observe/watcher.h"

enum {
	MAX_MESSAGE_BYTES = 120
};

void side_init(struct side *side, struct oracle *oracle, bool is_inferred)
{
	*side = (struct side){
		.oracle = oracle,
		.reader = reader_create(oracle->adapter, executor_input_path(oracle->executor)),
	};
	struct bytes junk = bytes_of_string(")}]\1(");
	struct observation seen;
	side->fails_by_status = is_inferred &&
	                        budgeted_runner_run_aside(oracle->runner, junk, &seen) &&
	                        seen.end == RUN_EXITED && seen.code != 0 &&
	                        !reader_accepts(side->reader, junk, &seen);
}

void side_finish(struct side *side)
{
	reader_destroy(side->reader);
	hash_map_finish(&side->usual_turns);
}

bool side_is_observed(const struct side *side)
{
	return watcher_is_active(executor_watcher(side->oracle->executor));
}

static struct reply reply_of(struct side *side, struct bytes input, const struct observation *seen,
                             struct buffer *message)
{
	side->runs++;
	if (seen->end != RUN_EXITED)
		return (struct reply){ .kind = REPLY_NONE };
	if (reader_accepts(side->reader, input, seen))
		return (struct reply){ .kind = REPLY_ACCEPTS };
	if (seen->code == 0 && side->fails_by_status)
		return (struct reply){ .kind = REPLY_NONE };
	struct reading reading;
	reader_classify(side->reader, input, seen, &reading);
	if (message) {
		buffer_append_format(message, "status %d%s", seen->code,
		                     reading.message.size ? ", " : "");
		escape_for_display(message, reading.message, MAX_MESSAGE_BYTES);
	}
	return (struct reply){ REPLY_REJECTS, reading.match.shape->signature };
}

bool side_ask(struct side *side, const struct bytes *inputs, size_t count, struct reply *replies)
{
	struct runner runner = budgeted_runner_interface(side->oracle->runner);
	struct observation observations[RUN_MAX_BATCH];
	if (count && !runner.run(runner.context, inputs, count, RUN_PLAIN, observations))
		return false;
	for (size_t i = 0; i < count; i++)
		replies[i] = reply_of(side, inputs[i], &observations[i], NULL);
	return true;
}

bool side_ask_aside(struct side *side, struct bytes input, struct reply *reply)
{
	struct observation seen;
	if (!budgeted_runner_run_aside(side->oracle->runner, input, &seen))
		return false;
	*reply = reply_of(side, input, &seen, NULL);
	return true;
}

bool side_ask_fresh(struct side *side, struct bytes input, struct reply *reply,
                    struct buffer *message)
{
	struct oracle *oracle = side->oracle;
	struct observation seen;
	if (!budgeted_runner_run_fresh(oracle->runner, input, oracle->options.executor.timeout_ms,
	                               NULL, &seen))
		return false;
	*reply = reply_of(side, input, &seen, message);
	return true;
}

static bool trace_one(struct side *side, struct bytes input, struct trace *trace)
{
	struct observation seen;
	struct error err;
	*trace = (struct trace){ .count = 0 };
	if (!side_is_observed(side))
		return true;
	side->runs++;
	return watcher_trace(executor_watcher(side->oracle->executor), &input, 1, &seen, trace,
	                     &err) ||
	       budgeted_runner_fail(side->oracle->runner, &err);
}

static uint64_t turn_of(const struct comparison *comparison)
{
	return mix_bits((uint64_t)comparison->site * COMPARISON_OUTCOMES + comparison->outcome + 1);
}

bool side_learn_turns(struct side *side, const struct bytes *inputs, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct trace trace;
		if (!trace_one(side, inputs[i], &trace))
			return false;
		for (size_t k = 0; k < trace.count; k++)
			hash_map_add(&side->usual_turns, turn_of(&trace.comparisons[k]));
	}
	return true;
}

bool side_is_usual(const struct side *side, uint64_t turn)
{
	return hash_map_find(&side->usual_turns, turn) != NULL;
}

bool turns_hold(const struct turns *turns, uint64_t turn)
{
	for (size_t i = 0; i < turns->count; i++)
		if (turns->items[i] == turn)
			return true;
	return false;
}

bool side_find_turns(struct side *side, struct bytes input, uint64_t sought, struct turns *turns)
{
	struct trace trace;
	turns->count = 0;
	if (!trace_one(side, input, &trace))
		return false;
	for (size_t i = 0; i < trace.count && turns->count < SIDE_MAX_TURNS; i++) {
		uint64_t turn = turn_of(&trace.comparisons[i]);
		if ((sought ? turn == sought : !side_is_usual(side, turn)) &&
		    !turns_hold(turns, turn))
			turns->items[turns->count++] = turn;
	}
	return true;
}
