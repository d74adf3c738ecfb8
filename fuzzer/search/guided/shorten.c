#include "search/guided/shorten.h"

#include "search/guided/trim.h"
#include "search/knowledge/knowledge.h"

#define SHORT_BYTES 12
/* Inputs from this length to SEARCH_SHORT_BYTES gain most, and get a greater share of the budget.
 * It has a limit too: cuts of a real file show so much that is new, each to be trimmed in turn,
 * that nothing else would be done. */
#define LONG_BYTES 64
#define LONG_SHARE_FACTOR 2
#define FEATURE_SHARE 0.07
#define BLOCK_SHARE 0.15
/* A breakpoint costs about as much as a run, so only two of the blocks guide the trimming. */
#define FOCUS_BLOCKS 2

/* `cost` is what trimming of this kind has taken so far. */
static void trim_within_share(struct knowledge *knowledge, struct buffer *text,
                              struct trim_test test, double *cost, double share)
{
	double spent = feedback_spent(knowledge);
	if (text->size >= LONG_BYTES && text->size <= SEARCH_SHORT_BYTES)
		share *= LONG_SHARE_FACTOR;
	if (text->size <= SHORT_BYTES || *cost > spent * share)
		return;
	trim(text, test, &knowledge->rng);
	*cost += feedback_spent(knowledge) - spent;
}

struct feature_test {
	struct tracing *tracing;
	const struct novelty *novelty;
	bool *keeps;
};

static void note_features(void *context, const struct slate *slate, size_t index,
                          const struct trace *trace)
{
	(void)slate;
	const struct feature_test *test = context;
	const struct novelty *novelty = test->novelty;
	bool ends_as_well = trace->end == TRACE_ACCEPTED ||
	                    (trace->end == TRACE_REJECTED && trace->lines <= novelty->lines);
	test->keeps[index] = ends_as_well &&
	                     features_count_of(&test->tracing->features, novelty) == novelty->count;
}

static void test_features(void *context, struct slate *slate, bool *keeps)
{
	struct feature_test *test = context;
	test->keeps = keeps;
	tracing_run(test->tracing, slate, &NO_BYTES,
	            (struct trace_listener){ note_features, test });
}

void shorten_for_features(struct knowledge *knowledge, struct buffer *text,
                          const struct novelty *novelty)
{
	struct feature_test test = { &knowledge->feedback.tracing, novelty, NULL };
	if (novelty->count > 0)
		trim_within_share(knowledge, text, (struct trim_test){ test_features, &test },
		                  &knowledge->feedback.feature_trimming_cost, FEATURE_SHARE);
}

/* As the observer's reach, but it spoils texts. Once the work is over, nothing is reached. */
static void reach(struct knowledge *knowledge, struct bytes *texts, size_t count,
                  const uint32_t *blocks, size_t block_count, uint64_t *reached)
{
	const struct observer *observer = &knowledge->setup->options.observer;
	struct asker *asker = &knowledge->asker;
	struct buffer prefixed = { 0 };
	asker_add_prefix(asker, texts, count, &prefixed);
	asker->stopped = asker->stopped || !observer->reach(observer->context, texts, count, blocks,
	                                                    block_count, reached);
	if (asker->stopped)
		memset(reached, 0, count * sizeof *reached);
	knowledge->feedback.reach_runs += count;
	buffer_finish(&prefixed);
}

struct block_test {
	struct knowledge *knowledge;
	uint32_t blocks[FOCUS_BLOCKS];
};

static void test_blocks(void *context, struct slate *slate, bool *keeps)
{
	const struct block_test *test = context;
	struct bytes texts[TRIM_BATCH];
	size_t places[TRIM_BATCH];
	uint64_t reached[TRIM_BATCH];
	size_t count = 0;
	asker_ask_quietly(&test->knowledge->asker, slate);
	for (size_t i = 0; i < slate->count; i++) {
		places[count] = i;
		texts[count] = slate_text(slate, i);
		count += is_valid(slate_answer(slate, i));
	}
	if (count > 0)
		reach(test->knowledge, texts, count, test->blocks, FOCUS_BLOCKS, reached);
	for (size_t i = 0; i < count; i++)
		keeps[places[i]] = reached[i] == (1 << FOCUS_BLOCKS) - 1;
}

static bool reaches_all(struct knowledge *knowledge, struct bytes text, const uint32_t *blocks,
                        size_t count)
{
	for (size_t at = 0; at < count; at += OBSERVER_MAX_FOCUS) {
		size_t size = size_min(count - at, OBSERVER_MAX_FOCUS);
		struct bytes copy = text;
		uint64_t reached;
		reach(knowledge, &copy, 1, blocks + at, size, &reached);
		if ((size_t)__builtin_popcountll(reached) != size)
			return false;
	}
	return true;
}

bool shorten_for_blocks(struct knowledge *knowledge, struct buffer *text,
                        const struct discovery *discovery)
{
	const uint32_t *blocks = discovery->blocks;
	size_t count = discovery->block_count;
	uint64_t hash = bytes_hash(buffer_view(text), 0);
	struct block_test test = { knowledge, { blocks[0], blocks[count - 1] } };
	trim_within_share(knowledge, text, (struct trim_test){ test_blocks, &test },
	                  &knowledge->feedback.block_trimming_cost, BLOCK_SHARE);
	return count <= FOCUS_BLOCKS || bytes_hash(buffer_view(text), 0) == hash ||
	       reaches_all(knowledge, buffer_view(text), blocks, count);
}
