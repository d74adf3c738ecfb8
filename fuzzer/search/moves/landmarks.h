/* landmarks.h: one prefix for each set of viable symbols that has been seen. They stand for the
 * states of the target's parser, and show which symbols are interchangeable. */
#pragma once
#include "search/knowledge/frontier.h"
#include "search/knowledge/slate.h"

#define MAX_LANDMARKS 512

struct symbol_set {
	uint64_t words[MAX_SYMBOLS / 64];
};

struct outlook {
	struct symbol_set asked;
	struct symbol_set viable;
	struct symbol_set valid;
};

/* All zeros is an empty set. */
struct landmarks {
	struct landmark {
		struct place *place;
		struct outlook outlook;
		bool takes_any_keyword;
	} items[MAX_LANDMARKS];
	size_t count;
	bool is_spoken_for[MAX_SYMBOLS]; /* an older symbol is viable at just the same landmarks */
	uint32_t exits[MAX_SYMBOLS];     /* a digest of what may follow each symbol; 0 if unknown */
};

/* Adds the answers of a slate whose candidates are tagged with symbols. */
void outlook_add(struct outlook *outlook, const struct slate *slate);

/* A landmark that agrees with the outlook on every symbol that was asked at both, or NULL. */
struct landmark *landmarks_find(struct landmarks *landmarks, const struct outlook *outlook);

/* Sets each symbol's kin, is_operand and is_spoken_for. */
void landmarks_find_kin(struct landmarks *landmarks, struct vocabulary *vocabulary);
