/* clashes.h: which tokens run together unless a blank parts them. */
#pragma once
#include "grammar/learn/lexicon.h"
#include "grammar/learn/sketch.h"

struct clashes {
	struct byte_set
		after[LEXICON_MAX_TOKENS]; /* by token: those that clash if they follow it */
	bool with_comments;                /* some token runs together with a comment after it */
};

/* Goes by the lexicon, and by the target for the pairs that turn up in samples of the sketch. */
void clashes_find(struct clashes *clashes, struct lexicon *lexicon, const struct sketch *sketch);
