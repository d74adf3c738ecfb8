#include "executor/refusals.h"

#include <stdio.h>
#include <string.h>

void refusals_add(struct refusals *refusals, enum refusal_kind kind, const char *path)
{
	struct refusal refusal = { .kind = kind };
	snprintf(refusal.path, sizeof refusal.path, "%s", path);
	for (size_t i = 0; i < refusals->count; i++)
		if (refusals->items[i].kind == kind &&
		    strcmp(refusals->items[i].path, refusal.path) == 0)
			return;
	if (refusals->count < MAX_REFUSALS)
		refusals->items[refusals->count++] = refusal;
}
