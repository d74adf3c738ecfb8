/* state.h: all that the default strategy knows. Stages get read-only views of it. */
#pragma once
#include "lexicon/lexicon.h"
#include "search/corpus.h"
#include "search/endings.h"
#include "search/feedback/traits.h"
#include "search/results.h"
#include "search/solver/tracing.h"
#include "search/strategy.h"

#define TRAIT_SLOTS ((size_t)1 << 21)

/* What finds are worth, when the budget is shared among the stages. */
#define GAIN_TOKEN 400
#define GAIN_MAJOR 30
#define GAIN_MINOR 1

struct feedback {
	struct search_listener listener;
	struct rng rng;
	struct query query;
	struct tracing tracing;
	struct lexicon lexicon;
	struct endings endings;
	struct corpus corpus;
	struct stage_results results;
	size_t results_taken;

	struct hash_map told;           /* inputs and tokens that the listener has heard of */
	struct hash_map counts;         /* of whatever is tried only so often */
	uint8_t sightings[TRAIT_SLOTS]; /* of each trait: how often in vain, or else that it is
	                                   known */
	/* Inputs that were kept before, tagged with their signatures; how many have been read, and
	 * with how many tokens. */
	struct batch inherited;
	size_t inherited_read, tokens_at_reading;
	size_t queued, queued_as_text;
	uint64_t block_gain, text_gain;
	double rejection_cost, feature_trimming_cost, block_trimming_cost, complaint_cost,
		trait_costs[TRAIT_KINDS];
};

/* Tells the listener of an input to keep, unless it has heard of it. */
static inline void feedback_keep(struct feedback *feedback, struct bytes text, const char *reason)
{
	if (!hash_map_add(&feedback->told, bytes_hash(text, 0)))
		return;
	struct buffer prefixed = { 0 };
	query_add_prefix(&feedback->query, &text, 1, &prefixed);
	feedback->queued++;
	if (reason)
		feedback->listener.keep(feedback->listener.context, text, reason);
	buffer_finish(&prefixed);
}

static inline bool feedback_has_kept(const struct feedback *feedback, struct bytes text)
{
	return hash_map_find(&feedback->told, bytes_hash(text, 0));
}

/* Likewise for a token. */
static inline void feedback_report(struct feedback *feedback, struct bytes token)
{
	if (hash_map_add(&feedback->told, bytes_hash(token, 1)))
		feedback->listener.token(feedback->listener.context, token);
}
