/* state.h: the inside of an executor, for set_up.c, which makes one, and executor.c, which runs it.
 */
#pragma once
#include "executor/audit.h"
#include "executor/guarded.h"
#include "executor/options.h"

enum {
	/* Samples take about one part in this many of the time. */
	SAMPLE_TIME_SHARE = 64
};

struct executor {
	struct executor_options options;
	struct ladder ladder;
	struct auditor auditor;
	struct watcher *watcher;
	struct guarded_lanes guarded;
	const char *unobservable; /* why, as a clause; NULL if nothing is known against it */
	struct executor_status status;
	char reason[512];
	struct output_store batch_outputs;
	struct output_store fresh_outputs;
	uint64_t runs;
	bool mentioned_deferrals;
	bool allows_cuts;
	uint64_t next_sample_us;
	uint64_t rewordings;
	uint64_t last_sampled[RESPONSE_ENDINGS]; /* the number of the sample; 0 for never */
};

void executor_notice(const struct executor *executor, const char *line);

/* Stops the servers that this kind has no use for. */
void executor_use(struct executor *executor, enum executor_kind kind, const char *reason);
