#include "search/solver/site_uses.h"

#include <stdlib.h>

#include "base/alloc.h"

/* A site that is seldom visited costs little, and may show a state of the parser. */
#define IDLE_VISITS_PER_TAINT 12
#define LEAST_IDLE_VISITS 200
#define TAINTS_PER_CHECK 16

static struct site_use *use_of(struct site_uses *uses, uint32_t site)
{
	size_t old = uses->capacity;
	if (site >= old) {
		uses->sites =
			alloc_reserve(uses->sites, &uses->capacity, site + 1, sizeof *uses->sites);
		memset(uses->sites + old, 0, (uses->capacity - old) * sizeof *uses->sites);
	}
	return &uses->sites[site];
}

void site_uses_review(struct site_uses *uses, const struct taint *taint,
                      const struct observer *observer)
{
	for (size_t i = 0; i < taint->trace.count; i++)
		use_of(uses, taint->comparisons[i].site)->idle_visits++;
	for (size_t i = 0; i < taint->influence_count; i++)
		use_of(uses, taint->comparisons[taint->influences[i].comparison].site)->is_live =
			true;
	bool checks = ++uses->taints % TAINTS_PER_CHECK == 0;
	size_t least =
		LEAST_IDLE_VISITS + IDLE_VISITS_PER_TAINT * (uses->taints / TAINTS_PER_CHECK);
	for (uint32_t site = 0; site < uses->capacity; site++)
		observer->mute(observer->context, site,
		               !checks && !uses->sites[site].is_live &&
		                       uses->sites[site].idle_visits >= least);
}

void site_uses_finish(struct site_uses *uses)
{
	free(uses->sites);
}
