/* advance.h: bring a rejected input to a valid end. It is the paper's loop, with the last failed
 * comparison for the error report: mend that or add bytes, and go on while the run gets further. */
#pragma once
#include "base/rng.h"
#include "search/solver/solutions.h"

#define MAX_LAST_GOALS 6

/* Appends the run of bytes that gets the target furthest, if any gets it further than none. */
void advance_pad(struct tracing *tracing, struct buffer *text, struct rng *rng);

/* Fills in the goals of the last comparisons before the complaint that the input has a part in, the
 * very last first. Returns how many. */
size_t advance_last_goals(const struct taint *taint, struct goal goals[MAX_LAST_GOALS]);

/* Keeps some of the novelty, unless that is NULL. If `stretches`, a dead end costs more runs, as in
 * stretch.h. What comes of it is among the tracing's finds. */
void advance(struct tracing *tracing, struct taint *taint, struct bytes start,
             const struct novelty *novelty, bool stretches, struct rng *rng);

/* Likewise, but what it keeps is that the run reaches the site. */
void advance_through(struct tracing *tracing, struct taint *taint, struct bytes start,
                     uint32_t site, struct rng *rng);
