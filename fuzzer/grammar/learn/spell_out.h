/* spell_out.h: from a tidy grammar of tokens (see factor.h) to grammars of bytes. Both functions
 * fill an empty grammar. */
#pragma once
#include "grammar/cfg/grammar.h"
#include "grammar/learn/clashes.h"

/* For people: the same rules with the tokens spelled. Only the root mentions blanks. */
void spell_out_briefly(const struct grammar *tokens, const struct terminals *terminals,
                       const struct clashes *clashes, struct grammar *grammar);

/* With blanks wherever they may go, and required between tokens that clash. */
void spell_out_fully(const struct grammar *tokens, const struct terminals *terminals,
                     const struct clashes *clashes, struct grammar *grammar);
