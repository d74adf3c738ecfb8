/* operators.h: small changes to a seed, which know no format. */
#pragma once
#include "search/stage.h"

#define OPERATOR_COUNT 26

/* One input under change. */
struct mutation {
	const struct stage_context *context;
	struct rng *rng;
	const struct seed *seed;
	struct buffer text;
	struct buffer piece; /* for an operator's own use */
	bool is_aligned;     /* the text's bytes are still where the seed's roles have them */
};

void operator_apply(size_t index, struct mutation *mutation);

/* Operators are switched off in groups. Returns a bit for each in the group, or 0 if there is none.
 */
uint32_t operators_named(struct bytes group);

/* Appends the groups' names, with commas between them. */
void operators_list_names(struct buffer *names);
