/* inspect.h: experiments on one valid input, to see which of its tokens matter. */
#pragma once
#include "search/knowledge/traits.h"

struct knowledge;

/* That a keyword is used as one. */
enum proof {
	NO_PROOF,
	IN_PLACE_OF_A_NAME, /* as `null` is: a name would do there, but not just any keyword */
	ESSENTIAL,          /* a name would not do */
};

/* A text and its tokens. It points into itself, so it cannot be copied. */
struct reading {
	struct sample sample;
	struct token tokens[MAX_TOKENS];
	uint8_t proofs[MAX_TOKENS]; /* each an enum proof */
};

/* Borrows the text. */
void reading_init(struct reading *reading, const struct vocabulary *vocabulary, struct bytes text,
                  uint32_t signature);

/* Carries over what an earlier reading of the same text found to be filler. */
void reading_copy_fillers(struct reading *reading, const struct sample *earlier);

/* Turns each marked token that junk can replace into SYMBOL_FILLER, and a keyword that is used as a
 * mere name into SYMBOL_NAME. Fills in the proofs of the others. */
void inspect_tokens(struct knowledge *knowledge, struct reading *reading, const bool *marks);

/* Looks for a shorter valid input with the trait, by dropping tokens. Returns whether it wrote one.
 */
bool inspect_shorten(struct knowledge *knowledge, const struct reading *reading, struct trait trait,
                     struct buffer *shorter);

/* Writes the word with its last letter changed, in the n-th of several ways, to a word that means
 * nothing. */
struct snippet misspell(const struct vocabulary *vocabulary, struct bytes word, size_t n);
