/* sampler.h: make random texts from a grammar. */
#pragma once
#include "base/error.h"
#include "base/rng.h"
#include "grammar/cfg/grammar.h"

#define SAMPLER_DEFAULT_MAX_BYTES 256

struct sampler;

/* Borrows the grammar, which needs a rule. NULL if its shortest text is over max_bytes. */
struct sampler *sampler_create(const struct grammar *grammar, size_t max_bytes, struct error *err);

/* Accepts NULL. */
void sampler_destroy(struct sampler *sampler);

/* Expands from left to right, choosing uniformly among a rule's alternatives. Where the choice
 * would not fit into max_bytes, it takes the shortest. The text is valid until the next call. */
struct bytes sampler_next(struct sampler *sampler, struct rng *rng);
