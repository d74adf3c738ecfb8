/* complaint.h: guesses at what a target's words mean, from English ones that programs often use. */
#pragma once
#include "base/bytes.h"

/* Whether the text says that something is wrong. */
bool text_complains(struct bytes text);

/* Whether it says that the input does not parse. */
bool text_blames_syntax(struct bytes text);

/* Whether it points at a place in the input, as `in.cfg:3` or `line 3` does. */
bool text_names_a_place(struct bytes text);

/* Whether it says that the system would not let the target do something. */
bool text_tells_of_denial(struct bytes text);

/* Whether it says that memory ran out. */
bool text_tells_of_no_memory(struct bytes text);
