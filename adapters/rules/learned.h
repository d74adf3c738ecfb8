/* learned.h: the [learned] part of a rule file, which holds shapes and their evidence. */
#pragma once
#include "adapters/rules/shapes.h"
#include "base/error.h"

/* Appends the heading and its lines, or nothing if nothing was learned. */
void learned_print(const struct shapes *shapes, struct buffer *text);

/* Reads one line. *last is the evidence of the line before, and starts as NULL. */
bool learned_read(struct shapes *shapes, struct bytes key, struct bytes value,
                  struct evidence **last, struct error *err);
