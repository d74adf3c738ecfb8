/* cause.h: name what is behind a crash or a hang, so that one bug is one finding. */
#pragma once
#include "base/observation.h"

/* Printable ASCII. Two findings are the same if their texts are. */
struct cause {
	char text[400];
};

/* The kind of a sanitizer's report, or else the signal; and the place, which may be empty. */
struct cause cause_of_crash(const struct observation *observation, const char *place);

/* A hang has no one place, so its cause is the shape of its minimised input: that text without
 * spaces, and with all numbers and all one-letter names alike. */
struct cause cause_of_hang(struct bytes minimised);
