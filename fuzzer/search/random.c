/* random.c: the baseline. Random strings of symbols, with no use of the feedback. */
#include "base/alloc.h"
#include "base/bits.h"
#include "search/baseline.h"
#include <stdlib.h>

struct random_search {
	struct baseline baseline;
	struct buffer texts[SEARCH_BATCH];
};

static void *random_create(const struct search_setup *setup, struct error *err)
{
	(void)err;
	struct random_search *search = alloc_zeroed(1, sizeof *search);
	baseline_init(&search->baseline, setup);
	return search;
}

static void random_destroy(void *state)
{
	struct random_search *search = state;
	for (size_t i = 0; i < SEARCH_BATCH; i++)
		buffer_finish(&search->texts[i]);
	baseline_finish(&search->baseline);
	free(search);
}

/* Each power of two is as likely a bound on the length: only short inputs have a real chance. */
static void write_random(struct baseline *baseline, struct buffer *text)
{
	const struct search_options *options = &baseline->setup->options;
	size_t room = options->max_len - options->prefix.size;
	size_t bound = (size_t)2 << rng_below(&baseline->rng, bit_length(room));
	buffer_set(text, options->prefix);
	for (size_t left = 1 + rng_below(&baseline->rng, bound); left > 0; left--) {
		struct bytes symbol =
			baseline->symbols.items[rng_below(&baseline->rng, baseline->symbols.count)];
		if (text->size + symbol.size > options->max_len)
			break;
		buffer_append(text, symbol);
	}
}

static enum search_state random_step(void *state)
{
	struct random_search *search = state;
	struct bytes inputs[SEARCH_BATCH];
	struct verdict verdicts[SEARCH_BATCH];
	for (size_t i = 0; i < SEARCH_BATCH; i++) {
		write_random(&search->baseline, &search->texts[i]);
		inputs[i] = buffer_view(&search->texts[i]);
	}
	bool going = baseline_validate_offered(&search->baseline) &&
	             baseline_validate(&search->baseline, inputs, SEARCH_BATCH, verdicts);
	return going ? SEARCH_GOING : SEARCH_STOPPED;
}

const struct strategy_type random_strategy = {
	random_create, random_destroy, random_step, baseline_offer_input, baseline_offer_token,
};
