#include "campaign/shrink.h"

#include "base/hash_map.h"

enum {
	/* Up to this size every stretch and every pair is tried, which takes its square in runs. */
	SMALL_INPUT_BYTES = 96,
	/* Above it, the sizes of stretch that are tried at every position. */
	SHORT_STRETCH_BYTES = 8,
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

/* Tries the best input without [start, end), and also without the byte at `other` if that is at
 * or past end and within the input. */
static bool try_without(struct shrinker *shrinker, size_t start, size_t end, size_t other)
{
	struct bytes best = buffer_view(shrinker->best);
	struct buffer *candidate = &shrinker->candidate;
	candidate->size = 0;
	buffer_append(candidate, bytes_slice(best, 0, start));
	buffer_append(candidate, bytes_slice(best, end, size_min(other, best.size)));
	if (other < best.size)
		buffer_append(candidate, bytes_slice(best, other + 1, best.size));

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

/* Cheap passes come first, and a dearer one only once they have stopped helping. */
static bool shrink_once(struct shrinker *shrinker)
{
	const struct buffer *best = shrinker->best;
	size_t before = best->size;
	for (size_t size = before; size > 0; size /= 2)
		remove_stretches(shrinker, size, size);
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
