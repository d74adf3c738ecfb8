/* enumerate.h: walk every text up to a length, and report those that a target accepts. */
#pragma once
#include "base/verdict.h"

#define ENUMERATE_MAX_TARGETS 2
#define ENUMERATE_MAX_LEN 1024

/* When a text that the target calls incorrect is given up, with all that starts with it. */
enum pruning {
	/* A target may call a half-typed token wrong. So from the first byte that it rejects, the
	 * walk goes on through any letters and digits, and then through one symbol more. */
	PRUNE_CAREFULLY,
	PRUNE_EAGERLY,
	PRUNE_NOTHING,
};

/* Borrowed for the call. */
struct enumerate_options {
	struct bytes_list symbols; /* bytes or tokens, none empty; they may overlap or repeat */
	struct bytes_list tokens;  /* no text that stops in the middle of one is given up */
	struct bytes prefix;
	size_t max_len; /* with the prefix; at most ENUMERATE_MAX_LEN */
	enum pruning pruning;
	bool shortest_first; /* walk once for each length */
	struct validator targets[ENUMERATE_MAX_TARGETS];
	size_t target_count;
	/* Told once of each text that a target accepts; bit N stands for target N. */
	void (*accepted)(void *context, struct bytes text, unsigned targets);
	void *context;
};

/* Kept up to date during the walk. */
struct enumerate_counts {
	uint64_t tried;
	uint64_t pruned;    /* prefixes that were given up */
	uint64_t undecided; /* texts on which a target crashed or hung */
	double share_done;  /* of the tree, taking all branches of a node as equal */
	size_t length;      /* of the longest texts in that tree */
};

/* True if the walk was whole, and false if a validator cut it short. Memory grows only
 * with max_len. The same options and verdicts give the same order. */
bool enumerate(const struct enumerate_options *options, struct enumerate_counts *counts);
