/* seeds.h: the inputs, valid or not, that have shown something new inside the target. */
#pragma once
#include "base/hash_map.h"
#include "base/rng.h"
#include "search/guided/features.h"
#include "search/knowledge/slate.h"

/* Best first. */
enum seed_rank {
	SEED_PROMISING, /* it has got somewhere new with no complaint */
	SEED_SHORTER,
	SEED_MINOR, /* a loop has gone round more often, or the news came after a complaint */
	SEED_RANKS,
};

/* What the taint has shown of one byte. */
struct byte_role {
	uint32_t site;  /* the first that compares it, plus one; 0 if none does */
	bool is_number; /* it may be the lowest byte of a length, a count or an offset */
};

struct seed {
	struct buffer text;
	/* Until it has been solved. What trimming took off may be all that it needs to be valid. */
	struct buffer untrimmed;
	struct byte_role *roles; /* one for each byte and one more; NULL until it has been solved */
	struct novelty novelty;
	struct answer answer;
	enum seed_rank rank;
	uint32_t block; /* for a rejected seed, the first block that it added plus one, or 0 */
	uint32_t trailer_size; /* as in a taint; known once it has roles */
	uint32_t picks;
	uint32_t worth; /* grows with the blocks that it added */
	bool is_solved;
	bool is_sample; /* the user's */
};

/* All zeros is empty. A seed keeps its address. */
struct seeds {
	struct seed_list {
		struct seed **items;
		size_t count;
		size_t capacity;
	} all, valid, rejected, samples, solved, unsolved[SEED_RANKS];
	struct hash_map by_text; /* to the rank */
	struct hash_map valid_blocks;
	size_t bytes_used;
	size_t binary_valid_count;
};

static inline size_t seed_body_size(const struct seed *seed)
{
	return seed->text.size - seed->trailer_size;
}

void seeds_finish(struct seeds *seeds);

/* Whether the text has been added, trimmed or not, or been passed over. */
bool seeds_know(const struct seeds *seeds, struct bytes text);

/* Whether it has, and with the best rank. */
bool seeds_know_as_best(const struct seeds *seeds, struct bytes text);

/* Notes a text of the best rank, which has been added in a trimmed form. */
void seeds_pass_over(struct seeds *seeds, struct bytes text);

/* Takes over the seed's text, and copies the other. A seed that is no sample is dropped if there is
 * no room for its rank. */
void seeds_add(struct seeds *seeds, struct seed seed, struct bytes untrimmed);

/* One that has not been solved yet, favouring better ranks; or NULL. */
struct seed *seeds_pick_unsolved(struct seeds *seeds, struct rng *rng);

/* Favours short seeds of a good rank that have been picked least, and among rejected ones those
 * whose block no valid input has reached. valid_percent is the chance of a valid one. NULL if there
 * is none. */
struct seed *seeds_pick(struct seeds *seeds, unsigned valid_percent, struct rng *rng);

/* Any seed, mostly a valid one, to take parts from. Needs one. */
const struct seed *seeds_pick_donor(const struct seeds *seeds, struct rng *rng);

void seeds_note_solved(struct seeds *seeds, struct seed *seed);

/* Counts every seed as unsolved again. */
void seeds_reopen(struct seeds *seeds);

void seeds_note_valid_block(struct seeds *seeds, uint32_t block);
