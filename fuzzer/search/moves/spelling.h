/* spelling.h: grow the start of a token into the whole, byte by byte, as the paper does. */
#pragma once
#include "search/knowledge/knowledge.h"

/* Whether the target got past the first `size` bytes of a candidate that goes on after them. */
static inline bool reads_past(struct answer answer, size_t size)
{
	return is_viable(answer) || (answer.index != NO_INDEX && answer.index >= size);
}

/* The target reads past the stem at the site, though not past a misspelling of it. Learns the
 * tokens that start so, which may be the stem itself. */
void spelling_grow(struct knowledge *knowledge, const struct site *site, struct bytes stem);
