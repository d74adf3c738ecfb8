/* output_shape.h: hashes of what a target printed, less the parts that vary. */
#pragma once
#include "base/bytes.h"

/* Equal for outputs that begin alike, whatever numbers and echoes of the input they hold. An
 * interpreter may show only here whether it knew a name. 0 for no output. */
uint64_t output_shape(struct bytes output, struct bytes input);

/* Equal for outputs that differ only in words with digits. */
uint64_t output_shape_whole(struct bytes output, uint64_t seed);
