/* words.h: guess at a program's tokens from the strings and scanner tables in its files. */
#pragma once
#include "base/bytes.h"

#define WORDS_MAX_COUNT 60000
#define WORDS_MAX_SIZE 24

/* Appends distinct guesses to words, likeliest first. paths name the program, its libraries,
 * scripts and data. What cannot be read is passed over, as is the C runtime. At most 4 MiB of a
 * section and 16 MiB in all are scanned. */
void words_collect(const struct bytes_list *paths, struct bytes_list *words);
