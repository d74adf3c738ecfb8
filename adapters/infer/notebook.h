/* notebook.h: the runs of an inference, kept so that none is made twice. */
#pragma once
#include "base/hash_map.h"
#include "base/observation.h"

struct note {
	struct bytes input;
	struct observation response;
};

/* Set runner, and leave the rest zero. */
struct notebook {
	struct runner runner;
	bool stopped; /* the runner did; every later run reads as RUN_SKIPPED */
	struct note **notes;
	size_t count;
	size_t capacity;
	size_t first_unrun;
	enum run_mode unrun_mode;
	struct hash_map numbers; /* from an input and a mode to its place in notes, plus 1 */
	struct bytes_list texts;
};

/* The note for head and tail joined. It lasts until notebook_finish, and has its response after the
 * next notebook_run. */
const struct note *notebook_ask(struct notebook *notebook, struct bytes head, struct bytes tail,
                                enum run_mode mode);

/* As notebook_ask, for a second plain run of the same input. */
const struct note *notebook_ask_again(struct notebook *notebook, const struct note *note);

/* Runs all that was asked, in batches. */
void notebook_run(struct notebook *notebook);

/* A runner that answers from the notebook where it can. */
struct runner notebook_runner(struct notebook *notebook);

void notebook_finish(struct notebook *notebook);
