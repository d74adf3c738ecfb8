/* endings.h: guess at everything that a prefix still needs, in one piece.
 *
 * An ending is made of tails. A tail runs up to the bracket that closes the innermost open one, so
 * a few tails serve for any nesting. */
#pragma once
#include "search/knowledge/knowledge.h"

/* Notes the tail that follows the sample's first `at` tokens, where the model has the given view.
 */
void endings_learn(struct knowledge *knowledge, const struct model_view *view,
                   const struct sample *sample, size_t at);

/* Writes an ending for the candidate being written, which stands in that context. first_tail may be
 * NULL. */
void endings_write(struct knowledge *knowledge, struct slate *slate, struct context context,
                   const struct model_view *view, const char *first_tail);
