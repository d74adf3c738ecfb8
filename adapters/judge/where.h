/* where.h: the situation of an error, which says much about whether more input can cure it. */
#pragma once
#include "adapters/judge/reader.h"

/* index is the error's offset in input, or VERDICT_NO_INDEX. run is input with prefix and suffix.
 */
enum where where_is_error(const struct reading *reading, struct bytes input, size_t index,
                          struct bytes run);
