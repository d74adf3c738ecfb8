#include "base/shrink.h"

#include "base/hash_map.h"

enum {
	/* Up to this size every stretch and every pair is tried, which takes its square in runs. */
	SMALL_INPUT_BYTES = 96,
	/* Above it, the sizes of stretch that are tried at every position. */
	SHORT_STRETCH_BYTES = 8,
	LEAST_NESTING = 4,
	MAX_REMEMBERED = 100000,
};

struct shrinker {
	struct buffer *best;
	struct buffer candidate;
	struct hash_map tried;
	shrink_test *test;
	void *context;
	bool stopped;
};

/* Tries the best input without [start, end), and also without as many bytes at `other` if that is
 * at or past end and within the input. */
static bool try_without(struct shrinker *shrinker, size_t start, size_t end, size_t other)
{
	struct bytes best = buffer_view(shrinker->best);
	struct buffer *candidate = &shrinker->candidate;
	candidate->size = 0;
	buffer_append(candidate, bytes_slice(best, 0, start));
	buffer_append(candidate, bytes_slice(best, end, size_min(other, best.size)));
	if (other < best.size)
		buffer_append(candidate, bytes_slice(best, other + end - start, best.size));

	if (shrinker->tried.count > MAX_REMEMBERED)
		hash_map_finish(&shrinker->tried);
	if (!hash_map_add(&shrinker->tried, bytes_hash(buffer_view(candidate), 0)))
		return false;
	enum shrink_answer answer = shrinker->test(shrinker->context, buffer_view(candidate));
	shrinker->stopped = answer == SHRINK_STOP;
	if (answer != SHRINK_KEEPS)
		return false;
	shrinker->best->size = 0;
	buffer_append(shrinker->best, buffer_view(candidate));
	return true;
}

static void remove_stretches(struct shrinker *shrinker, size_t size, size_t step)
{
	for (size_t start = 0; !shrinker->stopped && start + size <= shrinker->best->size;)
		if (!try_without(shrinker, start, start + size, SIZE_MAX))
			start += step;
}

static void remove_pairs(struct shrinker *shrinker)
{
	for (size_t first = 0; first < shrinker->best->size; first++)
		for (size_t other = first + 2; !shrinker->stopped && other < shrinker->best->size;
		     other++)
			try_without(shrinker, first, first + 1, other);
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
static void remove_nesting(struct shrinker *shrinker)
{
	const struct buffer *best = shrinker->best;
	for (size_t first = 0, opened; (opened = run_size(best, first)); first += opened)
		for (size_t other = first + opened, closed;
		     opened >= LEAST_NESTING && (closed = run_size(best, other)); other += closed)
			for (size_t size = size_min(opened, closed); size >= LEAST_NESTING;
			     size /= 2)
				if (shrinker->stopped ||
				    try_without(shrinker, first, first + size, other))
					return;
}

/* Cheap passes come first, and a dearer one only once they have stopped helping. */
static bool shrink_once(struct shrinker *shrinker)
{
	const struct buffer *best = shrinker->best;
	size_t before = best->size;
	for (size_t size = before; size > 0; size /= 2)
		remove_stretches(shrinker, size, size);
	if (best->size == before && before > SMALL_INPUT_BYTES)
		remove_nesting(shrinker);
	if (best->size < before)
		return true;

	size_t longest = before <= SMALL_INPUT_BYTES ? before : SHORT_STRETCH_BYTES;
	for (size_t size = longest; size > 1; size--)
		remove_stretches(shrinker, size, 1);
	if (best->size == before && before <= SMALL_INPUT_BYTES)
		remove_pairs(shrinker);
	return best->size < before;
}

bool shrink(struct buffer *input, shrink_test *test, void *context)
{
	struct shrinker shrinker = { .best = input, .test = test, .context = context };
	while (!shrinker.stopped && shrink_once(&shrinker))
		;
	buffer_finish(&shrinker.candidate);
	hash_map_finish(&shrinker.tried);
	return !shrinker.stopped;
}
