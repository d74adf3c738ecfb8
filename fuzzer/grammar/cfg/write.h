/* write.h: print the rules that a grammar's root leads to. Each function appends a whole file.
 * The rules' names must be lower-case words, and none may be "bytes". */
#pragma once
#include "grammar/cfg/grammar.h"

/* For AFL++'s Grammar-Mutator, and for grammar_parse. A set of bytes becomes a rule. */
void grammar_print_json(const struct grammar *grammar, struct buffer *text);

/* For Nautilus, as a Python file: its JSON format cannot hold every byte. */
void grammar_print_nautilus(const struct grammar *grammar, struct buffer *text);

/* For people. */
void grammar_print_bnf(const struct grammar *grammar, struct buffer *text);
