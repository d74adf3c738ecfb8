/* site_uses.h: mute the sites that fill traces and show nothing of the input, such as those of a
 * loop over the input's path. */
#pragma once
#include "search/solver/taint.h"

/* All zeros knows none. */
struct site_uses {
	struct site_use {
		uint32_t idle_visits; /* in taints, while the input has never had a part in it */
		bool is_live;
	} * sites;
	size_t capacity;
	size_t taints;
};

/* Learns from a taint. Now and then it takes all sites in again until the next one, since a deeper
 * input may have a part in a site that others had none in. */
void site_uses_review(struct site_uses *uses, const struct taint *taint,
                      const struct observer *observer);

void site_uses_finish(struct site_uses *uses);
