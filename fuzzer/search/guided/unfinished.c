#include "search/guided/unfinished.h"

#include "search/guided/complete.h"
#include "search/strategy.h"

#define DRAWS 32
#define HEADS 2
#define MAX_RECORD_BYTES 64
#define PATIENCE 64 /* attempts at a site, after which its chance has halved */
#define GREATEST_SLOWNESS 20

struct retry {
	struct unfinished *unfinished;
	const struct features *features;
	struct rng *rng;
	uint32_t site; /* plus one */
	size_t choice; /* in the slate */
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

static void on_seed(void *context, const struct slate *slate, size_t index,
                    const struct trace *trace)
{
	(void)slate;
	struct retry *retry = context;
	uint32_t site = features_first_unfinished(retry->features);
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
	return seed->text.size <= SEARCH_SHORT_BYTES && seed->novelty.slowness < GREATEST_SLOWNESS;
}

/* Of a few rejected seeds, the one whose site has been tried least; or NULL. Sets the site. */
static const struct seed *choose_seed(struct retry *retry, struct feedback *feedback,
                                      struct slate *slate)
{
	const struct seed_list *rejected = &feedback->seeds.rejected;
	for (size_t i = 0; rejected->count > 0 && i < DRAWS; i++) {
		size_t index = rng_below(retry->rng, rejected->count);
		if (is_cheap(rejected->items[index]))
			slate_add(slate, buffer_view(&rejected->items[index]->text), NO_BYTES,
			          NO_BYTES, index);
	}
	tracing_run(&feedback->tracing, slate, NULL, (struct trace_listener){ on_seed, retry });
	if (!retry->site)
		return NULL;
	uint64_t *attempts = attempts_at(retry, retry->site);
	if (!rng_one_in(retry->rng, 1 + *attempts / PATIENCE))
		return NULL;
	++*attempts;
	return rejected->items[slate->items[retry->choice].tag];
}

static void on_setting(void *context, const struct slate *slate, size_t index,
                       const struct trace *trace)
{
	(void)slate;
	struct retry *retry = context;
	if (trace->end == TRACE_REJECTED && features_reach(retry->features, retry->site - 1) &&
	    rng_one_in(retry->rng, ++retry->ties))
		retry->choice = index;
}

/* The seed by itself, or any end of it after a valid seed, so that it still reaches the site. */
static struct bytes choose_setting(struct retry *retry, struct feedback *feedback,
                                   const struct seed *seed, struct slate *slate)
{
	const struct seed_list *valid = &feedback->seeds.valid;
	slate_clear(slate);
	slate_add(slate, buffer_view(&seed->text), NO_BYTES, NO_BYTES, 0);
	struct bytes tail = buffer_view(&seed->text);
	for (size_t i = 0; i < HEADS; i++) {
		const struct seed *head = valid->items[rng_below(retry->rng, valid->count)];
		/* What has been taken for a trailer may be none. */
		size_t end = i % 2 ? seed_body_size(head) : head->text.size;
		for (size_t size = 1;
		     is_cheap(head) && size <= size_min(tail.size, MAX_RECORD_BYTES); size++)
			slate_add(slate, bytes_slice(buffer_view(&head->text), 0, end),
			          bytes_slice(tail, tail.size - size, tail.size), NO_BYTES, 0);
	}
	retry->choice = retry->ties = 0;
	tracing_run(&feedback->tracing, slate, &NO_BYTES,
	            (struct trace_listener){ on_setting, retry });
	return slate_text(slate, retry->choice);
}

bool unfinished_retry(struct unfinished *unfinished, struct feedback *feedback, struct taint *taint,
                      struct rng *rng)
{
	struct features *features = &feedback->tracing.features;
	struct retry retry = { unfinished, features, rng, .site = 0 };
	struct slate slate = { 0 };
	const struct seed *seed =
		feedback->seeds.valid.count > 0 ? choose_seed(&retry, feedback, &slate) : NULL;
	if (seed) {
		struct bytes start = choose_setting(&retry, feedback, seed, &slate);
		/* Either measure of progress has dead ends where the other has none. */
		features->counts_sites_only = rng_one_in(rng, 2);
		complete_through(&feedback->tracing, taint, start, retry.site - 1, rng);
		features->counts_sites_only = false;
	}
	slate_finish(&slate);
	return seed != NULL;
}
