/* draft.h: make grammars of a sketch, and measure them. */
#pragma once
#include "grammar/learn/learned.h"
#include "grammar/learn/syntax.h"

/* Fills an empty `best` with a grammar that only lists the first few inputs, if there are any. */
bool draft_list(const struct bytes_list *inputs, struct learned *best);

/* Replaces `best` if the new grammar scores no worse, and says whether it did. */
bool draft_grammar(struct syntax *syntax, const struct bytes_list *inputs, struct learned *best);
