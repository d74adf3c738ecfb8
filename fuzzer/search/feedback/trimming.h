/* trimming.h: shrink an input for what was new inside the target, within a share of the budget. */
#pragma once
#include "search/feedback/state.h"

/* While its trace has the novelty, and draws no more complaints. */
void trim_for_features(struct feedback *feedback, struct buffer *text,
                       const struct novelty *novelty);

/* While it is valid and reaches the first and the last of the discovery's blocks. Returns whether
 * it still reaches them all. */
bool trim_for_blocks(struct feedback *feedback, struct buffer *text,
                     const struct discovery *discovery);
