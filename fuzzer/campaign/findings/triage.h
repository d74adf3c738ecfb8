/* triage.h: decide when one worker's crashes and time-outs are examined. None of that reaches the
 * search or the count of runs. A new crash comes first, and the rest keeps to a share of the time.
 */
#pragma once
#include "campaign/findings/crashes.h"
#include "campaign/findings/hangs.h"

struct triage {
	struct crashes crashes;
	struct hangs hangs;
	uint64_t next_repeat_us;
	uint64_t next_slow_us;
	uint64_t slow_runs_that_hung;
};

/* Borrows all three. */
void triage_init(struct triage *triage, struct hub *hub, struct oracle *oracle,
                 struct guarding *guarding);
void triage_finish(struct triage *triage);

/* Takes up what an earlier run of the campaign left in unexamined/. Call it before any
 * worker has started. */
bool triage_resume(struct triage *triage, struct error *err);

/* As run_listener's suspect. Only takes a copy. */
void triage_note(struct triage *triage, struct bytes input, const struct observation *observation);

/* Works on what is waiting, if it is time to. This runs the target, so call it between batches. */
void triage_step(struct triage *triage, uint64_t now_us);

/* Works on what is waiting as the campaign ends, but hardly past its time limit. The rest goes to
 * unexamined/. */
void triage_drain(struct triage *triage);
