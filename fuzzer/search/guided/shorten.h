/* shorten.h: trim an input for what was new in it, within a share of the budget. */
#pragma once
#include "search/guided/features.h"

struct knowledge;

/* While its trace has the novelty, and draws no more complaints. */
void shorten_for_features(struct knowledge *knowledge, struct buffer *text,
                          const struct novelty *novelty);

/* While it is valid and reaches the first and the last of the discovery's blocks. Returns whether
 * it still reaches them all. */
bool shorten_for_blocks(struct knowledge *knowledge, struct buffer *text,
                        const struct discovery *discovery);
