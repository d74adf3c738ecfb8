/* tracing.h: traces for a batch, as query.h gives answers. Checksums are mended on the way, and
 * every input with a new feature is set aside for the feedback. */
#pragma once
#include "base/hash_map.h"
#include "query/query.h"
#include "search/solver/checksums.h"
#include "search/solver/features.h"

/* A longer input, such as a real sample, would slow every stage that built on it, and its trace
 * would leave nothing new for short ones to be kept for. It is only mutated, or gives parts. */
#define SHORT_INPUT_BYTES 1024
#define BYTES_PER_RUN 200 /* that a parser reads in about the time of a short run */

struct traced_find {
	struct buffer text;
	struct novelty novelty; /* of rank NOVELTY_NONE if it only needs a verdict */
};

/* All zeros is empty. */
struct traced_finds {
	struct traced_find *items;
	size_t count;
	size_t capacity;
	size_t bytes_used;
};

/* Set the first two members, and leave the rest zero. */
struct tracing {
	struct query *query;
	struct observer observer; /* all zeros if there is none */
	struct features features;
	struct checksums checksums;
	struct traced_finds finds; /* for the owner to take */
	/* For the owner to take: each word that a word of an input was compared with, between what
	 * stood before and after that. All three are tagged with the site. */
	struct batch overheard;
	struct hash_map heard;
	struct buffer prefixed;
	size_t least_work; /* of any run */
	double allowance;  /* if not 0, nothing is traced once more than this has been spent */
	double cost;       /* in plain runs */
};

/* Hears of a candidate's last trace, which tracing->features has read. */
struct trace_listener {
	void (*traced)(void *context, const struct batch *batch, size_t index,
	               const struct trace *trace);
	void *context;
};

bool tracing_sees_blocks(const struct tracing *tracing);

/* All that has been spent on running the target, traced or not, in plain runs. */
double tracing_spent(const struct tracing *tracing);

/* Traces each candidate that the query would run. If `original` is not NULL, their checksums are
 * mended in place, first looking after where each departs from it. listener.traced may be NULL. */
void tracing_run(struct tracing *tracing, struct batch *batch, const struct bytes *original,
                 struct trace_listener listener);

/* Traces one input as it is, and returns what is new in it rather than setting it aside. */
struct novelty tracing_record(struct tracing *tracing, struct bytes text);

/* Adds to the finds, for a listener that knows of something new. */
void tracing_set_aside(struct tracing *tracing, struct bytes text, const struct trace *trace,
                       struct novelty novelty);

void traced_finds_finish(struct traced_finds *finds);
void tracing_finish(struct tracing *tracing);

/* Traces one text for its cost alone, in runs of the quickest input. Its features stay new. */
float tracing_slowness(struct tracing *tracing, struct bytes text);
