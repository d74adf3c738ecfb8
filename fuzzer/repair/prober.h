/* prober.h: verdicts for edited copies of a text. Once the work is over every verdict is
 * "incorrect", so callers need only look at `stopped` to leave their loops. */
#pragma once
#include "base/verdict.h"
#include "repair/draft.h"

#define PROBER_BATCH 16

/* The text with an edit, and without what follows `limit`, which is not before the edit's end. */
struct probe {
	struct edit edit;
	size_t limit;
};

/* Set validator, and leave the rest zero. */
struct prober {
	struct validator validator;
	struct buffer inputs;
	uint64_t questions;
	struct bytes_list expected; /* the first few tokens that any response has asked for */
	bool has_seen_incomplete;
	bool stopped;
};

void prober_finish(struct prober *prober);

/* count is at most PROBER_BATCH. Expected tokens last until the next question. */
void prober_ask(struct prober *prober, struct bytes text, const struct probe *probes, size_t count,
                struct verdict *verdicts);

struct verdict prober_ask_one(struct prober *prober, struct bytes text);

/* Appends the text that a probe stands for. */
void probe_write(struct probe probe, struct bytes text, struct buffer *out);

static inline bool verdict_is_viable(struct verdict verdict)
{
	return verdict.kind == VERDICT_COMPLETE || verdict.kind == VERDICT_INCOMPLETE;
}
