/* tokenise.h: turn valid inputs into sentences, and learn their tokens on the way. */
#pragma once
#include "grammar/learn/terminals.h"

/* True if the known tokens make a sentence of the text, and the target accepts that. */
bool tokenise(struct terminals *terminals, struct bytes text, struct phrase *sentence);

/* For a valid input on which that fails: finds a token that is to blame, and learns it. False if
 * nothing was learned. */
bool tokenise_learn(struct terminals *terminals, struct bytes example);

/* Adds a token that is known from elsewhere, if it is a word, is new, and does not do as a name. */
void tokenise_adopt(struct terminals *terminals, struct bytes word);
