/* unexamined.h: unexamined/, the inputs that may be findings but that a campaign could not settle.
 * A resumed campaign takes them up again. */
#pragma once
#include "campaign/store/folder.h"

#define UNEXAMINED_NAME "unexamined"
#define UNEXAMINED_MAX_FILES 1000

enum suspicion {
	SUSPECTED_CRASH,
	SUSPECTED_SLOW,
	SUSPICIONS,
};

struct unexamined {
	const char *instance;
	size_t counts[SUSPICIONS]; /* of files */
};

/* Borrows instance, and counts what is there. */
bool unexamined_init(struct unexamined *unexamined, const char *instance, struct error *err);

/* Saves the input, unless it is there already or the folder is full. */
bool unexamined_add(struct unexamined *unexamined, enum suspicion suspicion, struct bytes input,
                    struct error *err);

/* Removes the input, if it is there. */
void unexamined_remove(struct unexamined *unexamined, enum suspicion suspicion, struct bytes input);

/* Appends the inputs of one kind that an instance holds. */
bool unexamined_read(const char *instance, enum suspicion suspicion, struct bytes_list *inputs,
                     struct error *err);
