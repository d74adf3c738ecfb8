/* contents.h: what an instance's folder holds, read without locking or changing it. The campaign
 * there may still be running. */
#pragma once
#include "campaign/store/dictionary.h"
#include "campaign/store/findings.h"
#include "campaign/store/instance.h"
#include "campaign/store/queue.h"
#include "campaign/store/response_table.h"
#include "campaign/store/stats.h"

struct contents {
	const char *folder;
	struct identity identity;
	struct stats stats;
	struct queue queue;
	struct queue rejected;
	struct buffer block_table; /* empty if there is none */
	struct dictionary dictionary;
	struct findings findings;
	struct response_table responses;
};

/* Borrows folder. Call contents_finish whether or not this succeeds. */
bool contents_init(struct contents *contents, const char *folder, struct error *err);

/* Accepts all zeros. */
void contents_finish(struct contents *contents);
