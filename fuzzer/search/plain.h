/* plain.h: respell a valid input with the plainest tokens, so that inputs which differ only in
 * their names and values come out the same. */
#pragma once
#include "lexicon/lexicon.h"
#include "query/query.h"

/* Replaces each name, value or keyword of the prefix by the plain name or number, there and in the
 * completion, if the two together stay valid. */
void make_plain(struct query *query, const struct lexicon *lexicon, struct buffer *prefix,
                struct buffer *completion);
