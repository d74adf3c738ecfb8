/* name_bytes.h: find the punctuation that the target reads as part of a name, such as the dollar of
 * JavaScript. Otherwise each run of it would pass for a new token or a new context. */
#pragma once
#include "search/knowledge/knowledge.h"

/* All zeros has tested nothing. */
struct name_byte_tests {
	size_t samples_read;
	size_t symbols_read;
	size_t keywords_tested;
	struct hash_map contexts;
};

/* Tests the keywords and the samples that have come since the last call. */
void name_bytes_update(struct knowledge *knowledge, struct name_byte_tests *tests);
