#include "search/knowledge/frontier.h"

#include "base/alloc.h"
#include "base/bits.h"
#include <stdlib.h>

#define MAX_PLACES 60000
#define MAX_FINE_PLACES 40000 /* so that there is always room for a late keyword */
#define BYTES_PER_RANK 12
#define MAX_DESCRIPTIONS 7

void frontier_finish(struct frontier *frontier)
{
	for (size_t i = 0; i < frontier->count; i++)
		free(frontier->places[i]);
	free(frontier->places);
	hash_map_finish(&frontier->reached);
}

void frontier_requeue(struct frontier *frontier, enum frontier_queue queue, struct place *place,
                      size_t rank)
{
	struct place_list *list = &frontier->queues[queue][size_min(rank, FRONTIER_RANKS - 1)];
	place->next[queue] = NULL;
	if (list->first)
		list->last->next[queue] = place;
	else
		list->first = place;
	list->last = place;
}

struct place *frontier_take(struct frontier *frontier, enum frontier_queue queue)
{
	for (size_t rank = 0; rank < FRONTIER_RANKS; rank++) {
		struct place_list *list = &frontier->queues[queue][rank];
		struct place *place = list->first;
		if (place) {
			list->first = place->next[queue];
			return place;
		}
	}
	return NULL;
}

size_t frontier_goal(const struct vocabulary *vocabulary, const struct context *context)
{
	const uint16_t suspects[] = { context->last, context->keyword, context->brackets[0].symbol,
		                      context->outer_keyword, context->previous };
	for (size_t i = 0; i < COUNT_OF(suspects); i++) {
		const struct symbol *symbol = &vocabulary->symbols[suspects[i]];
		if (!symbol->proven && symbol->kind != KIND_CLASS)
			return suspects[i];
	}
	return SYMBOL_EDGE;
}

size_t frontier_spend_on_goal(struct vocabulary *vocabulary, size_t goal)
{
	struct symbol *symbol = &vocabulary->symbols[goal];
	/* One that has been seen may be as plain as `null`, with nothing more to prove. */
	symbol->effort += symbol->seen && symbol->is_operand ? 16 : 1;
	return bit_length(symbol->effort / 4);
}

struct description {
	uint64_t key;
	size_t rank;
};

static size_t describe(const struct vocabulary *vocabulary, const struct arrival *arrival,
                       struct description *out)
{
	const struct context *context = &arrival->context;
	/* A prefix that is known to lead somewhere is not displaced by one that may be dead. */
	bool is_live = is_valid(arrival->answer);
	uint64_t last = symbol_kin(vocabulary, context->last) * 2 + is_live;
	uint64_t previous = symbol_kin(vocabulary, context->previous);
	uint64_t keyword = context->keyword;
	uint64_t bracket = context->brackets[0].symbol;
	uint64_t signature = is_live ? 0 : arrival->answer.signature;
	if (context->spaced) {
		out[0] = (struct description){ fact_key(1, last, 0, 0), RANK_PAIR };
		return 1;
	}
	out[0] = (struct description){ fact_key(2, context->last, is_live, 0), RANK_SYMBOL };
	out[1] = (struct description){ fact_key(3, signature, 0, 0), RANK_SYMBOL };
	out[2] = (struct description){ fact_key(4, signature, last, 0), RANK_CONSTRUCT };
	out[3] = (struct description){ fact_key(5, keyword, bracket, last), RANK_CONSTRUCT };
	out[4] = (struct description){ fact_key(6, previous, last, 0), RANK_PAIR };
	out[5] = (struct description){
		fact_key(7, signature << 32 | bracket << 16 | keyword, previous, last), RANK_FINE
	};
	if (context->last != keyword)
		return 6;
	out[6] = (struct description){ fact_key(8, context->outer_keyword, bracket, last),
		                       RANK_PAIR };
	return 7;
}

/* A much shorter way to a known context counts as new, as it has less in it to go wrong. */
static bool is_unclaimed(const struct frontier *frontier, uint64_t key, size_t size)
{
	const uint64_t *size_to_beat = hash_map_find(&frontier->reached, key);
	return !size_to_beat || size < *size_to_beat;
}

size_t frontier_rank(const struct frontier *frontier, const struct vocabulary *vocabulary,
                     size_t size, const struct arrival *arrival)
{
	if (size > MAX_PLACE_BYTES || frontier->count == MAX_PLACES ||
	    arrival->context.last == SYMBOL_FILLER)
		return NOT_NEW;
	struct description descriptions[MAX_DESCRIPTIONS];
	size_t count = describe(vocabulary, arrival, descriptions);
	size_t rank = arrival->worst_rank ? arrival->worst_rank : NOT_NEW;
	for (size_t i = 0; i < count; i++)
		if (descriptions[i].rank < rank &&
		    is_unclaimed(frontier, descriptions[i].key, size))
			rank = descriptions[i].rank;
	bool has_room = frontier->count < MAX_FINE_PLACES || rank <= RANK_EXAMPLE;
	return has_room ? rank : NOT_NEW;
}

static void claim(struct frontier *frontier, const struct vocabulary *vocabulary, size_t size,
                  const struct arrival *arrival)
{
	struct description descriptions[MAX_DESCRIPTIONS];
	size_t count = describe(vocabulary, arrival, descriptions);
	for (size_t i = 0; i < count; i++)
		if (is_unclaimed(frontier, descriptions[i].key, size))
			*hash_map_at(&frontier->reached, descriptions[i].key) = size * 3 / 4;
}

bool frontier_offer(struct frontier *frontier, struct vocabulary *vocabulary, struct bytes text,
                    const struct arrival *arrival)
{
	size_t rank = frontier_rank(frontier, vocabulary, text.size, arrival);
	if (rank == NOT_NEW || !hash_map_add(&frontier->reached, bytes_hash(text, 0)))
		return false;
	claim(frontier, vocabulary, text.size, arrival);
	if (rank > RANK_SYMBOL)
		rank += arrival->handicap;
	size_t goal = frontier_goal(vocabulary, &arrival->context);
	if (goal && !is_valid(arrival->answer) && !arrival->context.spaced)
		rank = size_min(rank, rank / 4 + frontier_spend_on_goal(vocabulary, goal));
	struct place *place = alloc_zeroed(1, sizeof *place + text.size);
	place->rank = (uint8_t)size_min(rank + text.size / BYTES_PER_RANK, FRONTIER_RANKS - 1);
	place->size = (uint8_t)text.size;
	place->signature = arrival->answer.signature;
	if (text.size > 0)
		memcpy(place->text, text.data, text.size);
	frontier->places = alloc_reserve(frontier->places, &frontier->capacity, frontier->count + 1,
	                                 sizeof *frontier->places);
	frontier->places[frontier->count++] = place;
	frontier_requeue(frontier, QUEUE_SURVEY, place, place->rank);
	if (!is_valid(arrival->answer))
		frontier_requeue(frontier, QUEUE_CLOSE, place, place->rank);
	return true;
}
