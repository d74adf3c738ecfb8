#include "search/solver/unfinished.h"

#include "search/solver/advance.h"

#define DRAWS 32
#define HEADS 2
#define MAX_RECORD_BYTES 64
#define PATIENCE 64 /* attempts at a site, after which its chance has halved */
#define GREATEST_SLOWNESS 20

struct retry {
	struct unfinished *unfinished;
	struct tracing *tracing;
	const struct corpus *corpus;
	struct rng *rng;
	uint32_t site; /* plus one */
	size_t choice; /* in the batch */
	size_t ties;
};

void unfinished_finish(struct unfinished *unfinished)
{
	hash_map_finish(&unfinished->attempts);
}

static uint64_t *attempts_at(const struct retry *retry, uint32_t site)
{
	return hash_map_at(&retry->unfinished->attempts, mix_bits(site));
}

static void on_seed(void *context, const struct batch *batch, size_t index,
                    const struct trace *trace)
{
	(void)batch;
	struct retry *retry = context;
	uint32_t site = features_first_unfinished(&retry->tracing->features);
	if (!site || trace->end != TRACE_REJECTED)
		return;
	uint64_t least = retry->site ? *attempts_at(retry, retry->site) : UINT64_MAX;
	uint64_t attempts = *attempts_at(retry, site);
	retry->ties = attempts < least ? 0 : retry->ties;
	if (attempts <= least && rng_one_in(retry->rng, ++retry->ties)) {
		retry->site = site;
		retry->choice = index;
	}
}

static bool is_cheap(const struct seed *seed)
{
	return seed->text.size <= SHORT_INPUT_BYTES && seed->novelty.slowness < GREATEST_SLOWNESS;
}

/* Of a few rejected seeds, the one whose site has been tried least; or NULL. Sets the site. */
static const struct seed *choose_seed(struct retry *retry, struct batch *batch)
{
	const struct seed_list *rejected = &retry->corpus->rejected;
	for (size_t i = 0; rejected->count > 0 && i < DRAWS; i++) {
		size_t index = rng_below(retry->rng, rejected->count);
		if (is_cheap(rejected->items[index]))
			batch_add_text(batch, buffer_view(&rejected->items[index]->text), index);
	}
	tracing_run(retry->tracing, batch, NULL, (struct trace_listener){ on_seed, retry });
	if (!retry->site)
		return NULL;
	uint64_t *attempts = attempts_at(retry, retry->site);
	if (!rng_one_in(retry->rng, 1 + *attempts / PATIENCE))
		return NULL;
	++*attempts;
	return rejected->items[batch->items[retry->choice].tag];
}

static void on_setting(void *context, const struct batch *batch, size_t index,
                       const struct trace *trace)
{
	(void)batch;
	struct retry *retry = context;
	if (trace->end == TRACE_REJECTED &&
	    features_reach(&retry->tracing->features, retry->site - 1) &&
	    rng_one_in(retry->rng, ++retry->ties))
		retry->choice = index;
}

/* The seed by itself, or any end of it after a valid seed, so that it still reaches the site. */
static struct bytes choose_setting(struct retry *retry, const struct seed *seed,
                                   struct batch *batch)
{
	const struct seed_list *valid = &retry->corpus->valid;
	batch_clear(batch);
	batch_add_text(batch, buffer_view(&seed->text), 0);
	struct bytes tail = buffer_view(&seed->text);
	for (size_t i = 0; i < HEADS; i++) {
		const struct seed *head = valid->items[rng_below(retry->rng, valid->count)];
		/* What has been taken for a trailer may be none. */
		size_t end = i % 2 ? seed_body_size(head) : head->text.size;
		for (size_t size = 1;
		     is_cheap(head) && size <= size_min(tail.size, MAX_RECORD_BYTES); size++)
			batch_add(batch, bytes_slice(buffer_view(&head->text), 0, end),
			          bytes_from(tail, tail.size - size), NO_BYTES, 0);
	}
	retry->choice = retry->ties = 0;
	tracing_run(retry->tracing, batch, &NO_BYTES, (struct trace_listener){ on_setting, retry });
	return batch_text(batch, retry->choice);
}

bool unfinished_retry(struct unfinished *unfinished, struct tracing *tracing,
                      const struct corpus *corpus, struct taint *taint, struct rng *rng)
{
	struct features *features = &tracing->features;
	struct retry retry = { unfinished, tracing, corpus, rng, .site = 0 };
	struct batch batch = { 0 };
	const struct seed *seed = corpus->valid.count > 0 ? choose_seed(&retry, &batch) : NULL;
	if (seed) {
		struct bytes start = choose_setting(&retry, seed, &batch);
		/* Either measure of progress has dead ends where the other has none. */
		features->counts_sites_only = rng_one_in(rng, 2);
		advance_through(tracing, taint, start, retry.site - 1, rng);
		features->counts_sites_only = false;
	}
	batch_finish(&batch);
	return seed != NULL;
}
