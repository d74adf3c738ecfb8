/* search.c: check the options and hand the work to a strategy. */
#include "search/search.h"

#include "base/alloc.h"
#include "search/strategy.h"
#include <stdlib.h>

#define MAX_OVERAPPROX 4

struct search {
	struct search_setup setup;
	const struct strategy_type *type;
	void *state;
};

static const struct strategy_type *const strategy_types[] = {
	[STRATEGY_AUTO] = &auto_strategy,
	[STRATEGY_PAPER] = &paper_strategy,
	[STRATEGY_RANDOM] = &random_strategy,
};

static bool check_options(const struct search_options *options, struct error *err)
{
	if (options->max_len <= options->prefix.size)
		return fail(err,
		            "a length limit of %zu leaves no room after a prefix of %zu bytes; "
		            "raise --max-len",
		            options->max_len, options->prefix.size);
	if (options->overapprox > MAX_OVERAPPROX)
		return fail(err,
		            "an over-approximation of %u symbols is too many to enumerate; "
		            "give --overapprox from 1 to %d",
		            options->overapprox, MAX_OVERAPPROX);
	return true;
}

struct search *search_create(const struct search_options *options, struct validator validator,
                             struct search_listener listener, struct error *err)
{
	if (!check_options(options, err))
		return NULL;
	struct search *search = alloc_zeroed(1, sizeof *search);
	search->setup = (struct search_setup){ *options, validator, listener };
	search->type = strategy_types[options->strategy];
	search->state = search->type->create(&search->setup, err);
	if (!search->state) {
		free(search);
		return NULL;
	}
	return search;
}

void search_destroy(struct search *search)
{
	if (!search)
		return;
	search->type->destroy(search->state);
	free(search);
}

enum search_state search_step(struct search *search)
{
	return search->type->step(search->state);
}

void search_offer_input(struct search *search, struct bytes input, bool already_kept)
{
	search->type->offer_input(search->state, input, already_kept ? OFFER_KEPT : OFFER_NEW);
}

void search_offer_sample(struct search *search, struct bytes sample)
{
	search->type->offer_input(search->state, sample, OFFER_SAMPLE);
}

void search_offer_token(struct search *search, struct bytes token)
{
	search->type->offer_token(search->state, token);
}
