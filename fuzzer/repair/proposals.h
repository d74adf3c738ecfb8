/* proposals.h: the edits to try for one error, the likeliest first. */
#pragma once
#include "repair/grams.h"

struct proposal {
	struct edit edit;
	int score;
};

/* All zeros is empty. It must not be moved. */
struct proposals {
	struct proposal *items;
	size_t count;
	size_t capacity;
	uint8_t every_byte[256]; /* for the edits to point into */
};

/* Where an error shows. Its cause is mostly just before, but may be anywhere earlier. */
struct fault {
	struct bytes text;
	size_t end;                      /* of the shortest prefix that has it */
	const struct bytes_list *tokens; /* that may be missing; the proposals borrow them */
};

/* Replaces the list by at most so many edits of one byte or token. */
void proposals_list_small(struct proposals *proposals, const struct grams *grams,
                          const struct fault *fault, size_t most);

/* Replaces it by removals of stretches around the error, the shortest first. */
void proposals_list_removals(struct proposals *proposals, const struct fault *fault, size_t most);

void proposals_finish(struct proposals *proposals);
