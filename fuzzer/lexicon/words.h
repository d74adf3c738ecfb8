/* words.h: guess at a program's tokens from the strings and scanner tables in its files. */
#pragma once
#include "lexicon/guesses.h"

/* Fills words, which must be empty. paths name the program, its libraries,
 * scripts and data. What cannot be read is passed over, as is the C runtime. At most 4 MiB of a
 * section and 16 MiB in all are scanned. */
void words_collect(const struct bytes_list *paths, struct words *words);
