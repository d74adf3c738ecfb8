/* output_shape.h: what kind of thing a target printed on accepting an input. */
#pragma once
#include "base/bytes.h"

/* Equal for outputs that begin alike, whatever numbers and echoes of the input they hold. An
 * interpreter may show only here whether it knew a name. 0 for no output. */
uint64_t output_shape(struct bytes output, struct bytes input);
