/* plain.h: put the plainest number or name in place of other operands, since more can be built on
 * those. */
#pragma once
#include "lexicon/lexicon.h"
#include "query/query.h"

/* The two together are valid, and stay so. It takes the operands of the prefix, wherever they
 * stand, or else only those of the completion. */
void make_plain(struct query *query, const struct lexicon *lexicon, struct buffer *prefix,
                struct buffer *completion, bool changes_prefix);
