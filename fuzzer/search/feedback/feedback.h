/* feedback.h: decide what is learned and what is kept. It alone writes the lexicon, the endings and
 * the corpus, and tells the listener. */
#pragma once
#include "search/feedback/state.h"

void feedback_init(struct feedback *feedback, const struct search_setup *setup);
void feedback_finish(struct feedback *feedback);

/* Takes in feedback->results and all that has been run since the last call, and adds results of its
 * own. Once the work is over, it still has the inputs of new valid blocks kept, untrimmed. */
void feedback_review(struct feedback *feedback);

/* Takes in an input from elsewhere, which has been asked about. */
void feedback_take_offer(struct feedback *feedback, struct bytes text, struct answer answer,
                         enum offer offer);
