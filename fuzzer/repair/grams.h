/* grams.h: the short strings that a file holds. Damage makes strings that are found nowhere else in
 * the file, and the right edit turns them into ones that are. */
#pragma once
#include "repair/draft.h"

struct grams {
	uint8_t *counts; /* by hash, up to 2 */
	size_t mask;
	bool has_byte[256];
	bool has_pair[256][256];
};

struct grams *grams_create(struct bytes file);

/* Accepts NULL. */
void grams_destroy(struct grams *grams);

/* How many of the short strings that overlap the stretch, or that cross it if it is empty, stand
 * nowhere else. The text is the file, perhaps with a few edits. */
int grams_oddness(const struct grams *grams, struct bytes text, size_t start, size_t end);

/* The same for what an edit would put there, which is one byte at most. */
int grams_oddness_after(const struct grams *grams, struct bytes text, struct edit edit);
