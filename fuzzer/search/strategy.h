/* strategy.h: what search.c asks of each strategy. */
#pragma once
#include "search/setup.h"

#define SEARCH_BATCH 128

/* Outlives the strategy that it is given to. */
struct search_setup {
	struct search_options options;
	struct validator validator;
	struct search_listener listener;
};

enum offer {
	OFFER_NEW,
	OFFER_KEPT,
	OFFER_SAMPLE,
};

/* The functions of search.h, on the strategy's own state. */
struct strategy_type {
	void *(*create)(const struct search_setup *setup, struct error *err);
	void (*destroy)(void *state);
	enum search_state (*step)(void *state);
	void (*offer_input)(void *state, struct bytes input, enum offer offer);
	void (*offer_token)(void *state, struct bytes token);
};

extern const struct strategy_type auto_strategy;
extern const struct strategy_type paper_strategy;
extern const struct strategy_type random_strategy;
