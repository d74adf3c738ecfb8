/* completion.h: learn from a prefix that has been brought to a valid end. */
#pragma once
#include "search/knowledge/knowledge.h"

/* The valid text's first `fixed` bytes were the prefix. Tells the model what the rest was, first
 * trimming it if it may hold detours. */
void completion_learn(struct knowledge *knowledge, struct buffer *text, size_t fixed,
                      bool may_wander);
