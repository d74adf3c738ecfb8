/* detector.h: tell the crashes that only a target's words show from its ordinary rejections.
 *
 * A panic or an uncaught exception is a crash unless it is how the target rejects bad input, which
 * a few junk inputs show. So is a response that a [crash] rule of the adapter matches. */
#pragma once
#include "adapters/judge/judge.h"
#include "base/hash_map.h"
#include "executor/executor.h"

/* Set the first two, and leave the rest zero. */
struct detector {
	bool signals_only; /* as in executor_options; rules count all the same */
	uint32_t timeout_ms;
	struct executor *executor; /* set these two once there are such */
	struct judge *judge;
	struct bytes_list overheard; /* inputs that seemed to crash; see detector_overhear */

	bool is_calibrated;
	bool rejects_by_panic;
	bool runs_its_input;      /* so its exceptions are the input's own */
	struct hash_map ordinary; /* kinds of panic that junk draws, with how many junk texts do */
	struct hash_map seen;     /* responses that have been searched for alarming words */
	struct bytes_list copies;
	struct crash_site site_copy;
};

void detector_finish(struct detector *detector);

/* Makes a crash that the target only reported RUN_SIGNALED, and an abort that is its ordinary
 * rejection RUN_EXITED. Where that is in doubt, sets *oddity to the reason, as a clause; otherwise
 * to NULL. May call executor_run_fresh, but the observation stays valid. False as for that. */
bool detector_judge(struct detector *detector, struct bytes input, struct observation *observation,
                    const char **oddity, struct error *err);

/* For executor_options, with a detector as context. Keeps the inputs that are worth a run that
 * gives a verdict. */
void detector_overhear(void *context, struct bytes input, const struct observation *observation);
