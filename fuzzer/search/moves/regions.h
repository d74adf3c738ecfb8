/* regions.h: find the strings and comments of a language, and the ways out of other free text. */
#pragma once
#include "search/knowledge/knowledge.h"

/* The junk that the target accepts after the text, which shows that it is not parsing there.
 * Empty if it accepts none. */
struct bytes regions_accepted_junk(struct knowledge *knowledge, struct bytes text);

/* For a text that accepts junk: learns the region that its last token opens, or else offers the
 * frontier whatever the target still reacts to there. */
void regions_explore(struct knowledge *knowledge, struct bytes text, struct bytes junk);

/* For a text that accepts no junk: tries whole quoted strings, which works even if the target calls
 * an open one wrong, and notes where a known opener opens nothing. */
void regions_check(struct knowledge *knowledge, struct bytes text, const struct context *context);
