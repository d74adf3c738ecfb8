/* walk.h: bring a prefix to a valid end, by walking through the table of states.
 *
 * At each step it finds its state, and takes that state's way out. Where none is known yet, it
 * takes the live token that has been a way out most often elsewhere, and has been tried least here.
 */
#pragma once
#include "search/stage.h"

struct goal {
	struct slot slot; /* the prefix, and what ended the input before its last token was added */
	bool needs_keyword; /* that token is a word, which has to serve as more than a name */
	bool is_retry;
	size_t effort; /* in questions, roughly */
};

/* For a valid text that starts with the prefix. */
bool goal_is_met(const struct stage_context *context, const struct goal *goal, struct bytes text);

/* Appends the completion, as short as cuts can make it, and notes it in each state on the way.
 * False if it finds none. `tries` counts the steps taken in vain, from walk to walk. Where the walk
 * is stuck, it adds a slot for a token that is still unknown. */
bool walk(const struct stage_context *context, const struct goal *goal, struct hash_map *tries,
          struct buffer *completion, struct stage_results *results);
