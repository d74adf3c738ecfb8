/* triage.h: turn one worker's crashes and hangs into findings: confirm each in a fresh process,
 * name its cause, and minimise it if that is new. None of this reaches the search or the count of
 * runs, and it keeps to a small share of the time. */
#pragma once
#include "campaign/hub.h"
#include "campaign/oracle.h"

/* Set hub and oracle, and leave the rest zero. */
struct triage {
	struct hub *hub;
	struct oracle *oracle;
	struct bytes_list crashes;  /* waiting, and unlike any that is saved */
	struct bytes_list familiar; /* waiting, but containing a saved one */
	struct bytes_list hangs;    /* waiting, and confirmed already */
	struct bytes_list saved;    /* minimised crashes */
	uint64_t next_us;
	bool told_of_phantom;
};

void triage_finish(struct triage *triage);

/* As meter_listener's suspect. Only takes a copy, and only if there is room. */
void triage_note(struct triage *triage, struct bytes input, const struct observation *observation);

/* Works on what is waiting, if it is time to. This runs the target, so call it between batches. */
void triage_step(struct triage *triage, uint64_t now_us);

/* Works on what is waiting as the campaign ends, but hardly past its time limit. */
void triage_drain(struct triage *triage);
