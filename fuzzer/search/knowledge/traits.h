/* traits.h: what makes a valid input differ from others. Traits stand in for code coverage. */
#pragma once
#include "search/knowledge/corpus.h"

#define MAX_TRAITS (8 * MAX_TOKENS)
#define MAX_TEXT_TRAITS 16
#define WHOLE_INPUT UINT16_MAX

/* In order of importance. */
enum trait_kind {
	TRAIT_TOKEN,    /* a symbol */
	TRAIT_LITERAL,  /* a form of number, an escape, a kind of byte in a string */
	TRAIT_NAME,     /* a name that the target knows */
	TRAIT_RESPONSE, /* what the target printed */
	TRAIT_SIZE,
	TRAIT_NESTING, /* brackets in brackets, a keyword after a keyword */
	TRAIT_CALL,    /* of a known name, with a new outcome */
	TRAIT_CONTEXT, /* two tokens side by side */
	TRAIT_DETAIL,  /* three things together */
	TRAIT_KINDS,
};

struct trait {
	uint64_t key;
	uint16_t token; /* the last that takes part, or WHOLE_INPUT */
	uint8_t kind;
};

/* Fills up to MAX_TRAITS traits, and returns how many. Some may repeat. */
size_t traits_list(const struct vocabulary *vocabulary, const struct sample *sample,
                   struct trait *traits);

/* A lenient format gives no sign of its syntax, so these stand in for it: in a short input, each
 * mark within a pair of quotes that is no known kind of string; in a long one, a mark that the
 * first line repeats many times. Fills up to MAX_TEXT_TRAITS keys, and returns how many. */
size_t traits_list_for_free_text(const struct sample *sample, uint64_t *keys);

/* A set of fixed size, which may wrongly claim to hold a key. All zeros is an empty set. */
struct trait_set {
	uint64_t bits[1 << 17];
};

static inline bool trait_set_has(const struct trait_set *set, uint64_t key)
{
	uint64_t mask = (uint64_t)1 << (key & 63) | (uint64_t)1 << (key >> 6 & 63);
	return (set->bits[key >> 47] & mask) == mask;
}

static inline void trait_set_add(struct trait_set *set, uint64_t key)
{
	set->bits[key >> 47] |= (uint64_t)1 << (key & 63) | (uint64_t)1 << (key >> 6 & 63);
}
