/* language.h: grammars as targets, for tests in one process. */
#pragma once
#include <criterion/criterion.h>

#include "base/rng.h"
#include "base/verdict.h"
#include "grammar/cfg/grammar.h"

/* Reads a grammar file's text, in which a backquote stands for a double quote. */
struct grammar grammar_of(const char *text);

/* A few rules over the given texts. Lone rules form no ring, every rule gives some text, and
 * none mentions the root. */
struct grammar random_grammar(struct rng *rng, const char *const *texts, size_t text_count,
                              bool allow_empty);

/* Whether the grammar gives the text, or with `as_prefix` a text that starts with it. It works by
 * a plain fixed point, and shares nothing with the recogniser. For up to 31 bytes. */
bool derives(const struct grammar *grammar, struct bytes text, bool as_prefix);

/* Every text of up to max_len bytes of the alphabet. */
struct bytes_list all_texts(const char *alphabet, size_t max_len);

bool is_left_recursive(const struct grammar *grammar);

/* A validator that asks `judge`, and ends the work after max_runs if that is not 0. */
struct pretend_target {
	enum verdict_kind (*judge)(void *context, struct bytes input);
	void *context;
	size_t max_runs;
	size_t runs;
};

struct validator pretend_validator(struct pretend_target *target);
