/* guesses.h: cut strings into possible tokens, and rank them. */
#pragma once
#include "base/bytes.h"
#include "base/hash_map.h"

#define WORDS_MAX_COUNT 60000
#define WORDS_MAX_SIZE 24

/* All zeros is empty. */
struct words {
	struct bytes_list ranked;  /* distinct guesses, the likeliest first */
	struct bytes_list strings; /* those that are whole strings, in the order of their files */
};

/* All zeros is an empty set. */
struct guesses {
	struct guess *items;
	size_t count;
	size_t capacity;
	struct hash_map index; /* of the text, to its place in items plus one */
	struct bytes_list strings;
};

/* Adds what a run of printable bytes suggests. Each unit of doubt makes it less likely. */
void guesses_add_string(struct guesses *guesses, struct bytes string, int doubt);

/* Adds text that is likely a whole token, however odd its spelling. */
void guesses_add_token(struct guesses *guesses, struct bytes token, int doubt);

/* Fills words, which must be empty, and leaves an empty set. */
void guesses_finish(struct guesses *guesses, struct words *words);

void words_finish(struct words *words);
