/* corpus.h: the seeds, which are the inputs, valid or not, that have shown something new.
 *
 * Only the feedback adds to it. A stage may write its own notes in a seed, and nothing else. */
#pragma once
#include "base/hash_map.h"
#include "base/rng.h"
#include "query/batch.h"
#include "search/solver/features.h"

/* Best first. */
enum seed_rank {
	SEED_MAJOR,  /* it has reached new code with no complaint, or is the first to use a token */
	SEED_MIDDLE, /* it reaches known code in fewer bytes, or has tokens in a new order */
	SEED_MINOR,  /* a loop has gone round more often, or the news came after a complaint */
	SEED_RANKS,
};

/* What the taint has shown of one byte. */
struct byte_role {
	uint32_t site;  /* the first that compares it, plus one; 0 if none does */
	bool is_number; /* it may be the lowest byte of a length, a count or an offset */
};

struct seed {
	struct buffer text;
	struct buffer untrimmed; /* what trimming took off may be all that it needs to be valid */
	struct novelty novelty;
	struct answer answer;
	enum seed_rank rank;
	uint32_t number;  /* its place among all seeds */
	uint32_t block;   /* for a rejected seed, the first block that it added plus one, or 0 */
	uint32_t worth;   /* grows with the blocks that it added */
	bool is_sample;   /* the user's */
	bool is_for_text; /* its tokens were new, and not its blocks or comparisons */

	/* The stages' notes. */
	struct byte_role *roles; /* one for each byte and one more; NULL until it has been solved */
	uint32_t trailer_size;   /* as in a taint; known once it has roles */
	uint32_t picks;
	bool is_solved;
};

struct seed_list {
	struct seed **items;
	size_t count;
	size_t capacity;
};

/* All zeros is empty. A seed keeps its address. */
struct corpus {
	struct seed_list all, valid, rejected, samples, with_roles;
	struct bytes_list constants; /* that the target has compared inputs with */
	struct batch frames;         /* that hold any valid input, tagged with where it goes */
	struct hash_map by_text;     /* to the rank */
	struct hash_map valid_blocks;
	size_t bytes_used;
	size_t binary_count; /* of the valid seeds */
};

static inline size_t seed_body_size(const struct seed *seed)
{
	return seed->text.size - seed->trailer_size;
}

static inline bool corpus_is_text(const struct corpus *corpus)
{
	return corpus->binary_count * 2 <= corpus->valid.count;
}

static inline bool corpus_has_text(const struct corpus *corpus)
{
	return corpus->valid.count > 0 && corpus_is_text(corpus);
}

void seed_list_add(struct seed_list *list, struct seed *seed);

void corpus_finish(struct corpus *corpus);

/* Whether the text has been added, trimmed or not, or been passed over. */
bool corpus_has(const struct corpus *corpus, struct bytes text);

/* Whether it has, and with the best rank. */
bool corpus_has_as_major(const struct corpus *corpus, struct bytes text);

/* Notes a text of the best rank, which has been added in a trimmed form. */
void corpus_pass_over(struct corpus *corpus, struct bytes text);

/* Takes over the seed's text, and copies the other. A seed that is no sample is dropped if there is
 * no room for its rank. */
void corpus_add(struct corpus *corpus, struct seed seed, struct bytes untrimmed);

/* For a text that is new by its tokens, and not by its blocks. One that the corpus has is passed
 * over. */
void corpus_add_text(struct corpus *corpus, struct bytes text, struct answer answer,
                     enum seed_rank rank);

/* Favours short seeds of a good rank that have been picked least, and among rejected ones those
 * whose block no valid input has reached. valid_percent is the chance of a valid one. NULL if there
 * is none. */
struct seed *corpus_pick(const struct corpus *corpus, unsigned valid_percent, struct rng *rng);

/* The text of any seed, mostly a valid one, to take parts from. Empty if there is none. */
struct bytes corpus_pick_donor(const struct corpus *corpus, struct rng *rng);

void corpus_note_valid_block(struct corpus *corpus, uint32_t block);
