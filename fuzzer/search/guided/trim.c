#include "search/guided/trim.h"

#include "base/bits.h"
#include "base/word.h"
#include "search/guided/spans.h"

#define MAX_ROUNDS 24
#define LINES_FROM_BYTES 256
#define PATIENCE 2 /* batches in a row in which no candidate will do */

static void propose_cut(struct bytes text, struct slate *slate, struct rng *rng)
{
	size_t size =
		1 + rng_below(rng, (text.size - 1) >> rng_below(rng, bit_length(text.size - 1)));
	size_t start = rng_one_in(rng, 4) ? text.size - size : rng_below(rng, text.size - size + 1);
	size_t end = start + size;
	if (word_boundary(text, start) < word_boundary(text, end) && !rng_one_in(rng, 4)) {
		start = word_boundary(text, start);
		end = word_boundary(text, end);
	}
	if (end - start < text.size)
		slate_add(slate, bytes_slice(text, 0, start), NO_BYTES,
		          bytes_slice(text, end, text.size), 0);
}

/* From all of a long text down to a sixteenth, since smaller cuts would cost as much to test. */
static void propose_lines(struct bytes text, struct slate *slate, struct rng *rng)
{
	size_t most = text.size >> rng_below(rng, 4), size = most - rng_below(rng, most / 2);
	size_t start = rng_below(rng, text.size - size + 1);
	if (rng_one_in(rng, 3))
		start = rng_one_in(rng, 2) ? 0 : text.size - size;
	struct span span = span_of_lines(text, start, size);
	if (span.end - span.start < text.size)
		slate_add(slate, bytes_slice(text, 0, span.start), NO_BYTES,
		          bytes_slice(text, span.end, text.size), 0);
}

static size_t count_above_one(struct bytes text)
{
	size_t count = 0;
	for (size_t i = 0; i < text.size; i++)
		count += text.data[i] > 1;
	return count;
}

/* In a binary format, 0 and 1 are the values least likely to be wrong in some way that shows later.
 */
static void propose_plainer(struct bytes text, struct slate *slate, struct rng *rng)
{
	size_t start = rng_below(rng, text.size);
	for (size_t draw = 0; draw < TRIM_BATCH && text.data[start] <= 1; draw++)
		start = rng_below(rng, text.size);
	size_t size = 1 + rng_below(rng, (text.size - start) >>
	                                         rng_below(rng, bit_length(text.size - start)));
	slate_write(slate, text);
	uint8_t *span = slate->text.data + slate->open + start;
	memset(span, 0, size);
	span[rng_one_in(rng, 2) ? 0 : size - 1] = rng_one_in(rng, 3);
	slate_end(slate, 0);
}

static bool is_better(struct bytes a, struct bytes b)
{
	return a.size != b.size ? a.size < b.size : count_above_one(a) < count_above_one(b);
}

void trim(struct buffer *text, struct trim_test test, struct rng *rng)
{
	struct slate slate = { 0 };
	for (size_t round = 0, failures = 0;
	     round < MAX_ROUNDS && failures < PATIENCE && text->size > 1; round++) {
		slate_clear(&slate);
		bool is_text = !is_binary(buffer_view(text));
		for (size_t i = 0; i < size_min(TRIM_BATCH, text->size); i++) {
			if (!is_text && i % 2)
				propose_plainer(buffer_view(text), &slate, rng);
			else if (is_text && i > 0 && text->size >= LINES_FROM_BYTES)
				propose_lines(buffer_view(text), &slate, rng);
			else
				propose_cut(buffer_view(text), &slate, rng);
		}
		bool keeps[TRIM_BATCH] = { false };
		test.test(test.context, &slate, keeps);
		failures++;
		for (size_t i = 0; i < slate.count; i++) {
			if (keeps[i] && is_better(slate_text(&slate, i), buffer_view(text))) {
				text->size = 0;
				buffer_append(text, slate_text(&slate, i));
				failures = 0;
			}
		}
	}
	slate_finish(&slate);
}
