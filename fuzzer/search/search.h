/* search.h: choose what to try next. It sees the target only through a validator. */
#pragma once
#include "search/setup.h"

struct search;

/* Validates nothing yet. NULL if the options make no sense. */
struct search *search_create(const struct search_options *options, struct validator validator,
                             struct search_listener listener, struct error *err);

/* Accepts NULL. */
void search_destroy(struct search *search);

/* Does a few batches of work. The same options and verdicts give the same inputs in the same
 * order. */
enum search_state search_step(struct search *search);

/* Hands over an input from elsewhere (the user, a peer, an earlier campaign), to be validated and
 * built on in later steps. If already_kept, the listener does not hear of it again. */
void search_offer_input(struct search *search, struct bytes input, bool already_kept);

/* Likewise for one of the user's samples. If it is valid, the default strategy also has it kept as
 * it is and goes on mutating it whole. */
void search_offer_sample(struct search *search, struct bytes sample);

/* Likewise for a token. */
void search_offer_token(struct search *search, struct bytes token);
