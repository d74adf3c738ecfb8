/* records.h: cut and join seeds where their records start.
 *
 * Records of one kind start with a byte that one site is the first to compare, so two seeds fit
 * together at such bytes. The end of a seed fits where the byte after it would have been compared.
 */
#pragma once
#include "search/corpus.h"

/* The next place after `at` where a run of bytes that the site compares starts; or the end of the
 * body. The seed must have roles. */
size_t records_next(const struct seed *seed, size_t at, uint32_t site);

/* Any such place, the last by preference. False if there is none. */
bool records_pick(const struct seed *seed, uint32_t site, struct rng *rng, size_t *at);

/* Appends the body of one seed and the last records of another, of which one is this seed. Appends
 * nothing if no other seed is found that fits. */
void records_join(const struct corpus *corpus, const struct seed *seed, struct rng *rng,
                  struct buffer *joined);
