/* scanner_tables.h: read tokens out of the tables of a scanner that flex made. Such a program holds
 * its keywords only as the states of an automaton, and not as strings. */
#pragma once
#include "lexicon/guesses.h"

/* Adds what each scanner in a section of constants spells. It knows flex's default, compressed
 * tables of 16-bit entries in this machine's byte order. Any other data adds nothing. */
void scanner_tables_read(struct bytes section, int doubt, struct guesses *guesses);
