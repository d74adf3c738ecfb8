/* tidy.h: make a grammar smaller without changing its language. */
#pragma once
#include "grammar/cfg/grammar.h"

/* Merges rules that say the same, and writes out in place those that are short or used once. The
 * rules that this frees stay in the grammar, out of the root's reach. No rule may mention the root,
 * and every rule must give some text. */
void grammar_tidy(struct grammar *grammar);
