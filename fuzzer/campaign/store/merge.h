/* merge.h: gather the results of several instances on one target into one. */
#pragma once
#include "campaign/store/store.h"

struct merge_request {
	const struct bytes_list *sources; /* instance folders, which are only read */
	const char *output;
	const char *name;
	struct valid_log_caps caps;
	const char *command_line;
};

struct merge_result {
	struct stats before;
	struct stats after;
	bool capped; /* valid.jsonl could not take every input */
};

/* Adds what the instance lacks: valid inputs, queue entries, rejected inputs, tokens and findings.
 * Doing it again, or after being killed, adds nothing twice. Refuses sources on different targets
 * before it writes anything. */
bool merge_instances(const struct merge_request *request, struct merge_result *result,
                     struct error *err);
