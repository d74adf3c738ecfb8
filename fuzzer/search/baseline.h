/* baseline.h: what the paper and random strategies share. Neither learns anything of the language,
 * so they draw from a fixed set of symbols and judge variety by the look of the bytes. */
#pragma once
#include "base/hash_map.h"
#include "base/rng.h"
#include "search/strategy.h"

struct baseline {
	const struct search_setup *setup;
	struct rng rng;
	struct bytes_list symbols; /* the alphabet's bytes, then the tokens; only ever grows */
	struct hash_map symbol_set;
	struct hash_map traits;    /* of the inputs kept so far */
	struct bytes_list offered; /* awaiting a verdict */
};

/* The default alphabet is the paper's: the 100 printable bytes. */
void baseline_init(struct baseline *baseline, const struct search_setup *setup);
void baseline_finish(struct baseline *baseline);

/* As a validator; also keeps the valid inputs that look new. */
bool baseline_validate(struct baseline *baseline, const struct bytes *inputs, size_t count,
                       struct verdict *verdicts);

/* Validates the inputs offered since the last call. False as for a validator. */
bool baseline_validate_offered(struct baseline *baseline);

/* For a strategy_type whose state begins with a struct baseline. */
void baseline_offer_input(void *state, struct bytes input, enum offer offer);
void baseline_offer_token(void *state, struct bytes token);
