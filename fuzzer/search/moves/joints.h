/* joints.h: find punctuation that must have a space beside it, as where spaces alone part tokens.
 */
#pragma once
#include "search/knowledge/knowledge.h"

/* Compares the symbols from `first` on after the text, with a space between and without. Returns
 * whether that changed how the vocabulary joins any. */
bool joints_study(struct knowledge *knowledge, struct bytes text, size_t first);
