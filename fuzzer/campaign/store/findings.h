/* findings.h: crashes/ and hangs/, with one input for each cause, and a note on each in
 * findings/ that holds the cause, a command that reproduces it, backtraces and the target's output.
 */
#pragma once
#include "campaign/store/folder.h"
#include "target/cause.h"

#define FINDINGS_MAX_OF_A_KIND 500

enum finding_kind {
	FINDING_CRASH,
	FINDING_HANG,
	FINDING_KINDS,
};

/* The strings are printable ASCII, with newlines in output. */
struct finding {
	enum finding_kind kind;
	struct cause cause;
	char *fields;  /* of the input's name, after "id:NNNNNN," */
	char *command; /* reproduces it, given the input's path in the shell variable "input" */
	char *output;  /* backtraces, and then the streams, each after a line that starts with "-- "
	                */
	struct buffer input;
	size_t id;
	bool is_mended; /* the latest build of the target survives it */
};

/* Accepts all zeros. */
void finding_finish(struct finding *finding);

/* The input's path within its instance, such as "crashes/id:000000,sig:11". */
struct path finding_path(const struct finding *finding);

/* Appends one line for a shell, without its end. */
void finding_print_command(const struct finding *finding, const char *instance,
                           struct buffer *text);

struct findings {
	const char *instance;
	struct finding *items;
	size_t count;
	size_t capacity;
	size_t of_kind[FINDING_KINDS];
	size_t next_id[FINDING_KINDS];
	bool holds_mended;
};

/* Borrows instance, and reads those that are not mended. Writes nothing. Call findings_finish
 * whether or not this succeeds. */
bool findings_init(struct findings *findings, const char *instance, struct error *err);

bool findings_init_with_mended(struct findings *findings, const char *instance, struct error *err);

/* Accepts all zeros. */
void findings_finish(struct findings *findings);

/* Makes the folders that findings_add needs. */
bool findings_make_folders(const char *instance, struct error *err);

/* Whether one of them is the same bug. */
bool findings_hold(const struct findings *findings, const struct cause *cause);

/* Saves a copy under the next id, if its bug is new and there is room. */
bool findings_add(struct findings *findings, const struct finding *finding, struct error *err);

/* Writes the note of a saved finding anew. If that changes it, the old one is kept in the archive,
 * a folder within the instance. */
bool findings_revise(const struct findings *findings, const struct finding *finding,
                     const char *archive, struct error *err);
