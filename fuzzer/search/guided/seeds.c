#include "search/guided/seeds.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/word.h"
#include "search/strategy.h"

#define DRAWS 8
#define ODDS_OF_NEXT_RANK 6
#define PLAIN_BYTES 64 /* a seed of this length is picked half as often as a tiny one */

/* Lesser seeds stop first, so that there is always room for a new block. */
static const size_t byte_limits[SEED_RANKS] = { 32 << 20, 16 << 20, 8 << 20 };

static void list_add(struct seed_list *list, struct seed *seed)
{
	list->items =
		alloc_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
	list->items[list->count++] = seed;
}

void seeds_finish(struct seeds *seeds)
{
	for (size_t i = 0; i < seeds->all.count; i++) {
		buffer_finish(&seeds->all.items[i]->text);
		buffer_finish(&seeds->all.items[i]->untrimmed);
		free(seeds->all.items[i]->roles);
		free(seeds->all.items[i]);
	}
	free(seeds->all.items);
	free(seeds->valid.items);
	free(seeds->samples.items);
	free(seeds->solved.items);
	free(seeds->rejected.items);
	for (size_t rank = 0; rank < SEED_RANKS; rank++)
		free(seeds->unsolved[rank].items);
	hash_map_finish(&seeds->by_text);
	hash_map_finish(&seeds->valid_blocks);
}

bool seeds_know(const struct seeds *seeds, struct bytes text)
{
	return hash_map_find(&seeds->by_text, bytes_hash(text, 0));
}

bool seeds_know_as_best(const struct seeds *seeds, struct bytes text)
{
	const uint64_t *rank = hash_map_find(&seeds->by_text, bytes_hash(text, 0));
	return rank && *rank == SEED_PROMISING;
}

void seeds_pass_over(struct seeds *seeds, struct bytes text)
{
	*hash_map_at(&seeds->by_text, bytes_hash(text, 0)) = SEED_PROMISING;
}

void seeds_add(struct seeds *seeds, struct seed seed, struct bytes untrimmed)
{
	if (!seed.is_sample && seeds->bytes_used > byte_limits[seed.rank]) {
		buffer_finish(&seed.text);
		return;
	}
	struct seed *added = alloc_zeroed(1, sizeof *added);
	*added = seed;
	buffer_append(&added->untrimmed, untrimmed);
	if (seed.is_sample)
		list_add(&seeds->samples, added);
	else
		seeds->bytes_used += sizeof seed + seed.text.capacity + added->untrimmed.capacity +
		                     seed.text.size * sizeof *seed.roles;
	*hash_map_at(&seeds->by_text, bytes_hash(buffer_view(&seed.text), 0)) = seed.rank;
	*hash_map_at(&seeds->by_text, bytes_hash(untrimmed, 0)) = seed.rank;
	list_add(&seeds->all, added);
	seeds->binary_valid_count += is_valid(seed.answer) && is_binary(buffer_view(&seed.text));
	list_add(is_valid(seed.answer) ? &seeds->valid : &seeds->rejected, added);
	if (seed.text.size <= SEARCH_SHORT_BYTES)
		list_add(&seeds->unsolved[seed.rank], added);
}

struct seed *seeds_pick_unsolved(struct seeds *seeds, struct rng *rng)
{
	for (;;) {
		struct seed_list *list = NULL;
		for (size_t rank = 0;
		     rank < SEED_RANKS && (!list || rng_one_in(rng, ODDS_OF_NEXT_RANK)); rank++)
			list = seeds->unsolved[rank].count > 0 ? &seeds->unsolved[rank] : list;
		if (!list)
			return NULL;
		size_t index = rng_below(rng, list->count);
		if (!list->items[index]->is_solved)
			return list->items[index];
		list->items[index] = list->items[--list->count];
	}
}

void seeds_note_solved(struct seeds *seeds, struct seed *seed)
{
	if (!seed->is_solved && !seed->roles)
		list_add(&seeds->solved, seed);
	seed->is_solved = true;
	buffer_finish(&seed->untrimmed);
}

void seeds_reopen(struct seeds *seeds)
{
	for (size_t i = 0; i < seeds->solved.count; i++) {
		struct seed *seed = seeds->solved.items[i];
		if (seed->is_solved && seed->text.size <= SEARCH_SHORT_BYTES)
			list_add(&seeds->unsolved[seed->rank], seed);
		seed->is_solved = false;
	}
}

void seeds_note_valid_block(struct seeds *seeds, uint32_t block)
{
	hash_map_add(&seeds->valid_blocks, mix_bits(block + 1));
}

/* The lower, the sooner it is picked. */
static double wear_of(const struct seeds *seeds, const struct seed *seed)
{
	bool is_overtaken = !is_valid(seed->answer) && seed->block &&
	                    hash_map_find(&seeds->valid_blocks, mix_bits(seed->block));
	unsigned handicap = is_overtaken ? SEED_MINOR : seed->rank;
	double cost = (double)(seed->text.size + PLAIN_BYTES) * (1 + seed->novelty.slowness);
	return (seed->picks + 1.0) * cost * (1 << 2 * handicap) / (1 + seed->worth);
}

struct seed *seeds_pick(struct seeds *seeds, unsigned valid_percent, struct rng *rng)
{
	const struct seed_list *list =
		seeds->valid.count > 0 &&
				(seeds->rejected.count == 0 || rng_below(rng, 100) < valid_percent)
			? &seeds->valid
			: &seeds->rejected;
	struct seed *best = NULL;
	for (size_t draw = 0; list->count > 0 && draw < DRAWS; draw++) {
		struct seed *seed = list->items[rng_below(rng, list->count)];
		if (!best || wear_of(seeds, seed) < wear_of(seeds, best))
			best = seed;
	}
	if (best)
		best->picks++;
	return best;
}

const struct seed *seeds_pick_donor(const struct seeds *seeds, struct rng *rng)
{
	const struct seed_list *list =
		seeds->valid.count > 0 && !rng_one_in(rng, 3) ? &seeds->valid : &seeds->all;
	const struct seed *first = list->items[rng_below(rng, list->count)];
	const struct seed *second = list->items[rng_below(rng, list->count)];
	return first->rank <= second->rank ? first : second;
}
