/* compare.h: repair by the target's comparisons, for magic numbers, lengths and checksums. Each
 * step makes one of the last comparisons go the other way, and keeps the edit that gets furthest.
 */
#pragma once
#include "base/observer.h"
#include "base/rng.h"
#include "repair/prober.h"

/* True if the draft is now valid; otherwise it is left part of the way. The work is in proportion
 * to `effort`, from 1. It loses at most max_loss bytes. */
bool compare_and_mend(struct prober *prober, struct observer observer, struct draft *draft,
                      size_t effort, size_t max_loss, struct rng *rng);
