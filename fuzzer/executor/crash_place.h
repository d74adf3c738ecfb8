/* crash_place.h: choose the frames that name a crash, so that one bug has one name however it is
 * reached, and two bugs that end in one helper have two. */
#pragma once
#include "executor/backtrace.h"

/* Each appends the place of a struct crash_site, from the frames of trace from first on. */

void place_of_crash(const struct backtrace *trace, size_t first, struct buffer *place);

/* For an error on a heap block, which was allocated at that trace. */
void place_of_heap_error(const struct backtrace *trace, size_t first,
                         const struct backtrace *allocated, struct buffer *place);

/* False, with nothing appended, if no function recurs. */
bool place_of_recursion(const struct backtrace *trace, size_t first, struct buffer *place);

/* For an abort: the first frame beyond the code that raised the signal. A
 * stripped program may hold that code, of the C library or a sanitizer, without its names. */
size_t place_skip_raising(const struct backtrace *trace, size_t first);
