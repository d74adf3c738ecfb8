/* stage.h: one way of spending runs. A stage reads what is known, asks the target, and returns
 * results. The feedback alone acts on those, and on the runs that the query has logged. */
#pragma once
#include "lexicon/guesses.h"
#include "lexicon/lexicon.h"
#include "search/corpus.h"
#include "search/endings.h"
#include "search/results.h"
#include "search/solver/tracing.h"
#include "search/states.h"

struct stage_context {
	struct query *query;
	struct tracing *tracing;
	struct states *states;
	struct rng *rng;
	const struct lexicon *lexicon;
	const struct endings *endings;
	const struct corpus *corpus;
	const struct words *words;
	uint32_t disabled_operators; /* a bit for each, as in operators.h */
};

struct stage {
	const char *name;
	/* Of the budget, before its yield is taken into account: in a black box, and while blocks
	 * are seen. */
	unsigned shares[2];
	unsigned share_when_lost; /* if not 0, in a black box while nothing valid is in sight */
	bool is_steady;    /* in a black box, where its yield is overrated, its share stays put */
	bool is_for_text;  /* its finds pay later, in a text format, so its share stays up there */
	size_t state_size; /* its state starts as zeros */
	/* Asks a batch or a few. False if it has no work. */
	bool (*run)(void *state, const struct stage_context *context,
	            struct stage_results *results);
	/* Hears of any stage's result, and returns whether it should run next, out of turn. May be
	 * NULL. */
	bool (*hear)(void *state, const struct stage_context *context,
	             const struct stage_result *result);
	void (*finish)(void *state);
};

extern const struct stage discover_stage;
extern const struct stage expand_stage;
extern const struct stage complete_stage;
extern const struct stage fill_stage;
extern const struct stage mutate_stage;
extern const struct stage evolve_stage;
extern const struct stage vary_stage;
extern const struct stage substitute_stage;
extern const struct stage solve_stage;
