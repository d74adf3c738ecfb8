#include "search/feedback/trimming.h"

#include "base/shrinker.h"

#define SHORT_BYTES 12
/* Inputs from this length to SHORT_INPUT_BYTES gain most, and get a greater share of the budget.
 * It has a limit too: cuts of a real file show so much that is new, each to be trimmed in turn,
 * that nothing else would be done. */
#define LONG_BYTES 64
#define LONG_SHARE_FACTOR 2
#define FEATURE_SHARE 0.07
#define BLOCK_SHARE 0.15
/* A breakpoint costs about as much as a run, so only two of the blocks guide the trimming. */
#define FOCUS_BLOCKS 2

/* `cost` is what trimming of this kind has taken so far. */
static void trim_within_share(struct feedback *feedback, struct buffer *text,
                              struct shrink_test test, double *cost, double share)
{
	double spent = tracing_spent(&feedback->tracing);
	if (text->size >= LONG_BYTES && text->size <= SHORT_INPUT_BYTES)
		share *= LONG_SHARE_FACTOR;
	if (text->size <= SHORT_BYTES || *cost > spent * share)
		return;
	shrink_roughly(text, test, &feedback->rng);
	*cost += tracing_spent(&feedback->tracing) - spent;
}

struct feature_test {
	struct tracing *tracing;
	const struct novelty *novelty;
	bool *keeps;
};

static void note_features(void *context, const struct batch *batch, size_t index,
                          const struct trace *trace)
{
	(void)batch;
	const struct feature_test *test = context;
	const struct novelty *novelty = test->novelty;
	bool ends_as_well = trace->end == TRACE_ACCEPTED ||
	                    (trace->end == TRACE_REJECTED && trace->lines <= novelty->lines);
	test->keeps[index] = ends_as_well &&
	                     features_count_of(&test->tracing->features, novelty) == novelty->count;
}

/* Tracing mends checksums, which the candidates must take over. */
static void test_features(void *context, struct buffer *candidates, size_t count, bool *keeps)
{
	struct feature_test *test = context;
	struct batch batch = { 0 };
	test->keeps = keeps;
	batch_add_all(&batch, candidates, count);
	tracing_run(test->tracing, &batch, &NO_BYTES,
	            (struct trace_listener){ note_features, test });
	for (size_t i = 0; i < count; i++) {
		buffer_set(&candidates[i], batch_text(&batch, i));
	}
	batch_finish(&batch);
}

void trim_for_features(struct feedback *feedback, struct buffer *text,
                       const struct novelty *novelty)
{
	struct feature_test test = { &feedback->tracing, novelty, NULL };
	if (novelty->count > 0)
		trim_within_share(feedback, text, (struct shrink_test){ test_features, &test },
		                  &feedback->feature_trimming_cost, FEATURE_SHARE);
}

/* As the observer's reach, but it spoils texts. Once the work is over, nothing is reached. */
static void reach(struct feedback *feedback, struct bytes *texts, size_t count,
                  const uint32_t *blocks, size_t block_count, uint64_t *reached)
{
	const struct observer *observer = &feedback->tracing.observer;
	struct query *query = &feedback->query;
	struct buffer prefixed = { 0 };
	query_add_prefix(query, texts, count, &prefixed);
	query->stopped = query->stopped || !observer->reach(observer->context, texts, count, blocks,
	                                                    block_count, reached);
	if (query->stopped)
		memset(reached, 0, count * sizeof *reached);
	feedback->tracing.cost += (double)count;
	buffer_finish(&prefixed);
}

struct block_test {
	struct feedback *feedback;
	uint32_t blocks[FOCUS_BLOCKS];
};

static void test_blocks(void *context, struct buffer *candidates, size_t total, bool *keeps)
{
	const struct block_test *test = context;
	struct bytes texts[SHRINK_BATCH];
	size_t places[SHRINK_BATCH];
	uint64_t reached[SHRINK_BATCH];
	struct batch batch = { 0 };
	size_t count = 0;
	batch_add_all(&batch, candidates, total);
	query_sift(&test->feedback->query, &batch);
	for (size_t i = 0; i < total; i++) {
		places[count] = i;
		texts[count] = buffer_view(&candidates[i]);
		count += is_valid(batch_answer(&batch, i));
	}
	batch_finish(&batch);
	if (count > 0)
		reach(test->feedback, texts, count, test->blocks, FOCUS_BLOCKS, reached);
	for (size_t i = 0; i < count; i++)
		keeps[places[i]] = reached[i] == (1 << FOCUS_BLOCKS) - 1;
}

static bool reaches_all(struct feedback *feedback, struct bytes text, const uint32_t *blocks,
                        size_t count)
{
	for (size_t at = 0; at < count; at += OBSERVER_MAX_FOCUS) {
		size_t size = size_min(count - at, OBSERVER_MAX_FOCUS);
		struct bytes copy = text;
		uint64_t reached;
		reach(feedback, &copy, 1, blocks + at, size, &reached);
		if ((size_t)__builtin_popcountll(reached) != size)
			return false;
	}
	return true;
}

bool trim_for_blocks(struct feedback *feedback, struct buffer *text,
                     const struct discovery *discovery)
{
	const uint32_t *blocks = discovery->blocks;
	size_t count = discovery->block_count;
	uint64_t hash = bytes_hash(buffer_view(text), 0);
	struct block_test test = { feedback, { blocks[0], blocks[count - 1] } };
	trim_within_share(feedback, text, (struct shrink_test){ test_blocks, &test },
	                  &feedback->block_trimming_cost, BLOCK_SHARE);
	return count <= FOCUS_BLOCKS || bytes_hash(buffer_view(text), 0) == hash ||
	       reaches_all(feedback, buffer_view(text), blocks, count);
}
