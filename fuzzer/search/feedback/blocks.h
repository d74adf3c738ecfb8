/* blocks.h: keep the inputs that reach new blocks, or take comparisons a new way. */
#pragma once
#include "search/feedback/state.h"

/* Takes up the observer's discoveries and the tracing's finds. */
void blocks_review(struct feedback *feedback);

/* Has a valid sample of the user's kept, and makes it a seed, both untrimmed. */
void blocks_add_sample(struct feedback *feedback, struct bytes text, struct answer answer);
