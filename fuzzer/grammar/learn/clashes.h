/* clashes.h: which tokens run together unless a blank parts them. */
#pragma once
#include "grammar/learn/sketch.h"
#include "grammar/learn/terminals.h"

struct clashes {
	/* By token: those that clash if they follow it. */
	struct byte_set after[TERMINALS_MAX_TOKENS];
	bool with_comments; /* some token runs together with a comment after it */
};

/* Goes by the terminals, and by the target for the pairs that turn up in samples of the sketch. */
void clashes_find(struct clashes *clashes, struct terminals *terminals,
                  const struct sketch *sketch);
