/* infer.h: work out an adapter by probing the target. */
#pragma once
#include "adapters/rules/adapter.h"
#include "base/observation.h"

enum feedback_quality {
	FEEDBACK_POSITION,   /* it tells where an input went wrong */
	FEEDBACK_VIABILITY,  /* it tells incomplete from incorrect */
	FEEDBACK_ACCEPTANCE, /* it only says yes or no */
	FEEDBACK_NONE,       /* every input got the same response */
};

struct inference_report {
	enum feedback_quality quality;
	char summary[256]; /* how the target answers, for one line of output */
	char advice[768];  /* where feedback is poor, what was seen and what to try; else empty */
};

struct inference_clues {
	const struct bytes_list *samples; /* the user's own inputs; may be empty */
	const struct bytes_list *words;   /* guesses at tokens, likeliest first; may be empty */
	bool has_prefix;                  /* the user says how inputs start */
};

/* Gives the best adapter that it can, however poor the feedback; NULL only if the runner
 * stopped. The same responses give the same adapter. */
struct adapter *adapter_infer(struct runner runner, struct inference_clues clues,
                              struct inference_report *report);
