#include "adapters/judge.h"

#include <stdlib.h>

#include "adapters/reader.h"
#include "base/alloc.h"
#include "base/rng.h"

struct judge {
	struct adapter *adapter;
	struct runner runner;
	struct reader *reader;
	struct buffer wrapped_text;
	struct bytes wrapped[RUN_MAX_BATCH]; /* the batch, with prefix and suffix */
	struct observation observations[RUN_MAX_BATCH];
};

struct judge *judge_create(struct adapter *adapter, struct runner runner)
{
	struct judge *judge = alloc_zeroed(1, sizeof *judge);
	judge->adapter = adapter;
	judge->runner = runner;
	judge->reader = reader_create(adapter, runner.input_path);
	return judge;
}

void judge_destroy(struct judge *judge)
{
	if (!judge)
		return;
	reader_destroy(judge->reader);
	buffer_finish(&judge->wrapped_text);
	free(judge);
}

static const struct bytes *wrap(struct judge *judge, const struct bytes *inputs, size_t count)
{
	struct bytes prefix = adapter_prefix(judge->adapter),
		     suffix = adapter_suffix(judge->adapter);
	if (prefix.size + suffix.size == 0)
		return inputs;
	struct buffer *text = &judge->wrapped_text;
	size_t total = 0;
	for (size_t i = 0; i < count; i++)
		total += prefix.size + inputs[i].size + suffix.size;
	text->size = 0;
	buffer_reserve(text, total);
	for (size_t i = 0; i < count; i++) {
		size_t start = text->size;
		buffer_append(text, prefix);
		buffer_append(text, inputs[i]);
		buffer_append(text, suffix);
		judge->wrapped[i] = bytes_slice(buffer_view(text), start, text->size);
	}
	return judge->wrapped;
}

/* From an offset in the bytes that were run to one in the input alone. */
static size_t unwrap_index(const struct judge *judge, size_t index, size_t input_size)
{
	if (index == VERDICT_NO_INDEX)
		return index;
	return size_min(index - size_min(index, judge->adapter->prefix.size), input_size);
}

static struct verdict verdict_without_exit(const struct observation *observation)
{
	struct verdict verdict = { .kind = VERDICT_INCORRECT, .index = VERDICT_NO_INDEX };
	if (observation->end == RUN_TIMED_OUT)
		verdict.kind = VERDICT_HANG;
	else if (observation->end == RUN_SIGNALED)
		verdict.kind = VERDICT_CRASH;
	verdict.signature =
		mix_bits((uint64_t)observation->end << 32 | (uint32_t)observation->code);
	return verdict;
}

static struct verdict judge_one(struct judge *judge, struct bytes run, size_t input_size,
                                const struct observation *observation)
{
	if (observation->end != RUN_EXITED)
		return verdict_without_exit(observation);
	struct reading reading;
	reader_classify(judge->reader, run, observation, &reading);
	const struct bytes_list *expected = reader_expected(judge->reader, reading.match.shape);
	struct verdict verdict = { .index = VERDICT_NO_INDEX,
		                   .signature = reading.match.shape->signature,
		                   .expected = expected->items,
		                   .expected_count = expected->count };
	enum outcome outcome = reading.rule->outcome;
	if (outcome == OUTCOME_COMPLETE) {
		verdict.kind = VERDICT_COMPLETE;
		verdict.signature += observation->out.size > 0 ? 2 : 0;
		return verdict;
	}
	if (outcome == OUTCOME_CRASH || outcome == OUTCOME_INCOMPLETE) {
		verdict.kind = outcome == OUTCOME_CRASH ? VERDICT_CRASH : VERDICT_INCOMPLETE;
		return verdict;
	}
	size_t index = position_index(&reading.rule->position, &reading.place, run);
	index = unwrap_index(judge, index, input_size);
	if (outcome == OUTCOME_REJECTED && index >= input_size) {
		verdict.kind = VERDICT_INCOMPLETE;
		return verdict;
	}
	verdict.kind = VERDICT_INCORRECT;
	verdict.index = index;
	return verdict;
}

static bool validate(void *context, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	struct judge *judge = context;
	for (size_t done = 0; done < count; done += RUN_MAX_BATCH) {
		size_t batch = size_min(count - done, RUN_MAX_BATCH);
		const struct bytes *runs = wrap(judge, inputs + done, batch);
		if (!judge->runner.run(judge->runner.context, runs, batch, RUN_PLAIN,
		                       judge->observations))
			return false;
		for (size_t i = 0; i < batch; i++)
			verdicts[done + i] = judge_one(judge, runs[i], inputs[done + i].size,
			                               &judge->observations[i]);
	}
	return true;
}

struct validator judge_validator(struct judge *judge)
{
	return (struct validator){ validate, judge };
}

bool judge_accepts(struct judge *judge, struct bytes bytes_run,
                   const struct observation *observation)
{
	if (observation->end != RUN_EXITED)
		return false;
	struct reading reading;
	reader_read(judge->reader, bytes_run, observation, &reading);
	return reading.rule->outcome == OUTCOME_COMPLETE;
}
