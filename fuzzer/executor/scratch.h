/* scratch.h: the target's private folder, and the input file.
 *
 * The target works in a folder that holds a link to each entry of the user's working directory.
 * So relative paths in its command still read, and whatever it creates stays private. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

struct scratch {
	char *root;
	char *work;       /* the target's working directory, and all that it may write */
	char *input_path; /* in work only if the target is told of it */
	char *home;       /* the user's working directory */
	struct bytes_list links;
	int work_fd;
	int input_fd;
	bool used;
	unsigned input_generation; /* grows when the input file has to be made anew */
};

/* The folder gets the first free one of the names that the seed gives. On failure, scratch_finish
 * must still be called. */
bool scratch_init(struct scratch *scratch, bool input_by_path, const char *extension, uint64_t seed,
                  struct error *err);

/* Removes the folder. */
void scratch_finish(struct scratch *scratch);

/* For processes that may outlive the owner. The second removes the folder that the first has
 * opened, unless another has done so: a new campaign may have taken the name since. */
int scratch_hold(const struct scratch *scratch);
void scratch_remove_held(const struct scratch *scratch, int held_fd);

/* Whether the target has added or removed an entry since the last scratch_prepare. */
bool scratch_was_changed(const struct scratch *scratch);

/* Clears away what the last run left. Costs nothing if there has been no scratch_prepare since. */
bool scratch_clean(struct scratch *scratch, struct error *err);

/* Cleans, and writes the input for a run. */
bool scratch_prepare(struct scratch *scratch, struct bytes input, struct error *err);

/* Removes a file or a folder with all in it, following no links. */
void scratch_remove(int parent_fd, const char *name);
