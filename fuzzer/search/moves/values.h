/* values.h: write numbers, strings and names in the many ways that languages spell them. */
#pragma once
#include "search/knowledge/knowledge.h"

/* Plain ones, boundary values, and forms with a fraction, an exponent or a suffix. */
void values_write_number(struct rng *rng, struct slate *slate);

/* With escapes, other encodings, words of the target's, or more of the language in it. */
void values_write_region(struct knowledge *knowledge, struct slate *slate,
                         const struct region *region);

/* A name that the target knows, or one of its likelier words. */
struct bytes values_pick_word(struct knowledge *knowledge);
