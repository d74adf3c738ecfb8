#include "search/knowledge/model.h"

#include "base/alloc.h"
#include <stdlib.h>

#define MAX_ROWS 3500
#define RESERVED_ROWS MAX_SYMBOLS /* for the contexts of one symbol */
#define COUNT_LIMIT 4000          /* at which counts are halved, so that old evidence fades */
#define PRIOR_WEIGHT 2.0F         /* of a general row's estimate in a particular row's */

enum {
	ROW_ANYWHERE = 1,
	ROW_LAST,
	ROW_RESPONSE,
	ROW_CONSTRUCT
};

void model_finish(struct model *model)
{
	for (size_t i = 0; i < model->count; i++)
		free(model->rows[i]);
	free(model->rows);
	hash_map_finish(&model->index);
}

static void add_row(struct model *model, struct model_view *view, uint64_t key, size_t limit)
{
	const uint64_t *place = hash_map_find(&model->index, key);
	if (place) {
		view->rows[view->count++] = model->rows[*place];
	} else if (model->count < limit) {
		model->rows = alloc_reserve(model->rows, &model->capacity, model->count + 1,
		                            sizeof *model->rows);
		*hash_map_at(&model->index, key) = model->count;
		view->rows[view->count++] = model->rows[model->count++] =
			alloc_zeroed(1, sizeof(struct model_row));
	}
}

struct model_view model_view(struct model *model, const struct context *context, uint32_t signature)
{
	struct model_view view = { 0 };
	add_row(model, &view, fact_key(ROW_ANYWHERE, 0, 0, 0), SIZE_MAX);
	add_row(model, &view, fact_key(ROW_LAST, context->last, context->spaced, 0), SIZE_MAX);
	if (signature)
		add_row(model, &view, fact_key(ROW_RESPONSE, signature, context->last, 0),
		        MAX_ROWS - RESERVED_ROWS);
	size_t landmark = context->keyword ? context->keyword : context->previous;
	add_row(model, &view,
	        fact_key(ROW_CONSTRUCT, landmark, context->brackets[0].symbol, context->last),
	        MAX_ROWS - RESERVED_ROWS);
	return view;
}

static void fade(struct follower *follower)
{
	if (follower->asked < COUNT_LIMIT && follower->needed < COUNT_LIMIT)
		return;
	follower->asked /= 2;
	follower->viable /= 2;
	follower->needed /= 2;
}

void model_note_answer(const struct model_view *view, size_t symbol, bool viable)
{
	for (size_t i = 0; i < view->count; i++) {
		struct follower *follower = &view->rows[i]->followers[symbol];
		follower->asked++;
		follower->viable = (uint16_t)(follower->viable + viable);
		fade(follower);
	}
}

void model_note_needed(const struct model_view *view, size_t symbol)
{
	for (size_t i = 0; i < view->count; i++) {
		struct follower *follower = &view->rows[i]->followers[symbol];
		/* An ending may have used the symbol without its being asked. */
		if (follower->needed++ >= follower->viable) {
			follower->asked++;
			follower->viable++;
		}
		fade(follower);
	}
}

static void add_tail(struct model_row *row, struct bytes tail, struct rng *rng)
{
	for (size_t i = 0; i < row->tail_count; i++)
		if (bytes_equal(snippet_view(&row->tails[i]), tail))
			return;
	if (row->tail_count < TAILS_PER_ROW) {
		row->tails[row->tail_count++] = snippet_of(tail);
		return;
	}
	struct snippet *slot = &row->tails[rng_below(rng, TAILS_PER_ROW)];
	if (tail.size <= slot->size || rng_one_in(rng, 8 + 4U * (tail.size - slot->size)))
		*slot = snippet_of(tail);
}

void model_note_tail(const struct model_view *view, struct bytes tail, struct rng *rng)
{
	for (size_t i = 0; i < view->count && tail.size <= SNIPPET_MAX; i++)
		add_tail(view->rows[i], tail, rng);
}

const struct snippet *model_pick_tail(const struct model_view *view, struct rng *rng)
{
	for (size_t i = view->count; i-- > 1;) {
		const struct model_row *row = view->rows[i];
		if (row->tail_count == 0 || (i > 1 && rng_one_in(rng, 3)))
			continue;
		const struct snippet *first = &row->tails[rng_below(rng, row->tail_count)];
		const struct snippet *second = &row->tails[rng_below(rng, row->tail_count)];
		return first->size <= second->size ? first : second;
	}
	return NULL;
}

static float refine(float estimate, uint16_t successes, uint16_t trials)
{
	return ((float)successes + PRIOR_WEIGHT * estimate) / ((float)trials + PRIOR_WEIGHT);
}

float model_viability(const struct model_view *view, size_t symbol)
{
	float chance = 0.5F;
	for (size_t i = 0; i < view->count; i++) {
		struct follower follower = view->rows[i]->followers[symbol];
		chance = refine(chance, follower.viable, follower.asked);
	}
	return chance;
}

bool model_is_surprised(const struct model_view *view, size_t symbol)
{
	struct follower usual = view->rows[1]->followers[symbol];
	return 2 * usual.viable < usual.asked;
}

void model_score(const struct model_view *view, size_t count, bool thorough, float *scores)
{
	for (size_t symbol = 0; symbol < count; symbol++) {
		float need = 0.25F;
		for (size_t i = 0; i < view->count; i++) {
			struct follower follower = view->rows[i]->followers[symbol];
			/* The floor keeps a symbol that was never needed from fading out of reach.
			 */
			need = refine(need, follower.needed, follower.viable) + 0.002F;
		}
		need = need > 1 ? 1 : need;
		struct follower usual = view->rows[1]->followers[symbol];
		float surprise = 1.05F - refine(0, usual.viable, usual.asked);
		scores[symbol] = need * (thorough ? surprise * surprise
		                                  : need * model_viability(view, symbol));
	}
}
