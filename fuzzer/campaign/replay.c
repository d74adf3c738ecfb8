#include "campaign/replay.h"

#include "executor/observe/coverage.h"
#include "executor/observe/watcher.h"

bool replay_input(struct oracle *oracle, struct bytes whole, struct replay_counts *counts,
                  struct error *err)
{
	struct watcher *watcher = executor_watcher(oracle->executor);
	struct coverage *coverage = oracle->options.executor.coverage;
	struct observation observation;
	if (!executor_explore(oracle->executor, &whole, 1, RUN_PLAIN, &observation, err))
		return false;
	if (!watcher_is_active(watcher))
		return true;
	watcher_mark_hits(watcher, REACHED_BY_ANY);
	counts->crashing += observation.end == RUN_SIGNALED;
	counts->hanging += observation.end == RUN_TIMED_OUT;
	counts->skipped += observation.end == RUN_SKIPPED;
	if (observation.end != RUN_EXITED || !judge_accepts(oracle->judge, whole, &observation))
		return true;

	uint64_t before = coverage_totals(coverage).valid_beyond_empty;
	if (!watcher_run_valid(watcher, &whole, 1, &observation, err))
		return false;
	if (watcher_is_active(watcher))
		watcher_mark_hits(watcher, REACHED_BY_ANY | REACHED_BY_VALID);
	counts->valid++;
	counts->adding += coverage_totals(coverage).valid_beyond_empty > before;
	return true;
}
