#include "search/corpus.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/word.h"

#define DRAWS 8
#define PLAIN_BYTES 64 /* a seed of this length is picked half as often as a tiny one */

/* Lesser seeds stop first, so that there is always room for a new block. */
static const size_t byte_limits[SEED_RANKS] = { 32 << 20, 16 << 20, 8 << 20 };

void seed_list_add(struct seed_list *list, struct seed *seed)
{
	list->items =
		alloc_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
	list->items[list->count++] = seed;
}

void corpus_finish(struct corpus *corpus)
{
	for (size_t i = 0; i < corpus->all.count; i++) {
		buffer_finish(&corpus->all.items[i]->text);
		buffer_finish(&corpus->all.items[i]->untrimmed);
		free(corpus->all.items[i]->roles);
		free(corpus->all.items[i]);
	}
	free(corpus->all.items);
	free(corpus->valid.items);
	free(corpus->samples.items);
	free(corpus->with_roles.items);
	free(corpus->rejected.items);
	bytes_list_finish(&corpus->constants);
	batch_finish(&corpus->frames);
	hash_map_finish(&corpus->by_text);
	hash_map_finish(&corpus->valid_blocks);
}

bool corpus_has(const struct corpus *corpus, struct bytes text)
{
	return hash_map_find(&corpus->by_text, bytes_hash(text, 0));
}

bool corpus_has_as_major(const struct corpus *corpus, struct bytes text)
{
	const uint64_t *rank = hash_map_find(&corpus->by_text, bytes_hash(text, 0));
	return rank && *rank == SEED_MAJOR;
}

void corpus_pass_over(struct corpus *corpus, struct bytes text)
{
	*hash_map_at(&corpus->by_text, bytes_hash(text, 0)) = SEED_MAJOR;
}

void corpus_add(struct corpus *corpus, struct seed seed, struct bytes untrimmed)
{
	if (!seed.is_sample && corpus->bytes_used > byte_limits[seed.rank]) {
		buffer_finish(&seed.text);
		return;
	}
	struct seed *added = alloc_zeroed(1, sizeof *added);
	*added = seed;
	added->number = (uint32_t)corpus->all.count;
	buffer_append(&added->untrimmed, untrimmed);
	if (seed.is_sample)
		seed_list_add(&corpus->samples, added);
	else
		corpus->bytes_used += sizeof seed + seed.text.capacity + added->untrimmed.capacity +
		                      seed.text.size * sizeof *seed.roles;
	*hash_map_at(&corpus->by_text, bytes_hash(buffer_view(&seed.text), 0)) = seed.rank;
	*hash_map_at(&corpus->by_text, bytes_hash(untrimmed, 0)) = seed.rank;
	seed_list_add(&corpus->all, added);
	corpus->binary_count += is_valid(seed.answer) && is_binary(buffer_view(&seed.text));
	seed_list_add(is_valid(seed.answer) ? &corpus->valid : &corpus->rejected, added);
}

void corpus_add_text(struct corpus *corpus, struct bytes text, struct answer answer,
                     enum seed_rank rank)
{
	if (!corpus_has(corpus, text))
		corpus_add(corpus,
		           (struct seed){ buffer_of(text), .answer = answer, .rank = rank,
		                          .is_for_text = true },
		           NO_BYTES);
}

void corpus_note_valid_block(struct corpus *corpus, uint32_t block)
{
	hash_map_add(&corpus->valid_blocks, mix_bits(block + 1));
}

/* The lower, the sooner it is picked. */
static double wear_of(const struct corpus *corpus, const struct seed *seed)
{
	bool is_overtaken = !is_valid(seed->answer) && seed->block &&
	                    hash_map_find(&corpus->valid_blocks, mix_bits(seed->block));
	unsigned handicap = is_overtaken ? SEED_MINOR : seed->rank;
	double cost = (double)(seed->text.size + PLAIN_BYTES) * (1 + seed->novelty.slowness);
	return (seed->picks + 1.0) * cost * (1 << 2 * handicap) / (1 + seed->worth);
}

struct seed *corpus_pick(const struct corpus *corpus, unsigned valid_percent, struct rng *rng)
{
	const struct seed_list *list =
		corpus->valid.count > 0 &&
				(corpus->rejected.count == 0 || rng_below(rng, 100) < valid_percent)
			? &corpus->valid
			: &corpus->rejected;
	struct seed *best = NULL;
	for (size_t draw = 0; list->count > 0 && draw < DRAWS; draw++) {
		struct seed *seed = list->items[rng_below(rng, list->count)];
		if (!best || wear_of(corpus, seed) < wear_of(corpus, best))
			best = seed;
	}
	if (best)
		best->picks++;
	return best;
}

struct bytes corpus_pick_donor(const struct corpus *corpus, struct rng *rng)
{
	if (corpus->all.count == 0)
		return NO_BYTES;
	const struct seed_list *list =
		corpus->valid.count > 0 && !rng_one_in(rng, 3) ? &corpus->valid : &corpus->all;
	const struct seed *first = list->items[rng_below(rng, list->count)];
	const struct seed *second = list->items[rng_below(rng, list->count)];
	return buffer_view(first->rank <= second->rank ? &first->text : &second->text);
}
