/* model.h: what has followed each context, to predict what will bring a prefix to its end. */
#pragma once
#include "search/knowledge/lexer.h"

#define MODEL_VIEWS 4
#define TAILS_PER_ROW 8

struct model_row {
	struct follower {
		uint16_t asked;
		uint16_t viable;
		uint16_t needed; /* as part of a completion from which nothing could be dropped */
	} followers[MAX_SYMBOLS];
	struct snippet tails[TAILS_PER_ROW]; /* see endings.h */
	size_t tail_count;
};

/* All zeros is an empty model. */
struct model {
	struct hash_map index; /* of a context's key, to its row */
	struct model_row **rows;
	size_t count;
	size_t capacity;
};

/* The rows that bear on one prefix, from the most general to the most particular. */
struct model_view {
	struct model_row *rows[MODEL_VIEWS];
	size_t count;
};

void model_finish(struct model *model);

/* signature is that of the response to the prefix, or 0 if unknown. */
struct model_view model_view(struct model *model, const struct context *context,
                             uint32_t signature);

void model_note_answer(const struct model_view *view, size_t symbol, bool viable);
void model_note_needed(const struct model_view *view, size_t symbol);
void model_note_tail(const struct model_view *view, struct bytes tail, struct rng *rng);

/* Scores symbols 0 to count - 1 as the next step towards a valid input. A symbol scores by how
 * often it was needed when it was viable, so one that is seldom viable, as closers are, starts
 * high. It also scores by its chance of being viable, which saves runs; or, if thorough, by its
 * chance of not being so, as what is always allowed is seldom the way out. */
void model_score(const struct model_view *view, size_t count, bool thorough, float *scores);

/* The chance that the symbol is viable here. */
float model_viability(const struct model_view *view, size_t symbol);

/* Whether the symbol has mostly not been viable after the context's last symbol. */
bool model_is_surprised(const struct model_view *view, size_t symbol);

/* NULL if none is known. */
const struct snippet *model_pick_tail(const struct model_view *view, struct rng *rng);
