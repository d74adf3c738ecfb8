/* operators.h: find the tokens that are several bytes long and not words. */
#pragma once
#include "search/knowledge/knowledge.h"

/* Each guess is viable after `before`. Learns those that a space would break apart, and returns how
 * many. */
size_t operators_learn(struct knowledge *knowledge, struct bytes before,
                       const struct bytes_list *guesses);
