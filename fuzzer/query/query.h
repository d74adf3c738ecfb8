/* query.h: answers for a batch, from a cache where possible and otherwise from the validator.
 *
 * Candidates leave out the user's prefix, which is added here. One that breaks the length limit or
 * the alphabet is called incorrect without a run, and so is every one once the work is over; so
 * callers need no checks of their own. */
#pragma once
#include "base/hash_map.h"
#include "base/snippet.h"
#include "query/batch.h"

#define QUERY_ROUND 128 /* inputs in one call of the validator */
#define MAX_AVOIDED 32

/* The prefix is borrowed until query_finish. */
struct query_limits {
	size_t max_len;
	struct bytes prefix;
	struct bytes alphabet;    /* empty allows every byte */
	struct bytes_list tokens; /* whose bytes are allowed too */
};

struct query {
	struct validator validator;
	struct bytes prefix;
	struct cache_slot *cache;
	struct buffer scratch;
	bool forbidden[256];
	bool has_forbidden;
	size_t room; /* the longest candidate */
	/* One look-up in 2^32 finds another text's answer. An owner that cannot have that sets
	 * this. */
	bool skips_look_ups;

	/* Texts that lead to hangs. While hangs are over their allowance, a candidate that holds
	 * one is taken for a hang without a run. */
	struct snippet avoided[MAX_AVOIDED];
	size_t avoided_count;

	/* QUERY_LOGS fills these two, and the owner empties them. The log has the runs that were
	 * valid, hung or drew a new signature; those last are tagged 1. */
	struct batch log;
	struct batch expected; /* tokens that a new response named, tagged with its signature */
	struct hash_map signatures;

	uint64_t questions;
	uint64_t runs;
	uint64_t long_bytes; /* by which the inputs of runs were longer than most */
	uint64_t hangs;
	uint64_t crashes;
	bool stopped; /* the work is over, so an "incorrect" may be false */
};

void query_init(struct query *query, struct validator validator, const struct query_limits *limits);
void query_finish(struct query *query);

/* Whether the text keeps to the length limit and the alphabet. */
bool query_allows(const struct query *query, struct bytes text);

/* Whether it is allowed and not avoided, and the work is not over. */
bool query_would_run(const struct query *query, struct bytes text);

/* Replaces each text by one with the user's prefix, which `storage` holds. */
void query_add_prefix(const struct query *query, struct bytes *texts, size_t count,
                      struct buffer *storage);

/* Manners of asking, which may be combined. */
enum {
	QUERY_LOGS = 1,   /* the candidates may be finds */
	QUERY_SIFTS = 2,  /* an incomplete one may be called incorrect, which spares runs */
	QUERY_AFRESH = 4, /* the cache is not looked at */
};

/* Fills every candidate's answer. */
void query_batch(struct query *query, struct batch *batch, unsigned manner);

struct answer query_one(struct query *query, struct bytes before, struct bytes middle,
                        struct bytes after, unsigned manner);

#define query_ask(query, batch) query_batch(query, batch, 0)
#define query_explore(query, batch) query_batch(query, batch, QUERY_LOGS)
#define query_sift(query, batch) query_batch(query, batch, QUERY_SIFTS)
#define query_seek_valid(query, batch) query_batch(query, batch, QUERY_LOGS | QUERY_SIFTS)
#define query_ask_one(...) query_one(__VA_ARGS__, 0)
#define query_ask_text(query, text) query_ask_one(query, text, NO_BYTES, NO_BYTES)
#define query_is_valid(...) is_valid(query_one(__VA_ARGS__, QUERY_SIFTS))
#define query_accepts(...) query_is_valid(__VA_ARGS__, NO_BYTES, NO_BYTES)
#define query_is_viable(...) is_viable(query_ask_one(__VA_ARGS__))

/* Adds to the avoided texts, in place of the oldest if need be. */
void query_avoid(struct query *query, struct bytes text);
