/* numbers.h: read a complaint such as "bad CRC (computed b692eeee, expected 00000000)" as the
 * comparison that it reports. This is all that can be traced of a black box. */
#pragma once
#include "base/hash_map.h"
#include "base/observation.h"
#include "base/observer.h"

#define NUMBERS_MAX_COMPARISONS 16 /* for each run */

/* All zeros has read nothing. */
struct number_tracer {
	struct hash_map
		sites; /* from the hash of a line's wording and a place in it, to the site + 1 */
	struct comparison *comparisons;
};

/* Fills in all of the traces but how they ended. Neighbouring numbers in a line are taken for
 * operands, in each base that they can be read in. count is at most OBSERVER_MAX_TRACES, and the
 * traces are valid until the next call. */
void number_tracer_read(struct number_tracer *tracer, const struct observation *observations,
                        size_t count, struct trace *traces);

void number_tracer_finish(struct number_tracer *tracer);
