/* unfinished.h: try again to complete what only rejected seeds have reached.
 *
 * A record that no valid input has may need an earlier one, which declares or opens something. So
 * it is also tried at the end of valid seeds. */
#pragma once
#include "search/corpus.h"
#include "search/solver/taint.h"

/* All zeros has tried nothing. */
struct unfinished {
	struct hash_map attempts; /* from a site */
};

/* False if it has met no such site that is due; the more often one has been tried, the less often
 * it is. Uses the taint as scratch. What comes of it is among the tracing's finds. */
bool unfinished_retry(struct unfinished *unfinished, struct tracing *tracing,
                      const struct corpus *corpus, struct taint *taint, struct rng *rng);

void unfinished_finish(struct unfinished *unfinished);
