/* left_recursion.h: rewrite a grammar so that no rule can begin with itself. */
#pragma once
#include "grammar/cfg/grammar.h"

/* The language stays the same. No alternative may be empty, and no rule may lead to itself through
 * alternatives of one symbol; both still hold afterwards. Tidy the grammar next. */
void grammar_remove_left_recursion(struct grammar *grammar);
