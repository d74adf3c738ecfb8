/* tracing.h: traces for a slate, as asker.h gives answers. Checksums are mended on the way, and
 * every input with a new feature is set aside for the feedback. */
#pragma once
#include "base/hash_map.h"
#include "search/guided/checksums.h"
#include "search/guided/features.h"
#include "search/knowledge/asker.h"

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

/* Set asker, and leave the rest zero. */
struct tracing {
	struct asker *asker;
	struct features features;
	struct checksums checksums;
	struct traced_finds finds; /* for the owner to take */
	struct bytes_list
		words; /* that a word of an input was compared with; for the owner to take */
	struct hash_map heard;
	struct buffer prefixed;
	size_t least_work; /* of any run */
	double cost;       /* in plain runs */
};

/* Hears of a candidate's last trace, which tracing->features has read. */
struct trace_listener {
	void (*traced)(void *context, const struct slate *slate, size_t index,
	               const struct trace *trace);
	void *context;
};

/* Traces each candidate that the asker would run. If `original` is not NULL, their checksums are
 * mended in place, first looking after where each departs from it. listener.traced may be NULL. */
void tracing_run(struct tracing *tracing, struct slate *slate, const struct bytes *original,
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
