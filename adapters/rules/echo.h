/* echo.h: tell the parts of a message that vary (numbers, echoed input) from its own words. */
#pragma once
#include "base/bytes.h"

/* How many bytes the number at line[at] has, in decimal, in hexadecimal or as a final ^A; 0 if none
 * starts there. */
size_t echo_number_size(struct bytes line, size_t at);

/* How many bytes from line[at] on look like an echo of the input; 0 if none do. A word of the
 * message that happens to be in the input too looks like one. */
size_t echo_size(struct bytes line, size_t at, struct bytes input);

/* Whether this part of the line can be an echo: it is in the input, or it is quoted and looks
 * more like escaped input than like a token that the target names. */
bool echo_is_plausible(struct bytes line, size_t start, size_t end, struct bytes input);
