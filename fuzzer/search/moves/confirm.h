/* confirm.h: second opinions on "incomplete". Many targets judge a token only once it has ended, so
 * a prefix that seems viable may be rejected as soon as a space follows it. */
#pragma once
#include "search/knowledge/knowledge.h"

/* The candidates are tagged with the symbols that they end in. Corrects the answers to those that
 * are dead, checking all of them if asked to, and otherwise those whose symbols have misled before.
 */
void confirm_answers(struct knowledge *knowledge, struct slate *slate, bool all);

/* Whether a place is worth the runs of a survey or a walk. */
bool confirm_place(struct knowledge *knowledge, struct bytes text, const struct context *context);
