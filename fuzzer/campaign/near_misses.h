/* near_misses.h: what to try around an input that parses, and is rejected all the same.
 *
 * The search follows where a parser stops, so it gets no help from a check of the whole file. */
#pragma once
#include "base/hash_map.h"
#include "search/search.h"

/* All zeros is empty. */
struct near_misses {
	struct bytes_list words; /* these two are not offered yet */
	struct bytes_list inputs;
	struct hash_map proposed; /* 1 for an input that a word was left out of */
};

void near_misses_finish(struct near_misses *misses);

/* A message such as `no "events" section` names what the input lacks. Proposes each such word, and
 * the input followed by it in the usual forms of a section or a setting. */
void near_misses_add_named(struct near_misses *misses, struct bytes input, struct bytes message);

/* A value may be all that is wrong. Proposes the input without each of its words in turn, unless
 * proposals would then be more than a small share of the inputs that have been judged. */
void near_misses_omit_words(struct near_misses *misses, struct bytes input, uint64_t judged);

/* Hands over what has been proposed since the last call. */
void near_misses_offer(struct near_misses *misses, struct search *search);
