/* stretch.h: make the record in which a rejected run ends longer or shorter.
 *
 * Every length that covers the record has to change with it, or the run ends at the first that does
 * not. So the taint cannot show what the record's size has a part in. Instead, bytes are inserted
 * at each place where the record may end, until a run gets as far as the original. */
#pragma once
#include "search/solver/solutions.h"

/* Given the run's last goal, adds the text with that record at several sizes. Adds nothing if there
 * is no such place. */
void stretch_write(const struct goal *last, struct tracing *tracing, struct rng *rng,
                   struct batch *batch);
