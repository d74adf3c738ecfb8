/* declarations.h: find what must stand earlier in an input for a name to be usable. */
#pragma once
#include "search/stage.h"

/* The complaint about the text may be that a name is not declared. Tries so many valid inputs, or
 * starts of them, for one that ends the complaint when it is put in front, but not once the name is
 * changed. Adds each such front as an ending, and the two together as a lead. */
void seek_declaration(const struct stage_context *context, struct bytes text, size_t tries,
                      struct stage_results *results);
