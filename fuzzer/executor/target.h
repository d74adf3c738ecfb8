/* target.h: the command to run, checked and made ready. */
#pragma once
#include "executor/options.h"
#include "executor/scratch.h"

enum input_route {
	INPUT_BY_STDIN,
	INPUT_BY_PATH,
	INPUT_AS_TEXT,
};

struct target {
	enum input_route route;
	char *program;             /* absolute */
	struct bytes_list command; /* as given, with "@@" wherever it names the input */
	struct bytes_list args;    /* with the input's path put in */
	size_t text_arg;           /* for INPUT_AS_TEXT, the argument that holds "@@" */
	struct bytes_list environment;
	struct bytes_list files;   /* as executor_target_files */
	bool needs_loader;         /* no library can be preloaded into the program */
	const char *shim_obstacle; /* why it cannot have the shim at all, as a clause; or NULL */
};

enum input_route target_route(const struct executor_options *options);

/* On failure, target_finish must still be called. */
bool target_init(struct target *target, const struct executor_options *options,
                 struct scratch *scratch, struct error *err);
void target_finish(struct target *target);

bool target_can_take(const struct target *target, struct bytes input);

/* Adds the code files that a running process of the target has mapped. */
void target_note_mapped_files(struct target *target, pid_t pid);

/* Adds to its files those of these paths, each ended by a NUL, that anyone may read. Their words
 * end up in saved inputs, so a private file is left out. */
void target_note_opened_files(struct target *target, const struct scratch *scratch,
                              struct bytes paths);

/* Appends argument with replacement in place of its "@@". */
void target_fill_placeholder(struct buffer *filled, const char *argument, struct bytes replacement);
