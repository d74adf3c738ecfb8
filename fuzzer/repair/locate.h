/* locate.h: find where a text first goes wrong, by bisection over its prefixes. An index from the
 * target saves questions, but is never trusted. */
#pragma once
#include "repair/prober.h"

/* Whether a prefix of that size has an error, and is not merely cut short. `whole` is the verdict
 * of the text that it starts, and is not viable. */
bool locate_shows_error(const struct prober *prober, struct verdict prefix, size_t size,
                        struct verdict whole);

/* The first place at or after `at`, and not far from it, that is unlikely to be inside a token. */
size_t locate_cut(struct bytes text, size_t at);

/* The size of the shortest prefix that shows the error, which the one of size `sound` does not.
 * `whole` is the text's verdict, and is not viable. */
size_t locate_error(struct prober *prober, struct bytes text, struct verdict whole, size_t sound);
