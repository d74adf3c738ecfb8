/* lead.h: a text that may begin a valid input, and what counts as finishing it. */
#pragma once
#include "search/stage.h"

struct lead {
	struct slot slot;   /* the text, and what ended the input before its last token was added */
	bool needs_keyword; /* that token is a word, which has to serve as more than a name */
	bool is_retry;
	size_t effort; /* in questions, roughly */
};

/* The text starts with the lead. */
bool lead_is_finished(const struct stage_context *context, const struct lead *lead,
                      struct bytes text);

/* Asks the candidates, and appends what the first that finishes the lead adds to it. */
bool lead_try(const struct stage_context *context, const struct lead *lead, struct batch *batch,
              struct buffer *completion);
