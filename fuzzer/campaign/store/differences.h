/* differences.h: differences/, with one input for each way in which two targets disagree, and a
 * note on each in findings/. similar_differences/ takes those that may be new, but are too like
 * many others to be worth a reader's time. */
#pragma once
#include "campaign/store/queue.h"

#define DIFFERENCES_NAME "differences"
#define SIMILAR_NAME "similar_differences"
#define DIFFERENCES_MAX 500 /* in both folders together */

struct differences {
	const char *instance;
	struct bytes_list names; /* in the order of their numbers */
	struct bytes_list inputs;
	struct bytes_list causes; /* printable; empty where the note is missing */
	size_t next_id;
	struct queue similar;
	struct bytes_list all; /* the inputs of both folders */
};

/* Borrows instance, makes the folder if need be, and reads what is there. Call differences_finish
 * whether or not this succeeds. */
bool differences_init(struct differences *differences, const char *instance, struct error *err);

/* Accepts all zeros. */
void differences_finish(struct differences *differences);

/* Saves the input as "id:NNNNNN,<fields>". Its note has the cause, and then the details. */
bool differences_add(struct differences *differences, struct bytes input, const char *fields,
                     const char *cause, const char *details, struct error *err);

bool differences_add_similar(struct differences *differences, struct bytes input,
                             const char *fields, struct error *err);

/* Adds those of another instance. With no targets to run, it can tell only an entry with the same
 * input or cause for a similar one. */
bool differences_merge(struct differences *differences, const char *source, struct error *err);

/* Appends lines for the summary. */
void differences_print(const struct differences *differences, struct buffer *text);
