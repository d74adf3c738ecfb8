/* text.h: keep the valid inputs whose text has a new trait. Traits stand in for blocks in a black
 * box, and always show which tokens have been used. */
#pragma once
#include "search/feedback/state.h"

/* If a valid input has a new trait, shrinks it for that, makes it a seed and has it kept. */
void text_review(struct feedback *feedback, struct bytes text, struct answer answer);

/* Marks the traits of the inherited inputs as known, and again whenever new tokens have changed how
 * they read. */
void text_review_inherited(struct feedback *feedback);

/* Finds the keywords among the names of a valid input. */
void text_learn_words(struct feedback *feedback, struct bytes text);

/* The target has compared a word with its own after `before`, and found them equal. */
void text_learn_match(struct feedback *feedback, struct bytes before, struct bytes word);

/* Finds a prefix at each token of a short valid input, and learns its words and its spacing. */
void text_learn(struct feedback *feedback, struct bytes text);
