/* recogniser.h: tell whether a grammar gives a text, by Earley's algorithm. */
#pragma once
#include "grammar/cfg/grammar.h"

struct recogniser;

/* Borrows the grammar, which needs a rule. */
struct recogniser *recogniser_create(const struct grammar *grammar);

/* Accepts NULL. */
void recogniser_destroy(struct recogniser *recogniser);

/* Takes cubic time at worst. */
bool recogniser_accepts(struct recogniser *recogniser, struct bytes text);
