/* sieve.h: test many words in one run. Where a valid input can hold a list of names, it stays valid
 * unless one of them is reserved. */
#pragma once
#include "search/knowledge/knowledge.h"

/* Gives the site its glue, if it can hold such a list and few sites have one yet. */
void sieve_prepare(struct knowledge *knowledge, struct site *site);

/* Leaves in guesses only those that need a run of their own. */
void sieve_guesses(struct knowledge *knowledge, const struct site *site,
                   struct bytes_list *guesses);
