/* spell_out.h: from a tidy grammar of tokens (see syntax_factor) to a grammar of bytes. */
#pragma once
#include "grammar/cfg/grammar.h"
#include "grammar/learn/clashes.h"

/* Fills an empty grammar. A full one has blanks wherever they may go, and requires them between
 * tokens that clash. The other is for people, and only its root mentions blanks. */
void spell_out(const struct grammar *tokens, const struct terminals *terminals,
               const struct clashes *clashes, bool is_full, struct grammar *grammar);
