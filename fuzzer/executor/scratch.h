/* scratch.h: the target's private folder, and the input file.
 *
 * The target works in a mirror of the user's working directory. So relative paths in its command
 * still read, and whatever it writes there stays private. */
#pragma once
#include "base/error.h"
#include "executor/mirror.h"

struct scratch {
	char *root;
	const char *work; /* the target's working directory, and all that it may write */
	const char *home; /* the user's; NULL if it has gone */
	/* The first is work. Any others are the folders on the way from there to the input. */
	struct mirror *mirrors;
	size_t mirror_count;
	char *input_path;           /* in work only if the target is told of it */
	const char *input_name;     /* the same path from work; NULL if it is not there */
	char *outer_link;           /* see scratch_link_input; NULL if there is none */
	struct bytes_list replaced; /* entries of home that a run has had its own version of */
	int input_fd;
	bool used;
	unsigned input_generation; /* grows when the input file has to be made anew */
};

/* Where the input goes. All zeros is out of the target's sight. */
struct input_place {
	bool is_by_path;
	const char *extension;
	/* A path of the user's choice. One beneath the working directory has its place in the
	 * mirror; of any other, only the last part is used. */
	const char *name;
};

/* The folder gets the first free one of the names that the seed gives. On failure, scratch_finish
 * must still be called. */
bool scratch_init(struct scratch *scratch, struct input_place place, uint64_t seed,
                  struct error *err);

/* For a target that knows its input by a path that no mirror can stand in for: puts a link there,
 * for as long as the folder lasts. Never replaces a file. */
bool scratch_link_input(struct scratch *scratch, const char *path, struct error *err);

/* Removes the folder. */
void scratch_finish(struct scratch *scratch);

/* For processes that may outlive the owner. The second removes the folder that the first has
 * opened, unless another has done so: a new campaign may have taken the name since. */
int scratch_hold(const struct scratch *scratch);
void scratch_remove_held(const struct scratch *scratch, int held_fd);

/* Whether the target has added or removed an entry since the last scratch_prepare. */
bool scratch_was_changed(const struct scratch *scratch);

/* Whether any such change has only put regular files at the top of the working folder. */
bool scratch_has_only_gained_files(const struct scratch *scratch);

/* Clears away what the last run left. Costs nothing if there has been no scratch_prepare since. */
bool scratch_clean(struct scratch *scratch, struct error *err);

/* Cleans, and writes the input for a run. */
bool scratch_prepare(struct scratch *scratch, struct bytes input, struct error *err);

/* What follows the folder and a slash in the path. NULL if it lies elsewhere, or folder is NULL. */
const char *path_beneath(const char *path, const char *folder);
