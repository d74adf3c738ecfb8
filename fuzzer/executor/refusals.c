#include "executor/refusals.h"

#include <stdio.h>
#include <string.h>

bool refusals_have(const struct refusals *refusals, const struct refusal *refusal)
{
	for (size_t i = 0; i < refusals->count; i++)
		if (refusals->items[i].kind == refusal->kind &&
		    strcmp(refusals->items[i].path, refusal->path) == 0)
			return true;
	return false;
}

void refusals_add(struct refusals *refusals, enum refusal_kind kind, const char *path)
{
	struct refusal refusal = { .kind = kind };
	snprintf(refusal.path, sizeof refusal.path, "%s", path);
	if (refusals->count < MAX_REFUSALS && !refusals_have(refusals, &refusal))
		refusals->items[refusals->count++] = refusal;
}
