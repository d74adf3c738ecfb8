/* crashes.h: turn crashing runs into findings. Each run comes with its cause, so a rare bug is seen
 * for what it is however common another one may be. */
#pragma once
#include "campaign/findings/examiner.h"
#include "campaign/findings/guarding.h"

/* Set the first two, and leave the rest zero. */
struct crashes {
	struct examiner examiner;
	struct guarding *guarding;
	struct hash_map sightings; /* of each cause, as the runs have given it */
	struct bytes_list waiting; /* the first run with each cause */
	struct bytes_list repeats; /* a few later ones */
};

void crashes_finish(struct crashes *crashes);

/* Names anew the findings that an earlier version of bfuzz saved under a single frame. Such a name
 * would hide other bugs there, and miss its own where that now has another kind. */
bool crashes_rename_old(struct crashes *crashes, struct error *err);

/* Only takes a copy, if it is wanted. */
void crashes_note(struct crashes *crashes, struct bytes input,
                  const struct observation *observation);

/* Confirms the input in a fresh process, and saves it if its bug is new, minimised unless hurried.
 * What cannot be settled goes to unexamined/. */
void crashes_examine(struct crashes *crashes, struct bytes input, bool is_hurried);
