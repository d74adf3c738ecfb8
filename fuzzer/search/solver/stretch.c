#include "search/solver/stretch.h"

#include <stdlib.h>

#include "base/alloc.h"

#define MAX_LENGTHS 32 /* the last that the run uses */
#define TRIED_LENGTHS 3
/* How far a record may end from where its length would put it, if that were counted from the
 * length itself: a header and a footer may be counted in or left out. */
#define SLACK_BYTES 12
#define MAX_PROBES (TRIED_LENGTHS * (2 * SLACK_BYTES + 1) * 2)
#define COUNTED_STEPS 8
#define MEASURED_COMPARISONS 2

/* The lowest byte of a number that the target compares with something other than a constant. */
struct length {
	size_t at;
	uint8_t step;  /* the least change that it was seen to bear, as for an alignment */
	bool is_bound; /* it is in an order, and not only in an equality, as a copy is */
};

struct stretch {
	size_t at;
	uint32_t lengths; /* a bit for each that changes */
	uint8_t step;
};

struct stretching {
	const struct taint *taint;
	const struct features *features;
	struct rng *rng;
	struct length lengths[MAX_LENGTHS]; /* the last to be used is first */
	size_t length_count;
	struct stretch probes[MAX_PROBES];
	size_t best;                   /* of the probes */
	const struct comparison *last; /* that the text has a part in */
	bool best_repeats_last;
	size_t ties;
};

static void list_lengths(struct stretching *stretching, const struct checksums *checksums)
{
	const struct taint *taint = stretching->taint;
	for (size_t i = taint->influence_count; i-- > 0;) {
		const struct influence *influence = &taint->influences[i];
		const struct comparison *comparison = &taint->comparisons[influence->comparison];
		uint8_t step = (uint8_t)abs(influence->step);
		if (influence->comparison >= taint->trace.before_complaint ||
		    comparison->kind > COMPARISON_ORDER || comparison->is_constant ||
		    (influence->move != step && influence->move != -step) ||
		    influence->byte + taint->text.data[influence->byte] >
		            taint->text.size + 2 * SLACK_BYTES ||
		    checksums_know(checksums, comparison->site))
			continue;
		size_t k = 0;
		while (k < stretching->length_count && stretching->lengths[k].at != influence->byte)
			k++;
		if (k == MAX_LENGTHS)
			return;
		struct length *length = &stretching->lengths[k];
		stretching->length_count += k == stretching->length_count;
		*length =
			(struct length){ influence->byte,
			                 length->step && length->step < step ? length->step : step,
			                 length->is_bound || comparison_is_order(comparison) };
	}
}

/* The length, and any copy of it after the place. */
static uint32_t with_copies(const struct stretching *stretching, size_t index, size_t at)
{
	const uint8_t *text = stretching->taint->text.data;
	uint32_t bits = UINT32_C(1) << index;
	for (size_t i = 0; i < stretching->length_count; i++) {
		const struct length *other = &stretching->lengths[i];
		if (other->at >= at && text[other->at] == text[stretching->lengths[index].at])
			bits |= UINT32_C(1) << i;
	}
	return bits;
}

/* The other lengths that may reach as far as the place. */
static uint32_t outer_lengths(const struct stretching *stretching, size_t at)
{
	const uint8_t *text = stretching->taint->text.data;
	size_t gap = 1 + rng_below(stretching->rng, SLACK_BYTES);
	uint32_t bits = 0;
	for (size_t i = 0; i < stretching->length_count; i++) {
		const struct length *other = &stretching->lengths[i];
		if (other->is_bound && other->at < at && text[other->at] > 0 &&
		    other->at + gap + text[other->at] >= at)
			bits |= with_copies(stretching, i, at);
	}
	return bits;
}

/* Replaces the bytes from start to end by `added` of the filler. */
static void write_resized(const struct stretching *stretching, struct stretch stretch, size_t start,
                          size_t end, size_t added, uint8_t filler, struct batch *batch)
{
	struct bytes text = buffer_view(&stretching->taint->text);
	size_t change = added - (end - start);
	for (size_t i = 0; i < stretching->length_count; i++) {
		size_t at = stretching->lengths[i].at;
		if (stretch.lengths >> i & 1 &&
		    ((at >= start && at < end) || text.data[at] + change > UINT8_MAX))
			return;
	}
	batch_write(batch, bytes_slice(text, 0, start));
	for (size_t i = 0; i < added; i++)
		buffer_append_byte(&batch->text, filler);
	batch_write(batch, bytes_from(text, end));
	for (size_t i = 0; i < stretching->length_count; i++) {
		size_t at = stretching->lengths[i].at;
		if (stretch.lengths >> i & 1)
			batch->text.data[batch->open + at + (at < start ? 0 : change)] =
				(uint8_t)(text.data[at] + change);
	}
	batch_end(batch, 0);
}

static void write_probe(struct stretching *stretching, struct stretch probe, struct batch *batch)
{
	stretching->probes[batch->count] = probe;
	write_resized(stretching, probe, probe.at, probe.at, probe.step, 1, batch);
}

static void write_probes(struct stretching *stretching, size_t last_read, struct batch *batch)
{
	struct bytes text = buffer_view(&stretching->taint->text);
	for (size_t i = 0, tried = 0; i < stretching->length_count && tried < TRIED_LENGTHS; i++) {
		const struct length *length = &stretching->lengths[i];
		if (!length->is_bound)
			continue;
		tried++;
		size_t end = length->at + text.data[length->at];
		for (size_t at = size_max(size_max(length->at, last_read) + 1,
		                          end - size_min(end, SLACK_BYTES));
		     at <= size_min(end + SLACK_BYTES, text.size); at++) {
			uint32_t own = with_copies(stretching, i, at);
			uint32_t all = own | outer_lengths(stretching, at);
			write_probe(stretching, (struct stretch){ at, own, length->step }, batch);
			if (all != own)
				write_probe(stretching, (struct stretch){ at, all, length->step },
				            batch);
		}
	}
}

static size_t count_alike(const struct trace *trace, const struct comparison *model)
{
	size_t count = 0;
	for (const struct comparison *each = trace->comparisons;
	     each < trace->comparisons + trace->before_complaint; each++)
		count += each->site == model->site && (each->kind == COMPARISON_STRINGS ||
		                                       (each->operands[0] == model->operands[0] &&
		                                        each->operands[1] == model->operands[1]));
	return count;
}

/* The best place leaves what was read last as it is. That cannot be if it is the length itself. */
static void on_probe(void *context, const struct batch *batch, size_t index,
                     const struct trace *trace)
{
	(void)batch;
	struct stretching *stretching = context;
	const struct taint *taint = stretching->taint;
	bool repeats_last = count_alike(trace, stretching->last) >=
	                    count_alike(&taint->trace, stretching->last);
	if (trace->end == TRACE_CUT_SHORT ||
	    (!repeats_last && (stretching->best_repeats_last ||
	                       features_progress(stretching->features) < taint->progress)))
		return;
	if (repeats_last && !stretching->best_repeats_last)
		stretching->ties = 0;
	stretching->best_repeats_last = repeats_last;
	if (rng_one_in(stretching->rng, ++stretching->ties))
		stretching->best = index;
}

/* Longer by at least so many bytes, and shorter on either side of the place. */
static void write_changed_by(const struct stretching *stretching, uint64_t least,
                             struct batch *batch)
{
	static const uint8_t fillers[] = { 0, 1, 'L' };
	struct stretch stretch = stretching->probes[stretching->best];
	if (least == 0 || least > UINT8_MAX)
		return;
	size_t size = (least + stretch.step - 1) / stretch.step * stretch.step;
	for (size_t i = 0; i < COUNT_OF(fillers); i++)
		write_resized(stretching, stretch, stretch.at, stretch.at, size, fillers[i], batch);
	if (size <= stretch.at)
		write_resized(stretching, stretch, stretch.at - size, stretch.at, 0, 0, batch);
	if (stretch.at + size <= stretching->taint->text.size)
		write_resized(stretching, stretch, stretch.at, stretch.at + size, 0, 0, batch);
}

void stretch_write(const struct goal *last, struct tracing *tracing, struct rng *rng,
                   struct batch *batch)
{
	const struct taint *taint = last->taint;
	struct stretching stretching = { taint, &tracing->features, rng,
		                         .last = goal_comparison(last) };
	struct bytes text = buffer_view(&taint->text);
	struct batch probes = { 0 };
	list_lengths(&stretching, &tracing->checksums);
	write_probes(&stretching, last->sides[last->sides[0].count == 0].items[0].byte, &probes);
	tracing_run(tracing, &probes, &text, (struct trace_listener){ on_probe, &stretching });
	batch_finish(&probes);
	if (stretching.ties == 0)
		return;
	for (size_t steps = 1; steps <= COUNTED_STEPS; steps++)
		write_changed_by(&stretching, steps * stretching.probes[stretching.best].step,
		                 batch);
	/* What the record lacks, or has left over, mostly shows in the last comparisons. */
	size_t end = taint->trace.before_complaint;
	for (size_t i = end - size_min(end, MEASURED_COMPARISONS); i < end; i++) {
		if (taint->comparisons[i].kind == COMPARISON_STRINGS)
			continue;
		const uint64_t *operands = taint->comparisons[i].operands;
		uint64_t distance = operands[0] > operands[1] ? operands[0] - operands[1]
		                                              : operands[1] - operands[0];
		write_changed_by(&stretching, distance, batch);
		write_changed_by(&stretching, distance + 1, batch);
	}
}
