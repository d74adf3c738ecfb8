/* draft.h: make grammars of a sketch, and measure them. */
#pragma once
#include "grammar/learn/learner.h"
#include "grammar/learn/syntax.h"

/* Replaces `best` if the new grammar scores no worse, and says whether it did. The sentences are
 * those of the inputs. */
bool draft_grammar(struct syntax *syntax, const struct phrases *sentences,
                   const struct bytes_list *inputs, struct learned *best);
