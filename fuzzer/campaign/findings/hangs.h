/* hangs.h: turn runs that timed out into findings. A run that passed only the working limit may be
 * a hang, a slow crash or merely slow, and it can take the full limit to tell. */
#pragma once
#include "campaign/findings/examiner.h"

/* Set the first, and leave the rest zero. */
struct hangs {
	struct examiner examiner;
	struct bytes_list confirmed; /* waiting, and seen to pass the full limit */
	struct bytes_list novel;     /* waiting for the full limit, and first to reach a block */
	struct bytes_list slow;      /* waiting for it, and not */
	/* The parts that make inputs slow. One that holds a known part is not worth the wait. */
	struct bytes_list cores;
	struct bytes_list without_core; /* confirmed, and not yet cut down to one */
};

void hangs_finish(struct hangs *hangs);

/* These two only take a copy, and only if there is room. */
void hangs_note_confirmed(struct hangs *hangs, struct bytes input);
void hangs_note_slow(struct hangs *hangs, struct bytes input, bool is_novel);

/* Minimises and saves one confirmed hang, unless it is like a saved one. */
void hangs_examine_confirmed(struct hangs *hangs);

/* Gives one slow run the full limit, or the time until the deadline if that is less. A crash goes
 * to budgeted_runner_report. Says whether it timed out again. */
bool hangs_examine_slow(struct hangs *hangs, uint64_t deadline_us);

/* Puts the slow runs that are still waiting into unexamined/. */
void hangs_leave_slow(struct hangs *hangs);
