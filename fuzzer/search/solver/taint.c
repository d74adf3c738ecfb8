#include "search/solver/taint.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/ascii.h"

#define MAX_BYTES 1024
#define MAX_INFLUENCES 32768
/* In a long text, stretches of this size are tried first, to pass over those that nothing reads. */
#define STRETCH_BYTES 8
#define LONG_TEXT_BYTES 48
#define FLIP_ROUNDS 3
#define LOWEST_BIT 0x01 /* which disturbs a run least */
#define ALIGNED_BIT 0x04
#define SHIFTED_BIT 0x10
#define STRETCH_FLIP 0x11
#define MAX_DETOUR 40 /* comparisons */
#define MAX_DETOURS 3
#define LEAST_SUMMED_BYTES 4
#define MAX_TRAILER_BYTES 24

struct measuring {
	struct taint *taint;
	const struct tracing *tracing;
	struct rng *rng;
	size_t start;
	size_t max_bytes;
	bool is_traced;
	size_t longer_progress;  /* the best with one more byte */
	size_t size_check;       /* the comparison that one more byte fails at once, plus one */
	bool is_read[MAX_BYTES]; /* it, or its stretch, has changed the trace */
	uint8_t next_flip[MAX_BYTES];
};

void taint_finish(struct taint *taint)
{
	buffer_finish(&taint->text);
	free(taint->comparisons);
	free(taint->texts);
	free(taint->influences);
}

static void keep_trace(void *context, const struct batch *batch, size_t index,
                       const struct trace *trace)
{
	struct measuring *measuring = context;
	struct taint *taint = measuring->taint;
	size_t text_count = 0;
	for (size_t i = 0; i < trace->count; i++)
		text_count += trace->comparisons[i].kind == COMPARISON_STRINGS ? 2 : 0;
	taint->comparisons = alloc_reserve(taint->comparisons, &taint->comparison_capacity,
	                                   trace->count + 1, sizeof *taint->comparisons);
	taint->texts = alloc_reserve(taint->texts, &taint->text_capacity, text_count + 1,
	                             sizeof *taint->texts);
	struct operand_text *texts = taint->texts;
	for (size_t i = 0; i < trace->count; i++) {
		taint->comparisons[i] = trace->comparisons[i];
		if (trace->comparisons[i].kind != COMPARISON_STRINGS)
			continue;
		taint->comparisons[i].texts =
			memcpy(texts, trace->comparisons[i].texts, 2 * sizeof *texts);
		texts += 2;
	}
	taint->trace = *trace;
	taint->trace.comparisons = taint->comparisons;
	taint->progress = features_progress(&measuring->tracing->features);
	buffer_set(&taint->text, batch_text(batch, index));
	measuring->is_traced = trace->end != TRACE_CUT_SHORT;
}

/* False if the operand is the same in both. */
static bool find_move(const struct comparison *before, const struct comparison *after, size_t side,
                      int64_t *move)
{
	if (before->kind != COMPARISON_STRINGS) {
		*move = width_signed(after->operands[side] - before->operands[side], before->width);
		return *move != 0;
	}
	const struct operand_text *old = &before->texts[side], *new = &after->texts[side];
	size_t at = bytes_common_start(operand_text_view(old), operand_text_view(new));
	*move = (int64_t)at;
	return at < old->size || at < new->size;
}

enum difference {
	TRACES_SAME,
	TRACES_DIFFER,
	TRACES_PART, /* at a comparison that other values than the original's would pass too */
	TRACES_PART_AT_MASK,
};

static enum difference parting_after(const struct comparison *last)
{
	bool is_exact = last->kind == COMPARISON_STRINGS
	                        ? last->outcome
	                        : last->kind == COMPARISON_EQUALITY &&
	                                  last->operands[0] == last->operands[1];
	if (last->kind == COMPARISON_MASK)
		return TRACES_PART_AT_MASK;
	return is_exact ? TRACES_DIFFER : TRACES_PART;
}

/* How many comparisons of `longer` to pass over, for it to go on as `shorter` does; or 0. */
static size_t find_detour(const struct comparison *longer, size_t longer_count,
                          const struct comparison *shorter, size_t shorter_count)
{
	for (size_t size = 1; size < size_min(longer_count, MAX_DETOUR); size++) {
		size_t matched = 0,
		       wanted = size_min(size_min(shorter_count, longer_count - size), 2);
		while (matched < wanted && longer[size + matched].site == shorter[matched].site)
			matched++;
		if (matched == wanted)
			return size;
	}
	return 0;
}

/* A changed length makes a loop go round more or less often, and what follows is the same again.
 * Moves one of the places past the difference, if the comparison before them may be such a loop's.
 */
static bool rejoin(const struct trace *original, size_t *i, const struct trace *changed, size_t *k)
{
	const struct comparison *before = &original->comparisons[*i],
				*after = &changed->comparisons[*k];
	if (before[-1].kind == COMPARISON_STRINGS ||
	    (before[-1].is_constant && before[-1].operands[1] > 1))
		return false;
	size_t added = find_detour(after, changed->count - *k, before, original->count - *i);
	size_t removed = find_detour(before, original->count - *i, after, changed->count - *k);
	if (added && (!removed || added <= removed))
		*k += added;
	else
		*i += removed;
	return added || removed;
}

/* Notes each operand that has moved, unless step is 0. Returns whether any has. */
static bool compare_operands(struct taint *taint, size_t place, const struct comparison *after,
                             size_t byte, int step)
{
	bool differs = false;
	for (uint8_t side = 0; side < 2; side++) {
		int64_t move;
		if (!find_move(&taint->comparisons[place], after, side, &move))
			continue;
		differs = true;
		if (step == 0 || taint->influence_count == MAX_INFLUENCES)
			continue;
		taint->influences =
			alloc_reserve(taint->influences, &taint->influence_capacity,
		                      taint->influence_count + 1, sizeof *taint->influences);
		taint->influences[taint->influence_count++] =
			(struct influence){ (uint32_t)place, (uint32_t)byte, move, (int16_t)step,
			                    side };
	}
	return differs;
}

/* Follows both traces until they part for good. */
static enum difference compare_traces(const struct measuring *measuring,
                                      const struct trace *changed, size_t byte, int step)
{
	struct taint *taint = measuring->taint;
	const struct checksums *checksums = &measuring->tracing->checksums;
	const struct trace *original = &taint->trace;
	bool differs = original->count != changed->count || original->end != changed->end;
	bool ends_alike = original->end == changed->end && original->lines == changed->lines;
	size_t detours = 0, i = 0;
	for (size_t k = 0; i < original->count && k < changed->count; i++, k++) {
		const struct comparison *before = &original->comparisons[i];
		if (before->site != changed->comparisons[k].site &&
		    (i == 0 || !ends_alike || detours++ == MAX_DETOURS ||
		     !rejoin(original, &i, changed, &k)))
			return i > 0 ? parting_after(before - 1) : TRACES_DIFFER;
		/* A mended checksum moves with every byte, whether or not anything reads it. */
		uint32_t site = original->comparisons[i].site;
		differs |= compare_operands(taint, i, &changed->comparisons[k], byte, step) &&
		           (site + 1 == checksums->exempt_site || !checksums_know(checksums, site));
	}
	/* A silent target may exit without one more comparison. */
	if (i > 0 && i < original->count)
		return parting_after(&original->comparisons[i - 1]);
	return differs || detours > 0 ? TRACES_DIFFER : TRACES_SAME;
}

static void on_stretch(void *context, const struct batch *batch, size_t index,
                       const struct trace *trace)
{
	struct measuring *measuring = context;
	size_t at = batch->items[index].tag - measuring->start;
	memset(measuring->is_read + at, compare_traces(measuring, trace, 0, 0) != TRACES_SAME,
	       STRETCH_BYTES);
}

/* If the first change turns the run off its path, as the edge of a range does, one the other way
 * may not. If a mask turns it off, the field may have to be a multiple of 4 or 8. If it moves
 * nothing, the field may be shifted, or be looked up in a table of letters. */
static uint8_t next_flip(uint8_t byte, uint8_t last_flip, enum difference difference)
{
	if (difference == TRACES_SAME)
		return last_flip == LOWEST_BIT ? SHIFTED_BIT : byte ^ (is_letter(byte) ? 0 : 'a');
	if (difference == TRACES_PART_AT_MASK &&
	    (last_flip == LOWEST_BIT || last_flip == ALIGNED_BIT))
		return last_flip == LOWEST_BIT ? ALIGNED_BIT : 2 * ALIGNED_BIT;
	if (difference == TRACES_DIFFER || last_flip != LOWEST_BIT)
		return 0;
	return byte == 0 ? 2 : byte ^ (uint8_t)(byte % 2 ? byte + 1 : byte - 1);
}

static void on_byte(void *context, const struct batch *batch, size_t index,
                    const struct trace *trace)
{
	struct measuring *measuring = context;
	struct taint *taint = measuring->taint;
	size_t at = batch->items[index].tag;
	uint8_t byte = taint->text.data[at], *flip = &measuring->next_flip[at - measuring->start];
	int step = batch_text(batch, index).data[at] - byte;
	/* With no step, the byte is in a checksum, and has been mended. */
	*flip = step ? next_flip(byte, *flip, compare_traces(measuring, trace, at, step)) : 0;
}

/* The place, plus one, of an equality which the original passes and at which a run that is one byte
 * longer ends; or 0. The test at the end of a loop over records is no such thing, since the longer
 * run goes round again. */
static size_t find_size_check(const struct taint *taint, const struct trace *longer)
{
	if (longer->end != TRACE_REJECTED || longer->before_complaint == 0)
		return 0;
	const struct comparison *after = &longer->comparisons[longer->before_complaint - 1];
	/* The places differ if the whole input has been summed by then, but the visits do not. */
	size_t visits = 0, end = 0;
	for (size_t i = 0; i < longer->before_complaint; i++)
		visits += longer->comparisons[i].site == after->site;
	while (visits > 0 && end < taint->trace.before_complaint)
		visits -= taint->comparisons[end++].site == after->site;
	if (end >= taint->trace.before_complaint)
		return 0;
	const struct comparison *before = &taint->comparisons[end - 1];
	bool is_check = before->kind == COMPARISON_EQUALITY && !before->is_constant &&
	                before->operands[0] == before->operands[1] &&
	                after->operands[0] + after->operands[1] == 2 * before->operands[0] + 1;
	return is_check ? end : 0;
}

static void on_longer(void *context, const struct batch *batch, size_t index,
                      const struct trace *trace)
{
	struct measuring *measuring = context;
	struct taint *taint = measuring->taint;
	size_t trailer_size = batch->items[index].tag;
	size_t progress = features_progress(&measuring->tracing->features);
	if (trailer_size == 0)
		measuring->size_check = find_size_check(taint, trace);
	bool is_better =
		progress >= taint->progress && (measuring->longer_progress < taint->progress ||
	                                        trailer_size < taint->trailer_size);
	if (trailer_size > 0 && !is_better)
		return;
	measuring->longer_progress = progress;
	taint->trailer_size = trailer_size;
	taint->size_influence_count = 0;
	size_t first = taint->influence_count;
	compare_traces(measuring, trace, taint->text.size, 1);
	while (taint->influence_count > first) {
		struct influence influence = taint->influences[--taint->influence_count];
		if (influence.comparison < taint->trace.before_complaint &&
		    labs(influence.move) == 1 &&
		    taint->comparisons[influence.comparison].kind != COMPARISON_STRINGS &&
		    taint->size_influence_count < MAX_SIZE_INFLUENCES)
			taint->size_influences[taint->size_influence_count++] = influence;
	}
}

/* If a byte at the end sets a rejected run back, and an earlier one does not, a trailer lies
 * between. */
static void lengthen(struct measuring *measuring, struct tracing *tracing, struct batch *batch)
{
	const struct taint *taint = measuring->taint;
	struct bytes text = buffer_view(&taint->text), zero = { &(uint8_t){ 0 }, 1 };
	struct trace_listener listener = { on_longer, measuring };
	batch_clear(batch);
	batch_add(batch, text, zero, NO_BYTES, 0);
	tracing_run(tracing, batch, &text, listener);
	if (measuring->longer_progress >= taint->progress || taint->trace.end == TRACE_ACCEPTED)
		return;
	batch_clear(batch);
	for (size_t size = 1; size < size_min(text.size, MAX_TRAILER_BYTES); size++)
		batch_add(batch, bytes_slice(text, 0, text.size - size), zero,
		          bytes_from(text, text.size - size), size);
	tracing_run(tracing, batch, &text, listener);
}

static void add_flipped(struct batch *batch, struct bytes text, size_t start, size_t end,
                        uint8_t bits)
{
	batch_write(batch, text);
	uint8_t *copy = batch->text.data + batch->open;
	for (size_t at = start; at < end; at++)
		copy[at] ^= bits;
	batch_end(batch, start);
}

static uint64_t order_of(const struct influence *influence)
{
	return (uint64_t)influence->comparison << 33 | (uint64_t)influence->side << 32 |
	       influence->byte;
}

static int compare_influences(const void *first, const void *second)
{
	const struct influence *a = first, *b = second;
	if (order_of(a) != order_of(b))
		return order_of(a) < order_of(b) ? -1 : 1;
	return abs(a->step) - abs(b->step);
}

/* Of a byte that was changed twice, the smaller step stays. */
static void sort_influences(struct taint *taint)
{
	struct influence *items = taint->influences;
	if (taint->influence_count == 0)
		return;
	qsort(items, taint->influence_count, sizeof *items, compare_influences);
	size_t last = 0;
	for (size_t i = 1; i < taint->influence_count; i++)
		if (order_of(&items[i]) != order_of(&items[last]))
			items[++last] = items[i];
	taint->influence_count = last + 1;
}

void taint_next(const struct taint *taint, size_t *at, struct influences sides[2])
{
	const struct influence *end = taint->influences + taint->influence_count;
	const struct influence *next = taint->influences + *at;
	uint32_t comparison = next->comparison;
	for (uint8_t side = 0; side < 2; side++) {
		sides[side].items = next;
		while (next < end && next->comparison == comparison && next->side == side)
			next++;
		sides[side].count = (size_t)(next - sides[side].items);
	}
	*at = (size_t)(next - taint->influences);
}

/* Whether the bytes that move an operand are one integer. Sets the format and the bias. */
static bool find_field(struct bytes text, struct influences stored, uint64_t operand,
                       struct checksum *checksum)
{
	struct field_format *format = &checksum->format;
	const struct influence *first = stored.items, *last = first + stored.count - 1;
	if (stored.count == 0 || stored.count > sizeof operand ||
	    last->byte - first->byte + 1 != stored.count)
		return false;
	*format = (struct field_format){ (uint8_t)stored.count, last->move == last->step };
	checksum->bias = operand - field_read(text.data + first->byte, *format);
	return format->is_big_endian || first->move == first->step;
}

/* Whether several bytes in a row each move the operand in a way of their own. A count or an error
 * code also depends on many bytes, but all move it alike. */
static bool is_sum(struct influences computed)
{
	size_t run = 1;
	for (size_t i = 1; i < computed.count && run < LEAST_SUMMED_BYTES; i++) {
		const struct influence *last = &computed.items[i - 1], *next = last + 1;
		bool is_own = next->move != last->move ||
		              (next->step == last->step && labs(next->move) == labs(next->step)) ||
		              labs(next->move) > UINT8_MAX;
		run = next->byte == last->byte + 1 && is_own ? run + 1 : 1;
	}
	return run == LEAST_SUMMED_BYTES;
}

/* The length of a last record also adds up to the size, but it has been used by then. To be summed
 * is no use. */
static bool is_used_before(const struct taint *taint, const struct checksums *checksums,
                           const struct influence *use)
{
	for (const struct influence *other = taint->influences; other->comparison < use->comparison;
	     other++)
		if (other->byte == use->byte &&
		    !taint->comparisons[other->comparison].is_constant &&
		    !checksums_know(checksums, taint->comparisons[other->comparison].site))
			return true;
	return false;
}

static void learn_checksums(const struct taint *taint, size_t size_check,
                            struct checksums *checksums)
{
	for (size_t at = 0; at < taint->influence_count;) {
		size_t place = taint->influences[at].comparison;
		const struct comparison *comparison = &taint->comparisons[place];
		struct influences sides[2];
		taint_next(taint, &at, sides);
		for (uint8_t side = 0; side < 2 && comparison->kind == COMPARISON_EQUALITY;
		     side++) {
			struct checksum checksum = { comparison->site, .stored_side = side };
			if (!find_field(buffer_view(&taint->text), sides[side],
			                comparison->operands[side], &checksum))
				continue;
			bool is_size = place + 1 == size_check && sides[!side].count == 0 &&
			               !is_used_before(taint, checksums,
			                               &sides[side].items[sides[side].count - 1]);
			checksum.place = is_size ? sides[side].items[0].byte + 1 : 0;
			if (is_size ||
			    (checksum.bias == 0 && sides[!side].count > sides[side].count &&
			     is_sum(sides[!side])))
				checksums_add(checksums, checksum);
		}
	}
}

/* Keeps the last few stretches that are read, where the target has stopped, and a random choice of
 * the others, the first by preference. */
static void thin_out(struct measuring *measuring)
{
	size_t read[MAX_BYTES / STRETCH_BYTES];
	size_t count = 0, limit = measuring->max_bytes / STRETCH_BYTES;
	for (size_t at = 0; at < MAX_BYTES; at += STRETCH_BYTES) {
		read[count] = at;
		count += measuring->is_read[at];
	}
	for (; count > limit; count--) {
		size_t choices = count - limit / 3;
		size_t dropped = size_max(rng_below(measuring->rng, choices),
		                          rng_below(measuring->rng, choices));
		memset(measuring->is_read + read[dropped], 0, STRETCH_BYTES);
		memmove(read + dropped, read + dropped + 1, (count - dropped - 1) * sizeof *read);
	}
}

static void flip_bytes(struct measuring *measuring, struct tracing *tracing, struct batch *batch)
{
	struct taint *taint = measuring->taint;
	struct bytes text = buffer_view(&taint->text);
	size_t start = measuring->start, end = size_min(text.size, start + MAX_BYTES);
	/* If a checksum could not be mended, its field is among what has to be found. */
	size_t failure = checksums_first_failure(&tracing->checksums, &taint->trace);
	tracing->checksums.exempt_site =
		failure < taint->trace.count ? taint->comparisons[failure].site + 1 : 0;
	lengthen(measuring, tracing, batch);

	memset(measuring->is_read, end - start < LONG_TEXT_BYTES, end - start);
	batch_clear(batch);
	for (size_t at = start; end - start >= LONG_TEXT_BYTES && at < end; at += STRETCH_BYTES)
		add_flipped(batch, text, at, size_min(at + STRETCH_BYTES, end), STRETCH_FLIP);
	tracing_run(tracing, batch, &text, (struct trace_listener){ on_stretch, measuring });

	thin_out(measuring);
	memset(measuring->next_flip, LOWEST_BIT, sizeof measuring->next_flip);
	for (size_t round = 0; round < FLIP_ROUNDS; round++) {
		batch_clear(batch);
		for (size_t at = start; at < end; at++)
			if (measuring->is_read[at - start] && measuring->next_flip[at - start])
				add_flipped(batch, text, at, at + 1,
				            measuring->next_flip[at - start]);
		tracing_run(tracing, batch, &text, (struct trace_listener){ on_byte, measuring });
	}
	tracing->checksums.exempt_site = 0;
}

bool taint_measure(struct taint *taint, struct tracing *tracing, struct bytes text, size_t start,
                   size_t max_bytes, struct rng *rng)
{
	/* Of a long text, some part. */
	if (text.size > start + MAX_BYTES)
		start +=
			size_min(rng_below(rng, text.size - start), text.size - start - MAX_BYTES) *
			rng_below(rng, 2);
	struct measuring measuring = { taint,     tracing,
		                       rng,       size_min(start, text.size),
		                       max_bytes, .is_traced = false };
	struct batch batch = { 0 };
	taint->influence_count = taint->size_influence_count = taint->trailer_size = 0;
	batch_add_text(&batch, text, 0);
	tracing_run(tracing, &batch, &NO_BYTES, (struct trace_listener){ keep_trace, &measuring });
	if (measuring.is_traced && taint->trace.count > 0)
		flip_bytes(&measuring, tracing, &batch);
	batch_finish(&batch);
	sort_influences(taint);
	learn_checksums(taint, measuring.size_check, &tracing->checksums);
	return measuring.is_traced;
}
