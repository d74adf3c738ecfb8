/* operators.h: small changes to a seed, which know no format. */
#pragma once
#include "search/knowledge/knowledge.h"

/* One input under change. */
struct mutation {
	struct knowledge *knowledge;
	struct rng *rng;
	const struct seed *seed;
	struct buffer text;
	struct buffer piece; /* for an operator's own use */
	bool is_aligned;     /* the text's bytes are still where the seed's roles have them */
};

#define OPERATOR_COUNT 17

extern void (*const operators[OPERATOR_COUNT])(struct mutation *mutation);
