/* input_files.h: the input files that a user's paths stand for. */
#pragma once
#include "campaign/store/folder.h"

/* All zeros is empty. */
struct input_files {
	bool with_findings; /* set it first, and an instance also stands for its crashes and hangs
	                     */
	struct bytes_list paths;
	struct path adapter; /* the first that a campaign among them has saved; may be empty */
};

/* Adds a file, or the files in a folder and below it in the order of their names. Of an instance
 * of bfuzz or AFL++, or an output folder of those, adds only queue/ and rejected/. Refuses a file
 * that is too large to be an input. */
bool input_files_add(struct input_files *inputs, const char *path, struct error *err);

/* If there is no adapter yet, takes that of a campaign which holds this file as a finding. */
void input_files_trace_finding(struct input_files *inputs, const char *file);

void input_files_finish(struct input_files *inputs);
