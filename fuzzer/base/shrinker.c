#include "base/shrinker.h"

#include "base/bits.h"
#include "base/hash_map.h"
#include "base/spans.h"
#include "base/word.h"

#define MAX_ROUNDS 24
#define LINES_FROM_BYTES 256
#define PATIENCE 2          /* batches in a row in which no candidate will do */
#define LONGEST_INNER_CUT 4 /* words and other bytes */

/* Up to this size every stretch and every pair is tried, which takes its square in runs. */
#define SMALL_INPUT_BYTES 96
#define SHORT_STRETCH_BYTES 8 /* above it, only stretches up to this are tried everywhere */
#define LEAST_NESTING 4
#define MAX_REMEMBERED 100000

struct shrinking {
	struct buffer *text;
	struct shrink_test test;
	struct buffer candidates[SHRINK_BATCH];
	size_t count;
	bool stopped;
};

static struct buffer *propose_cut(struct shrinking *shrinking, struct span cut)
{
	struct bytes text = buffer_view(shrinking->text);
	struct buffer *candidate = &shrinking->candidates[shrinking->count++];
	candidate->size = 0;
	buffer_append(candidate, bytes_slice(text, 0, cut.start));
	buffer_append(candidate, bytes_slice(text, cut.end, text.size));
	return candidate;
}

static size_t count_above_one(const struct buffer *text)
{
	size_t count = 0;
	for (size_t i = 0; i < text->size; i++)
		count += text->data[i] > 1;
	return count;
}

static bool is_better(const struct buffer *a, const struct buffer *b)
{
	return a->size != b->size ? a->size < b->size : count_above_one(a) < count_above_one(b);
}

/* Tests what has been proposed. Returns whether one of them has replaced the text. */
static bool adopt_best(struct shrinking *shrinking)
{
	bool passes[SHRINK_BATCH] = { false }, has_adopted = false;
	if (shrinking->count > 0)
		shrinking->test.test(shrinking->test.context, shrinking->candidates,
		                     shrinking->count, passes);
	for (size_t i = 0; i < shrinking->count; i++) {
		if (passes[i] && is_better(&shrinking->candidates[i], shrinking->text)) {
			shrinking->text->size = 0;
			buffer_append(shrinking->text, buffer_view(&shrinking->candidates[i]));
			has_adopted = true;
		}
	}
	shrinking->count = 0;
	return has_adopted;
}

static void shrinking_finish(struct shrinking *shrinking)
{
	for (size_t i = 0; i < SHRINK_BATCH; i++)
		buffer_finish(&shrinking->candidates[i]);
}

static struct span pick_span(struct bytes text, struct rng *rng)
{
	size_t size =
		1 + rng_below(rng, (text.size - 1) >> rng_below(rng, bit_length(text.size - 1)));
	size_t start = rng_one_in(rng, 4) ? text.size - size : rng_below(rng, text.size - size + 1);
	struct span words = { word_boundary(text, start), word_boundary(text, start + size) };
	return words.start < words.end && !rng_one_in(rng, 4)
	               ? words
	               : (struct span){ start, start + size };
}

/* From all of a long text down to a sixteenth, since smaller cuts would cost as much to test. */
static struct span pick_lines(struct bytes text, struct rng *rng)
{
	size_t most = text.size >> rng_below(rng, 4), size = most - rng_below(rng, most / 2);
	size_t start = rng_below(rng, text.size - size + 1);
	if (rng_one_in(rng, 3))
		start = rng_one_in(rng, 2) ? 0 : text.size - size;
	return span_of_lines(text, start, size);
}

/* In a binary format, 0 and 1 are the values least likely to be wrong in some way that shows later.
 */
static void propose_plainer(struct shrinking *shrinking, struct rng *rng)
{
	struct buffer *text = propose_cut(shrinking, (struct span){ 0, 0 });
	size_t start = rng_below(rng, text->size);
	for (size_t draw = 0; draw < SHRINK_BATCH && text->data[start] <= 1; draw++)
		start = rng_below(rng, text->size);
	size_t size = 1 + rng_below(rng, (text->size - start) >>
	                                         rng_below(rng, bit_length(text->size - start)));
	memset(text->data + start, 0, size);
	text->data[start + (rng_one_in(rng, 2) ? 0 : size - 1)] = rng_one_in(rng, 3);
}

void shrink_roughly(struct buffer *text, struct shrink_test test, struct rng *rng)
{
	struct shrinking shrinking = { text, test, .count = 0 };
	for (size_t round = 0, failures = 0;
	     round < MAX_ROUNDS && failures < PATIENCE && text->size > 1; round++) {
		struct bytes view = buffer_view(text);
		bool is_text = !is_binary(view);
		for (size_t i = 0; i < size_min(SHRINK_BATCH, view.size); i++) {
			if (!is_text && i % 2) {
				propose_plainer(&shrinking, rng);
				continue;
			}
			bool takes_lines = is_text && i > 0 && view.size >= LINES_FROM_BYTES;
			struct span cut = (takes_lines ? pick_lines : pick_span)(view, rng);
			if (cut.end - cut.start < view.size)
				propose_cut(&shrinking, cut);
		}
		failures = adopt_best(&shrinking) ? 0 : failures + 1;
	}
	shrinking_finish(&shrinking);
}

/* Tries the ends first, since they take the most. */
static bool shrink_once(struct shrinking *shrinking)
{
	struct bytes text = buffer_view(shrinking->text);
	for (int is_inner = 0; is_inner <= 1; is_inner++) {
		for (size_t at = 0; at < text.size; at = unit_end(text, at)) {
			if (shrinking->count + LONGEST_INNER_CUT > SHRINK_BATCH &&
			    adopt_best(shrinking))
				return true;
			if (!is_inner) {
				propose_cut(shrinking, (struct span){ at, text.size });
				propose_cut(shrinking, (struct span){ 0, unit_end(text, at) });
			}
			for (size_t units = 0, end = unit_end(text, at);
			     is_inner && at > 0 && units < LONGEST_INNER_CUT && end < text.size;
			     units++, end = unit_end(text, end))
				propose_cut(shrinking, (struct span){ at, end });
		}
	}
	return adopt_best(shrinking);
}

void shrink_fully(struct buffer *text, struct shrink_test test)
{
	struct shrinking shrinking = { text, test, .count = 0 };
	while (shrink_once(&shrinking))
		continue;
	shrinking_finish(&shrinking);
}

/* Tries the text without [start, end), and also without as many bytes at `other` if that is at or
 * past end and within the text. */
static bool try_without(struct shrinking *shrinking, size_t start, size_t end, size_t other)
{
	struct bytes text = buffer_view(shrinking->text);
	struct buffer *candidate = propose_cut(shrinking, (struct span){ start, end });
	if (other < text.size) {
		candidate->size = other - (end - start);
		buffer_append(candidate, bytes_slice(text, other + end - start, text.size));
	}
	return adopt_best(shrinking);
}

static void remove_stretches(struct shrinking *shrinking, size_t size, size_t step)
{
	for (size_t start = 0; !shrinking->stopped && start + size <= shrinking->text->size;)
		if (!try_without(shrinking, start, start + size, SIZE_MAX))
			start += step;
}

static void remove_pairs(struct shrinking *shrinking)
{
	for (size_t first = 0; first < shrinking->text->size; first++)
		for (size_t other = first + 2; !shrinking->stopped && other < shrinking->text->size;
		     other++)
			try_without(shrinking, first, first + 1, other);
}

/* How many times the byte at `start` stands there in a row. */
static size_t run_size(const struct buffer *input, size_t start)
{
	size_t end = start;
	while (end < input->size && input->data[end] == input->data[start])
		end++;
	return end - start;
}

/* Deep nesting goes only if its openers and closers go together. */
static void remove_nesting(struct shrinking *shrinking)
{
	const struct buffer *best = shrinking->text;
	for (size_t first = 0, opened; (opened = run_size(best, first)); first += opened)
		for (size_t other = first + opened, closed;
		     opened >= LEAST_NESTING && (closed = run_size(best, other)); other += closed)
			for (size_t size = size_min(opened, closed); size >= LEAST_NESTING;
			     size /= 2)
				if (shrinking->stopped ||
				    try_without(shrinking, first, first + size, other))
					return;
}

/* Cheap passes come first, and a dearer one only once they have stopped helping. */
static bool cut_once(struct shrinking *shrinking)
{
	const struct buffer *best = shrinking->text;
	size_t before = best->size;
	for (size_t size = before; size > 0; size /= 2)
		remove_stretches(shrinking, size, size);
	if (best->size == before && before > SMALL_INPUT_BYTES)
		remove_nesting(shrinking);
	if (best->size < before)
		return true;

	size_t longest = before <= SMALL_INPUT_BYTES ? before : SHORT_STRETCH_BYTES;
	for (size_t size = longest; size > 1; size--)
		remove_stretches(shrinking, size, 1);
	if (best->size == before && before <= SMALL_INPUT_BYTES)
		remove_pairs(shrinking);
	return best->size < before;
}

/* Puts a shrink_check behind a shrink_test, and asks it about no candidate twice. */
struct checking {
	struct shrinking shrinking;
	shrink_check *check;
	void *context;
	struct hash_map tried;
};

static void check_one(void *context, struct buffer *candidate, size_t count, bool *passes)
{
	(void)count;
	struct checking *checking = context;
	if (checking->tried.count > MAX_REMEMBERED)
		hash_map_finish(&checking->tried);
	if (!hash_map_add(&checking->tried, bytes_hash(buffer_view(candidate), 0)))
		return;
	enum shrink_answer answer = checking->check(checking->context, buffer_view(candidate));
	checking->shrinking.stopped = answer == SHRINK_STOP;
	*passes = answer == SHRINK_KEEPS;
}

bool shrink_minimally(struct buffer *text, shrink_check *check, void *context)
{
	struct checking checking = {
		{ text, { check_one, &checking }, .count = 0 }, check, context, { 0 }
	};
	while (!checking.shrinking.stopped && cut_once(&checking.shrinking))
		continue;
	shrinking_finish(&checking.shrinking);
	hash_map_finish(&checking.tried);
	return !checking.shrinking.stopped;
}
