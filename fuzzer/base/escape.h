/* escape.h: show arbitrary bytes as text that no terminal acts on. */
#pragma once
#include "base/bytes.h"

/* Appends printable ASCII as it is, and the rest as \\, \n, \r, \t or \xNN.
 * Shows at most max_bytes of the source, then "...". */
void escape_for_display(struct buffer *text, struct bytes source, size_t max_bytes);
