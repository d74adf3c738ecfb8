/* infer.h: work out an adapter by probing the target. */
#pragma once
#include "adapters/adapter.h"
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

/* samples are the user's own inputs, and words are guesses at tokens, likeliest first; either may
 * be empty. Gives the best adapter that it can, however poor the feedback; NULL only if the runner
 * stopped. The same responses give the same adapter. */
struct adapter *adapter_infer(struct runner runner, const struct bytes_list *samples,
                              const struct bytes_list *words, struct inference_report *report);
