/* examine.h: decide what one word is at a site. It is special if the target answers it otherwise
 * than two misspellings of it, which it answers alike. */
#pragma once
#include "search/moves/spelling.h"

/* Learns it as a keyword, a known name or the start of a token, or not at all. */
void examine_word(struct knowledge *knowledge, const struct site *site, struct bytes word);

/* Whether it is a symbol already, in this letter case or in one that the target takes for the same.
 */
bool is_known_word(const struct vocabulary *vocabulary, struct bytes guess);

/* These four work on a slate of guesses at one site, each tagged with its size. */

static inline void add_at(struct slate *slate, const struct site *site, struct bytes guess)
{
	slate_add(slate, buffer_view(&site->before), guess, buffer_view(&site->after), guess.size);
}

static inline struct bytes guess_in(const struct slate *slate, const struct site *site, size_t i)
{
	return bytes_slice(slate_text(slate, i), site->before.size,
	                   site->before.size + slate->items[i].tag);
}

static inline bool is_read_past(const struct slate *slate, const struct site *site, size_t i)
{
	struct answer answer = slate_answer(slate, i);
	return !site_is_at_end(site) ? reads_past(answer, site->before.size + slate->items[i].tag)
	                             : is_viable(answer);
}

static inline bool are_alike(const struct slate *slate, const struct site *site, size_t i, size_t k)
{
	return answers_alike(slate_answer(slate, i), slate_answer(slate, k)) &&
	       is_read_past(slate, site, i) == is_read_past(slate, site, k);
}
