/* features.h: tell whether a trace shows anything new.
 *
 * An edge is a site with one of its outcomes, and a feature is an edge taken at least so often.
 * Features are finer than blocks: they show a loop that goes round once more, and a check that is
 * passed although both ways lead to known code. */
#pragma once
#include "base/observer.h"

#define NOVELTY_MAX_FEATURES 4

/* What counts as new is kept apart for each of these, so that an input which gets as far as another
 * but draws no complaint on the way is an advance. */
enum standing {
	STANDING_ANY,
	STANDING_QUIET, /* before the target's first complaint */
	STANDING_VALID,
	STANDINGS,
};

struct feature {
	uint32_t edge;
	uint8_t standing;
	uint8_t level; /* grows with the count, more and more slowly; 1 is once */
};

enum novelty_rank {
	NOVELTY_NONE,
	NOVELTY_COUNT,   /* a known edge, more often */
	NOVELTY_SHORTER, /* a known edge, by a much shorter input */
	NOVELTY_EDGE,    /* these three follow enum standing */
	NOVELTY_QUIET_EDGE,
	NOVELTY_VALID_EDGE,
};

/* Some of the new features of one trace, all of the best rank that it has. */
struct novelty {
	struct feature features[NOVELTY_MAX_FEATURES];
	size_t count;
	enum novelty_rank rank;
	size_t lines; /* of the run */
	/* These two are for the caller to fill in. */
	float slowness;    /* of the run, against the fastest */
	bool has_checksum; /* the run has checked one */
};

/* All zeros has seen nothing. */
struct features {
	struct edge_record {
		uint8_t best[STANDINGS];
		uint8_t times_solved;
		uint8_t least_lines;   /* plus one, that a rejected input which took it quietly has
		                          drawn */
		uint8_t matches;       /* values that it has found equal */
		uint32_t shortest;     /* input that took it quietly */
		uint32_t valid_traces; /* that reached the site; only in the record of its first
		                          outcome */
		uint16_t count;        /* these two are of the trace that was read last */
		uint16_t quiet_count;
	} * edges;
	size_t capacity;
	uint32_t *taken; /* by that trace, in order of their first use */
	size_t taken_count;
	size_t taken_capacity;
	bool is_valid;
	bool counts_sites_only; /* for progress; the caller sets it */
	uint32_t valid_traces;
	uint8_t *pairs;       /* a bit for the hash of each two edges that have followed each other
	                         quietly, and of each match */
	uint32_t new_pair[2]; /* of the last trace; equal if there is none */
	bool has_new_match;   /* the last trace has found a value equal for the first time at a site
	                       */
	size_t lines;
};

void features_finish(struct features *features);

/* The functions below are about this trace, until another is read. */
void features_read(struct features *features, const struct trace *trace);

/* Records its features, and returns those that were new. */
struct novelty features_record(struct features *features, size_t input_size);

/* How many of the novelty's features it has. */
size_t features_count_of(const struct features *features, const struct novelty *novelty);

/* The first site that it reaches quietly and no valid input has, plus one. 0 if there is none, or
 * no valid input yet. */
uint32_t features_first_unfinished(const struct features *features);

/* The site must have been in some trace. */
bool features_reach(const struct features *features, uint32_t site);

/* How far it got before the first complaint. Only comparable among variants of one input. */
size_t features_progress(const struct features *features);

/* How much there may be to gain from solving it: the more of its edges have seldom been in a solved
 * trace, the more, and above all if their sites have never gone another way. */
double features_promise(const struct features *features);
void features_count_as_solved(struct features *features);
void features_forget_solving(struct features *features);

/* Whether the comparison has ever gone another way with that standing. */
bool features_know_another_way(const struct features *features, const struct comparison *comparison,
                               enum standing standing);
