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
	} items[MAX_LANDMARKS];
	size_t count;
	uint32_t exits[MAX_SYMBOLS]; /* a digest of what may follow each symbol; 0 if unknown */
};

/* Adds the answers of a slate whose candidates are tagged with symbols. */
void outlook_add(struct outlook *outlook, const struct slate *slate);

/* Whether some landmark agrees with the outlook on every symbol that was asked at both. */
bool landmarks_have(const struct landmarks *landmarks, const struct outlook *outlook);

/* Sets each symbol's kin and is_operand. */
void landmarks_find_kin(const struct landmarks *landmarks, struct vocabulary *vocabulary);
