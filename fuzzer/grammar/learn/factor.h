/* factor.h: turn a sketch into rules. */
#pragma once
#include "grammar/cfg/grammar.h"
#include "grammar/learn/sketch.h"

/* Fills an empty grammar with a grammar of tokens: the id of each text symbol is a token's number,
 * and there are no texts, no sets and no empty alternatives. */
void sketch_factor(const struct sketch *sketch, struct grammar *grammar);
