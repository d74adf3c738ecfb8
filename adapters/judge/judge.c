#include "adapters/judge/judge.h"

#include <stdlib.h>

#include "adapters/judge/inquiry.h"
#include "adapters/judge/where.h"
#include "base/alloc.h"
#include "base/ascii.h"
#include "base/output_shape.h"
#include "base/rng.h"
#include "base/word.h"

/* Every start of an accepted input is viable, which makes a check on the junk test. It is made for
 * each of the first accepted inputs, and then for one in so many. */
#define AUDITED_AT_FIRST 32
#define AUDIT_INTERVAL 128
#define CUTS_IN_AN_AUDIT 4
#define MAX_AUDIT_CUTS 48

struct judge {
	struct adapter *adapter;
	struct reader *reader;
	struct reader *crash_reader; /* NULL without a [crash] rule */
	struct run_list batch;
	struct inquiry inquiry;
	bool is_auditing;
	bool is_sifting;
	uint64_t accepted_count;
	struct rng rng;
};

struct judge *judge_create(struct adapter *adapter, struct runner runner)
{
	struct judge *judge = alloc_zeroed(1, sizeof *judge);
	judge->adapter = adapter;
	judge->reader = reader_create(adapter, runner.input_path);
	for (size_t i = 0; i < adapter->rule_count && !judge->crash_reader; i++)
		if (adapter->rules[i].outcome == OUTCOME_CRASH)
			judge->crash_reader = reader_create(adapter, runner.input_path);
	judge->batch.adapter = adapter;
	judge->batch.runner = runner;
	judge->inquiry.adapter = adapter;
	judge->inquiry.reader = judge->reader;
	judge->inquiry.batch = &judge->batch;
	return judge;
}

void judge_destroy(struct judge *judge)
{
	if (!judge)
		return;
	inquiry_finish(&judge->inquiry);
	run_list_finish(&judge->batch);
	reader_destroy(judge->reader);
	reader_destroy(judge->crash_reader);
	free(judge);
}

/* One run, as far as it has been judged. */
struct hearing {
	struct bytes input;
	struct bytes run; /* the input, with prefix and suffix */
	const struct observation *observation;
	struct reading reading;
	size_t index; /* in the input alone */
	struct verdict *verdict;
};

static size_t index_in_input(const struct judge *judge, const struct hearing *hearing, size_t index)
{
	if (index == VERDICT_NO_INDEX)
		return index;
	return size_min(index - size_min(index, judge->adapter->prefix.size), hearing->input.size);
}

static void find_incorrect(const struct hearing *hearing)
{
	hearing->verdict->kind = VERDICT_INCORRECT;
	hearing->verdict->index = hearing->index;
}

static struct doubt *add_doubt(struct judge *judge, const struct hearing *hearing)
{
	struct doubt *doubt = &judge->inquiry.doubts[judge->inquiry.count++];
	doubt->input = hearing->input;
	doubt->verdict = hearing->verdict;
	doubt->index = hearing->index;
	doubt->is_settled = false;
	return doubt;
}

static void decide_by_junk(struct judge *judge, const struct hearing *hearing)
{
	/* Junk cannot help here: a parser that takes none of it fails at the same place again. */
	enum where where =
		where_is_error(&hearing->reading, hearing->input, hearing->index, hearing->run);
	if (where == WHERE_END)
		return;
	const struct shape_match *match = &hearing->reading.match;
	struct evidence *evidence = shapes_may_be_mimicked(judge->adapter->shapes, match,
	                                                   hearing->reading.message, hearing->input)
	                                    ? &match->shape->evidence_of_mimics
	                                    : &match->shape->evidence[where];
	/* A binary field can swallow any junk, so a message that once meant "cut short" always
	 * does. */
	if (where == WHERE_BINARY && evidence->all.viable > 0)
		evidence_refute_all(evidence);
	struct situation situation = evidence_situation(hearing->input, hearing->index);
	enum belief belief = evidence_consult(evidence, situation);
	if (belief == BELIEF_VIABLE)
		return;
	if (belief == BELIEF_DEAD && !judge->is_auditing) {
		find_incorrect(hearing);
		return;
	}
	struct doubt *doubt = add_doubt(judge, hearing);
	doubt->evidence = evidence;
	doubt->situation = situation;
	doubt->has_position = where != WHERE_UNKNOWN && where != WHERE_BINARY;
	/* Without an index, a line break may be the only junk that shows anything. */
	doubt->is_likely_dead = belief == BELIEF_LIKELY_DEAD && !judge->is_auditing &&
	                        hearing->index != VERDICT_NO_INDEX;
	complaint_init(&doubt->complaint, &hearing->reading, hearing->run,
	               hearing->observation->code);
}

static void decide_by_reading(struct judge *judge, struct hearing *hearing)
{
	size_t extent = hearing->observation->read_extent;
	if (judge->adapter->padding > 0) {
		add_doubt(judge, hearing);
	} else if (extent <= judge->adapter->prefix.size + hearing->input.size) {
		if (hearing->index == VERDICT_NO_INDEX && extent > 0)
			hearing->index = index_in_input(judge, hearing, extent - 1);
		find_incorrect(hearing);
	}
}

/* The verdict starts as incomplete. */
static void decide_rejection(struct judge *judge, struct hearing *hearing)
{
	const struct reading *reading = &hearing->reading;
	size_t index = position_index(&reading->rule->position, &reading->place, hearing->run);
	hearing->index = index_in_input(judge, hearing, index);
	if (reading->rule->outcome == OUTCOME_INCORRECT) {
		find_incorrect(hearing);
		return;
	}
	switch (judge->adapter->test) {
	case TEST_POSITION:
		if (hearing->index < hearing->input.size ||
		    where_is_error(reading, hearing->input, hearing->index, hearing->run) ==
		            WHERE_EARLIER)
			find_incorrect(hearing);
		break;
	case TEST_JUNK:
		decide_by_junk(judge, hearing);
		break;
	case TEST_READING:
		decide_by_reading(judge, hearing);
		break;
	case TEST_NONE:
		break;
	}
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

static void hear(struct judge *judge, struct hearing *hearing)
{
	struct verdict *verdict = hearing->verdict;
	if (hearing->observation->end != RUN_EXITED) {
		*verdict = verdict_without_exit(hearing->observation);
		return;
	}
	reader_classify(judge->reader, hearing->run, hearing->observation, &hearing->reading);
	struct shape *shape = hearing->reading.match.shape;
	const struct bytes_list *expected = reader_expected(judge->reader, shape);
	*verdict = (struct verdict){ .kind = VERDICT_INCOMPLETE,
		                     .index = VERDICT_NO_INDEX,
		                     .signature = shape->signature,
		                     .expected = expected->items,
		                     .expected_count = expected->count,
		                     .is_slow = hearing->observation->surcharge > 0 };
	switch (hearing->reading.rule->outcome) {
	case OUTCOME_COMPLETE:
		verdict->kind = VERDICT_COMPLETE;
		verdict->signature += output_shape(hearing->observation->out, hearing->run);
		break;
	case OUTCOME_CRASH:
		verdict->kind = VERDICT_CRASH;
		break;
	case OUTCOME_INCORRECT:
	case OUTCOME_REJECTED:
		decide_rejection(judge, hearing);
		break;
	case OUTCOME_INCOMPLETE:
		break;
	}
}

/* A target may take short reads for the end of its input, so a yes to them is not enough. */
static bool confirm_plainly(struct judge *judge, const struct bytes *inputs, size_t count,
                            struct verdict *verdicts)
{
	judge->inquiry.count = 0;
	for (size_t i = 0; i < count; i++) {
		if (verdicts[i].kind != VERDICT_COMPLETE)
			continue;
		verdicts[i].kind = VERDICT_INCOMPLETE;
		add_doubt(judge, &(struct hearing){ .input = inputs[i], .verdict = &verdicts[i] });
	}
	return inquiry_confirm(&judge->inquiry);
}

static bool judge_batch(struct judge *judge, const struct bytes *inputs, size_t count,
                        struct verdict *verdicts)
{
	const struct adapter *adapter = judge->adapter;
	bool trickles = adapter->test == TEST_READING && adapter->padding == 0;
	struct run_list *batch = &judge->batch;
	run_list_clear(batch);
	for (size_t i = 0; i < count; i++)
		run_list_add(batch, inputs[i], (struct bytes){ 0 });
	if (!run_list_run(batch, trickles ? RUN_TRICKLE : RUN_PLAIN))
		return false;

	judge->inquiry.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct hearing hearing;
		hearing.input = inputs[i];
		hearing.run = batch->runs[i];
		hearing.observation = &batch->observations[i];
		hearing.verdict = &verdicts[i];
		hear(judge, &hearing);
	}
	if (trickles)
		return confirm_plainly(judge, inputs, count, verdicts);
	for (size_t i = 0; judge->is_sifting && i < judge->inquiry.count; i++) {
		const struct doubt *doubt = &judge->inquiry.doubts[i];
		doubt->verdict->kind = VERDICT_INCORRECT;
		doubt->verdict->index = doubt->index;
		doubt->verdict->is_rough = true;
	}
	if (judge->inquiry.count == 0 || judge->is_sifting)
		return true;
	return adapter->test == TEST_JUNK ? inquiry_test_junk(&judge->inquiry)
	                                  : inquiry_test_padding(&judge->inquiry);
}

/* Not inside a word: a half-typed keyword may well be called incorrect. */
static struct bytes choose_cut(struct rng *rng, struct bytes input)
{
	return bytes_slice(input, 0, word_boundary(input, rng_below(rng, input.size)));
}

static bool audit(struct judge *judge, const struct bytes *inputs, size_t count,
                  const struct verdict *verdicts)
{
	struct bytes cuts[MAX_AUDIT_CUTS];
	size_t cut_count = 0;
	for (size_t i = 0; i < count; i++) {
		if (verdicts[i].kind != VERDICT_COMPLETE || inputs[i].size < 2)
			continue;
		judge->accepted_count++;
		if (judge->accepted_count > AUDITED_AT_FIRST &&
		    judge->accepted_count % AUDIT_INTERVAL)
			continue;
		for (size_t n = 0; n < CUTS_IN_AN_AUDIT && cut_count < MAX_AUDIT_CUTS; n++)
			cuts[cut_count++] = choose_cut(&judge->rng, inputs[i]);
	}
	if (cut_count == 0)
		return true;

	struct verdict cut_verdicts[MAX_AUDIT_CUTS];
	judge->is_auditing = true;
	bool going = judge_batch(judge, cuts, cut_count, cut_verdicts);
	judge->is_auditing = false;
	for (size_t i = 0; going && i < judge->inquiry.count; i++) {
		const struct doubt *doubt = &judge->inquiry.doubts[i];
		if (doubt->verdict->kind == VERDICT_INCORRECT)
			doubt->evidence->refuted_endings |= UINT64_C(1) << doubt->situation.ending;
	}
	return going;
}

static bool judge_all(struct judge *judge, const struct bytes *inputs, size_t count,
                      struct verdict *verdicts, bool sifts)
{
	bool going = true;
	judge->is_sifting = sifts;
	for (size_t done = 0; going && done < count; done += RUN_MAX_BATCH)
		going = judge_batch(judge, inputs + done, size_min(count - done, RUN_MAX_BATCH),
		                    verdicts + done);
	judge->is_sifting = false;
	return going &&
	       (judge->adapter->test != TEST_JUNK || audit(judge, inputs, count, verdicts));
}

static bool validate(void *judge, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	return judge_all(judge, inputs, count, verdicts, false);
}

static bool sift(void *judge, const struct bytes *inputs, size_t count, struct verdict *verdicts)
{
	return judge_all(judge, inputs, count, verdicts, true);
}

struct validator judge_validator(struct judge *judge)
{
	return (struct validator){ validate, judge, sift };
}

bool judge_accepts(struct judge *judge, struct bytes bytes_run,
                   const struct observation *observation)
{
	return reader_accepts(judge->reader, bytes_run, observation);
}

bool judge_finds_crash(struct judge *judge, struct bytes bytes_run,
                       const struct observation *observation)
{
	if (!judge->crash_reader)
		return false;
	struct reading reading;
	reader_read(judge->crash_reader, bytes_run, observation, &reading);
	return reading.rule->outcome == OUTCOME_CRASH;
}
