/* walk.h: bring a lead to a valid end, a token at a time, through the table of states. */
#pragma once
#include "search/lead.h"

/* Appends the completion, as short as cuts can make it, and notes it in each state on the way.
 * False if it finds none. `tries` is as in a trail. Where the walk is stuck, it adds a slot for a
 * token that is still unknown. */
bool walk(const struct stage_context *context, const struct lead *lead, struct hash_map *tries,
          struct buffer *completion, struct stage_results *results);
