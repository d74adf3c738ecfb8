#include "repair/compare.h"

#include "base/alloc.h"
#include "base/hash_map.h"
#include "base/observation.h"
#include "search/solver/advance.h"

/* For each unit of effort. */
#define MAX_STEPS 32
#define SUBSTITUTED_COMPARISONS 24
#define TAINTED_BYTES 128

#define LONG_TRACE 2048
#define BUSY_VISITS 128
#define LEAST_BUSY_VISITS 16
#define MAX_PLACES 4 /* where one operand is looked for */
#define WINDOW_BYTES 512
#define TAINT_ATTEMPTS 3 /* of a long text, a taint covers a part that it chooses */
#define MAX_BATCH_BYTES ((size_t)64 << 20)

struct solver {
	struct prober *prober;
	struct draft *draft;
	struct rng *rng;
	size_t effort;
	size_t max_loss;
	struct query query;
	struct tracing tracing;
	struct taint taint;
	struct batch batch;
	struct hash_map muted;

	/* Of the draft's run. */
	uint64_t fingerprint;
	size_t progress;
	size_t read_end; /* no byte from here on has a part in it */

	struct buffer winner;
	size_t winner_progress; /* SIZE_MAX if it is accepted */
	size_t winner_distance;
};

static uint64_t fingerprint_of(const struct trace *trace)
{
	uint64_t hash = trace->end;
	for (size_t i = 0; i < trace->count; i++) {
		const struct comparison *comparison = &trace->comparisons[i];
		hash = mix_bits(hash + comparison->site * COMPARISON_OUTCOMES +
		                comparison->outcome);
		for (size_t side = 0; side < 2; side++)
			hash = comparison->kind == COMPARISON_STRINGS
			               ? bytes_hash(operand_text_view(&comparison->texts[side]),
			                            hash)
			               : mix_bits(hash + comparison->operands[side]);
	}
	return hash;
}

/* The trace lasts until the next. */
static bool trace_text(struct solver *solver, struct bytes text, struct trace *trace)
{
	const struct observer *observer = &solver->tracing.observer;
	solver->prober->stopped = solver->prober->stopped || solver->query.stopped ||
	                          !observer->trace(observer->context, &text, 1, trace);
	return !solver->prober->stopped;
}

/* A long run fills its trace before the comparisons that matter, which are the last. So the busiest
 * sites, such as a decompressor's, are left out until the trace has room. */
static bool trace_to_the_end(struct solver *solver, struct bytes text, struct trace *trace)
{
	const struct observer *observer = &solver->tracing.observer;
	for (size_t busy = BUSY_VISITS; trace_text(solver, text, trace);) {
		if (trace->count < LONG_TRACE || busy < LEAST_BUSY_VISITS)
			return true;
		struct hash_map visits = { 0 };
		size_t muted = 0;
		for (size_t i = 0; i < trace->count; i++) {
			uint32_t site = trace->comparisons[i].site;
			if (++*hash_map_at(&visits, mix_bits(site + 1)) == busy &&
			    hash_map_add(&solver->muted, mix_bits(site + 1))) {
				observer->mute(observer->context, site, true);
				muted++;
			}
		}
		hash_map_finish(&visits);
		busy /= muted > 0 ? 1 : 2;
	}
	return false;
}

/* Finds how much of the text the run depends on, by inverting ever less of its end. */
static void find_read_end(struct solver *solver)
{
	struct bytes text = draft_view(solver->draft);
	struct buffer changed = { 0 };
	size_t low = 0, high = text.size;
	for (struct trace trace; low < high;) {
		size_t middle = (low + high) / 2;
		changed.size = 0;
		buffer_append(&changed, text);
		for (size_t at = middle; at < text.size; at++)
			changed.data[at] ^= UINT8_MAX;
		if (!trace_text(solver, buffer_view(&changed), &trace))
			break;
		if (fingerprint_of(&trace) == solver->fingerprint)
			high = middle;
		else
			low = middle + 1;
	}
	solver->read_end = high;
	buffer_finish(&changed);
}

/* Writes `wanted` where `stored` stands, nearest first to where the target stopped. */
static void write_in_place(struct solver *solver, struct bytes stored, struct bytes wanted)
{
	struct bytes text = draft_view(solver->draft);
	for (size_t end = size_min(solver->read_end + stored.size, text.size), places = 0;
	     end >= stored.size && places < MAX_PLACES && solver->batch.text.size < MAX_BATCH_BYTES;
	     end--) {
		size_t start = end - stored.size;
		if (!bytes_equal(bytes_slice(text, start, end), stored))
			continue;
		batch_add(&solver->batch, bytes_slice(text, 0, start), wanted,
		          bytes_slice(text, end, text.size), 0);
		places++;
	}
}

static void write_substitutes(struct solver *solver, const struct comparison *comparison,
                              size_t side)
{
	if (comparison->kind == COMPARISON_STRINGS) {
		struct bytes stored = operand_text_view(&comparison->texts[side]);
		struct bytes wanted = operand_text_view(&comparison->texts[!side]);
		stored.size = wanted.size = size_min(stored.size, wanted.size);
		if (!bytes_equal(stored, wanted))
			write_in_place(solver, stored, wanted);
		return;
	}
	uint64_t stored = comparison->operands[side], wanted = comparison->operands[!side];
	uint8_t width = 1, old[sizeof stored], new[sizeof stored];
	while ((stored | wanted) > width_mask(width))
		width *= 2;
	for (int is_big_endian = 0; is_big_endian <= (width > 1); is_big_endian++) {
		field_write(old, (struct field_format){ width, is_big_endian }, stored);
		field_write(new, (struct field_format){ width, is_big_endian }, wanted);
		write_in_place(solver, (struct bytes){ old, width }, (struct bytes){ new, width });
	}
}

/* This needs no taint, so it reaches a checksum or a length at any distance from what it covers. */
static void list_substitutes(struct solver *solver, const struct trace *trace)
{
	size_t left = SUBSTITUTED_COMPARISONS * solver->effort;
	uint32_t last_site = UINT32_MAX;
	batch_clear(&solver->batch);
	for (size_t i = size_min(trace->before_complaint, trace->count); i-- > 0 && left > 0;) {
		const struct comparison *comparison = &trace->comparisons[i];
		if (comparison->site == last_site || comparison->kind == COMPARISON_MASK ||
		    (comparison->kind != COMPARISON_STRINGS &&
		     comparison->operands[0] == comparison->operands[1]))
			continue;
		last_site = comparison->site;
		left--;
		write_substitutes(solver, comparison, 0);
		if (!comparison->is_constant)
			write_substitutes(solver, comparison, 1);
	}
}

/* SIZE_MAX if the text loses too much. A file that is cut back to its header is often valid, once
 * its size has been mended. */
static size_t distance_of(const struct solver *solver, struct bytes text)
{
	struct draft trial = { 0 };
	draft_copy(&trial, solver->draft);
	draft_become(&trial, text);
	size_t distance = draft_lost(&trial) > solver->max_loss
	                          ? SIZE_MAX
	                          : draft_lost(&trial) + draft_added(&trial);
	draft_finish(&trial);
	return distance;
}

static void on_trace(void *context, const struct batch *batch, size_t index,
                     const struct trace *trace)
{
	struct solver *solver = context;
	size_t progress = trace->end == TRACE_ACCEPTED
	                          ? SIZE_MAX
	                          : features_progress(&solver->tracing.features);
	if (trace->end == TRACE_CUT_SHORT || progress <= solver->progress ||
	    progress < solver->winner_progress)
		return;
	struct bytes text = batch_text(batch, index);
	size_t distance = distance_of(solver, text);
	if (distance == SIZE_MAX ||
	    (progress == solver->winner_progress && distance >= solver->winner_distance))
		return;
	solver->winner_progress = progress;
	solver->winner_distance = distance;
	solver->winner.size = 0;
	buffer_append(&solver->winner, text);
}

static void race(struct solver *solver)
{
	struct bytes text = draft_view(solver->draft);
	tracing_run(&solver->tracing, &solver->batch, &text,
	            (struct trace_listener){ on_trace, solver });
	traced_finds_finish(&solver->tracing.finds);
}

static void race_solutions(struct solver *solver, size_t start)
{
	struct goal goals[MAX_LAST_GOALS];
	if (!taint_measure(&solver->taint, &solver->tracing, draft_view(solver->draft), start,
	                   TAINTED_BYTES * solver->effort, solver->rng))
		return;
	/* With the checksums that the taint has shown, the text may mend as it is. */
	batch_clear(&solver->batch);
	batch_add(&solver->batch, draft_view(solver->draft), NO_BYTES, NO_BYTES, 0);
	solutions_write_sizes(&solver->taint, solver->query.room, &solver->batch);
	race(solver);
	size_t count = advance_last_goals(&solver->taint, goals);
	for (size_t i = 0, byte; i < count; i++) {
		batch_clear(&solver->batch);
		solutions_write(&goals[i], true, &solver->batch);
		if (solutions_need_sweep(&goals[i], &byte) &&
		    goals[i].taint->text.size * (UINT8_MAX + 1) < MAX_BATCH_BYTES)
			solutions_write_sweep(&goals[i], byte, &solver->batch);
		race(solver);
	}
}

static void race_padding(struct solver *solver)
{
	struct buffer padded = { 0 };
	buffer_append(&padded, draft_view(solver->draft));
	advance_pad(&solver->tracing, &padded, solver->rng);
	batch_clear(&solver->batch);
	batch_add(&solver->batch, buffer_view(&padded), NO_BYTES, NO_BYTES, 0);
	race(solver);
	buffer_finish(&padded);
}

static bool step(struct solver *solver)
{
	struct bytes text = draft_view(solver->draft);
	struct trace trace;
	if (!trace_to_the_end(solver, text, &trace))
		return false;
	features_read(&solver->tracing.features, &trace);
	solver->progress = features_progress(&solver->tracing.features);
	solver->fingerprint = fingerprint_of(&trace);
	solver->winner_progress = 0;
	find_read_end(solver);
	if (!trace_text(solver, text, &trace))
		return false;
	list_substitutes(solver, &trace);
	race(solver);

	size_t start = solver->read_end - size_min(solver->read_end, WINDOW_BYTES);
	for (size_t i = 0; i < TAINT_ATTEMPTS && solver->winner_progress != SIZE_MAX; i++)
		if (i == 0 || solver->winner_progress == 0)
			race_solutions(solver, start);
	/* A header may say what is wanted of the rest. */
	for (size_t i = 0; i < TAINT_ATTEMPTS && solver->winner_progress == 0 && start > 0; i++)
		race_solutions(solver, 0);
	if (solver->winner_progress == 0)
		race_padding(solver);
	if (solver->winner_progress > 0)
		draft_become(solver->draft, buffer_view(&solver->winner));
	return solver->winner_progress > 0;
}

bool compare_and_mend(struct prober *prober, struct observer observer, struct draft *draft,
                      size_t effort, size_t max_loss, struct rng *rng)
{
	struct solver solver = {
		prober, draft, rng, effort, max_loss, .tracing = { &solver.query, observer },
	};
	query_init(&solver.query, prober->validator,
	           &(struct query_limits){ .max_len = RUN_MAX_INPUT_BYTES });
	bool is_valid = false;
	for (size_t steps = 0; steps <= MAX_STEPS * effort; steps++) {
		/* This also shows the observer the code that the last step has opened up. */
		is_valid = prober_ask_one(prober, draft_view(draft)).kind == VERDICT_COMPLETE;
		if (is_valid || steps == MAX_STEPS * effort || !step(&solver))
			break;
	}
	prober->stopped = prober->stopped || solver.query.stopped;
	buffer_finish(&solver.winner);
	hash_map_finish(&solver.muted);
	batch_finish(&solver.batch);
	taint_finish(&solver.taint);
	tracing_finish(&solver.tracing);
	query_finish(&solver.query);
	return is_valid;
}
