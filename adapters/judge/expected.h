/* expected.h: the tokens that a message says were expected. */
#pragma once
#include "adapters/rules/pattern.h"

/* Fills an empty list with patterns for the usual English ways of saying so. */
void expected_add_defaults(struct pattern_list *patterns);

/* Adds the tokens in each match of a pattern, or in its group "list": the quoted items if there
 * are any, and otherwise the words. text is a shape's, so echoes are left out. */
void expected_extract(const struct pattern_list *patterns, struct bytes text,
                      struct bytes_list *tokens);
