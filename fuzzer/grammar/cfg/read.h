/* read.h: read a grammar in the format of AFL++'s Grammar-Mutator. */
#pragma once
#include "base/error.h"
#include "grammar/cfg/grammar.h"

#define GRAMMAR_MAX_FILE_BYTES ((size_t)16 << 20)
#define GRAMMAR_MAX_RULES 20000

/* Fills an empty grammar, which the caller finishes in either case. The root is <start>, or else
 * the one key that no rule mentions, or else <start> in other letter case, or else the first key.
 * Refuses a grammar in which the root leads to a rule that can
 * never end. An error begins with `name`. */
bool grammar_parse(struct grammar *grammar, struct bytes text, const char *name, struct error *err);

/* The same for a file. */
bool grammar_load(struct grammar *grammar, const char *path, struct error *err);
