/* rng.h: a seeded generator (SplitMix64). The same seed gives the same stream everywhere. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any state is a good seed. */
struct rng {
	uint64_t state;
};

/* Scatters the bits of a word, one to one. Also serves to hash integers. */
static inline uint64_t mix_bits(uint64_t word)
{
	word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
	word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
	return word ^ (word >> 31);
}

/* A well-mixed key for a few numbers together. */
static inline uint64_t hash_of_four(uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
	return mix_bits(mix_bits(mix_bits(a + 1) + b) + (c << 32 ^ c >> 32) + d);
}

static inline uint64_t rng_next(struct rng *rng)
{
	rng->state += 0x9e3779b97f4a7c15;
	return mix_bits(rng->state);
}

/* A number from 0 to bound - 1. Needs bound > 0. */
static inline size_t rng_below(struct rng *rng, size_t bound)
{
	if (bound > UINT32_MAX)
		return (size_t)(rng_next(rng) % bound);
	return (size_t)(((rng_next(rng) >> 32) * bound) >> 32);
}

static inline bool rng_one_in(struct rng *rng, size_t chances)
{
	return rng_below(rng, chances) == 0;
}
