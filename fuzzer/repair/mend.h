/* mend.h: get a text past its first error with one edit. */
#pragma once
#include "repair/grams.h"
#include "repair/prober.h"

/* What is first wrong with a text. */
struct diagnosis {
	enum verdict_kind kind;
	size_t end; /* of the shortest prefix that shows it; the text's size if that is viable */
};

struct diagnosis mend_diagnose(struct prober *prober, struct bytes text);

/* Makes the edit that takes the target furthest for the bytes that it costs, and updates the
 * diagnosis. False if none gets further. The work is in proportion to `effort`, from 1. */
bool mend_error(struct prober *prober, const struct grams *grams, struct draft *draft,
                struct diagnosis *diagnosis, size_t effort);

/* Looks for a small edit anywhere that makes the text valid, for damage that shows only at the end
 * or for a target that does not show where. It asks about `most` questions. */
bool mend_blindly(struct prober *prober, const struct grams *grams, struct draft *draft,
                  size_t most);
