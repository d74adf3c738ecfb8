/* sites.h: gaps in inputs where guesses at tokens are tried, and the order of those guesses. */
#pragma once
#include "base/hash_map.h"
#include "search/knowledge/vocabulary.h"

#define MAX_SITES_OF_A_KIND 512
#define MAX_SITE_BYTES 100
#define SITE_GROUP_SIZE 24

enum site_kind {
	SITE_WORDS,        /* after a prefix with a new outlook */
	SITE_OPERATORS,    /* likewise; the others all take words */
	SITE_IN_SAMPLE,    /* at a name in a valid input */
	SITE_IN_COMPLAINT, /* at a name that a new message may be about */
	SITE_OF_MEMBER,    /* after a value and a dot */
	SITE_KINDS,
};

struct site_plan {
	uint64_t key; /* of one kind, there is one site for each key */
	struct bytes before;
	struct bytes after;
	float promise;
	bool is_stuck; /* no known symbol will do here, so it cannot be a repetition */
	size_t goal;   /* a symbol that may be waiting for a token here, or SYMBOL_EDGE */
};

struct site {
	enum site_kind kind;
	size_t goal;
	/* If not empty, many words with this between them can be tried in one run. */
	struct buffer glue;
	bool is_enumerating; /* its latest guess was every string of some length, not a word */
	bool is_slow;        /* a meaningless word here makes a slow run */
	struct buffer before;
	struct buffer after;
	size_t tried;       /* guesses, from the start of the order */
	size_t leads_tried; /* likewise */
	float promise;      /* roughly, tokens found here, counting a prior */
};

/* Whether nothing of substance comes after the gap. */
static inline bool site_is_at_end(const struct site *site)
{
	return site->after.size == 0 || (site->after.size == 1 && site->after.data[0] == ' ');
}

/* All zeros is an empty set. */
struct sites {
	struct site items[SITE_KINDS * MAX_SITES_OF_A_KIND];
	size_t count;
	size_t kind_counts[SITE_KINDS];
	size_t glued_count;
	struct hash_map keys;
	/* Guesses with a reason behind them, such as the target's own hints. They go first. */
	struct bytes_list leads;
	struct hash_map lead_set;
	bool has_sure_leads; /* the target was seen to look for them, and no site has had them yet
	                      */
};

void sites_finish(struct sites *sites);

/* The later a site comes, the less its promise counts,
 * as it probably repeats an earlier one. */
void sites_add(struct sites *sites, enum site_kind kind, const struct site_plan *plan);

void sites_add_lead(struct sites *sites, struct bytes guess);

/* The site that is expected to give most for its next guesses, or NULL. */
struct site *sites_pick(struct sites *sites, const struct vocabulary *vocabulary,
                        const struct bytes_list *words);

/* Of the quick sites for words, the one that has paid best, or NULL. */
struct site *sites_best(struct sites *sites);

/* Writes the site's next guess, which may be of the wrong kind for it. False if none is left. */
bool sites_next_guess(const struct sites *sites, struct site *site, const struct bytes_list *words,
                      struct snippet *guess);
