#include "search/knowledge/frontier.h"

#include "base/alloc.h"
#include "base/bits.h"
#include <stdlib.h>

#define MAX_PLACES 36000
#define MAX_FINE_PLACES 24000 /* so that there is always room for a late keyword */
#define BYTES_PER_RANK 12
#define MAX_DESCRIPTIONS 7

#define PROVEN_HANDICAP 6
#define GOAL_MARGIN 8
#define TURNS_PER_ROUND 3 /* one for breadth, and the rest for goals */

void frontier_finish(struct frontier *frontier)
{
	for (size_t i = 0; i < frontier->count; i++)
		free(frontier->places[i]);
	free(frontier->places);
	hash_map_finish(&frontier->reached);
}

static void enqueue(struct frontier *frontier, size_t queue, struct place *place, size_t level)
{
	struct place_list *list = &frontier->queues[queue].levels[level];
	place->is_queued[queue] = true;
	place->next[queue] = NULL;
	if (list->first)
		list->last->next[queue] = place;
	else
		list->first = place;
	list->last = place;
}

static bool is_for_goals(size_t queue)
{
	return queue % 2;
}

/* What a place is charged to in a queue: its goal or its construct, or else its last symbol. */
static size_t account_of(const struct vocabulary *vocabulary, size_t queue,
                         const struct place *place)
{
	if (!is_for_goals(queue))
		return symbol_kin(vocabulary, place->last);
	return place->goal && !vocabulary->symbols[place->goal].proven
	               ? place->goal
	               : symbol_kin(vocabulary, place->keyword);
}

/* A stray byte that seems viable is usually a wrong verdict. */
static size_t handicap_of_goal(const struct vocabulary *vocabulary, size_t goal)
{
	const struct symbol *symbol = &vocabulary->symbols[goal];
	if (symbol->proven || !goal)
		return PROVEN_HANDICAP;
	return symbol->seen || (symbol->kind == KIND_BYTE && bracket_step(vocabulary, goal) <= 0)
	               ? PROVEN_HANDICAP / 2
	               : 0;
}

/* The lower, the sooner. It rises with what the place's account has spent, so that all take turns.
 */
static size_t level_of(const struct frontier *frontier, const struct vocabulary *vocabulary,
                       size_t queue, const struct place *place)
{
	size_t account = account_of(vocabulary, queue, place);

	size_t toll = 2 * (size_t)bit_length(frontier->queues[queue].spent[account] / 2);
	size_t level = place->rank +
	               (is_for_goals(queue) ? toll : size_min(toll, 2 + (size_t)place->rank));
	if (is_for_goals(queue))
		level += handicap_of_goal(vocabulary, account);
	if (queue / 2 == TASK_CLOSE)
		level += (is_for_goals(queue) ? 1U : 3U) * place->closing_attempts;
	return size_min(level, FRONTIER_LEVELS - 1);
}

void frontier_enqueue(struct frontier *frontier, const struct vocabulary *vocabulary,
                      enum frontier_task task, struct place *place)
{
	place->is_waiting[task] = true;
	for (size_t queue = 2 * task; queue < 2 * task + 2; queue++)
		if (!place->is_queued[queue] &&
		    (!is_for_goals(queue) || account_of(vocabulary, queue, place)))
			enqueue(frontier, queue, place,
			        level_of(frontier, vocabulary, queue, place));
}

void frontier_reward(struct frontier *frontier, const struct vocabulary *vocabulary,
                     const struct place *place)
{
	for (size_t queue = 2 * TASK_SURVEY; queue < 2 * TASK_SURVEY + 2; queue++)
		frontier->queues[queue].spent[account_of(vocabulary, queue, place)] /= 2;
}

/* Brings the queue's most urgent place to the front of its level, and returns that level; or
 * FRONTIER_LEVELS if the queue is empty. */
static size_t settle(struct frontier *frontier, const struct vocabulary *vocabulary, size_t queue)
{
	for (size_t level = 0; level < FRONTIER_LEVELS; level++) {
		struct place_list *list = &frontier->queues[queue].levels[level];
		for (struct place *place; (place = list->first);) {
			size_t due = level_of(frontier, vocabulary, queue, place);
			if (place->is_waiting[queue / 2] && due <= level)
				return level;
			list->first = place->next[queue];
			place->is_queued[queue] = false;
			if (place->is_waiting[queue / 2])
				enqueue(frontier, queue, place, due);
		}
	}
	return FRONTIER_LEVELS;
}

struct place *frontier_take(struct frontier *frontier, const struct vocabulary *vocabulary,
                            enum frontier_task task)
{
	size_t queue = 2 * task;
	size_t level = settle(frontier, vocabulary, queue);
	size_t goal_level = settle(frontier, vocabulary, queue + 1);
	if (level == FRONTIER_LEVELS)
		return NULL;
	if (goal_level <= level + GOAL_MARGIN && goal_level < FRONTIER_LEVELS &&
	    ++frontier->turns[task] % TURNS_PER_ROUND != 0) {
		queue++;
		level = goal_level;
	}
	struct place *place = frontier->queues[queue].levels[level].first;
	place->is_waiting[task] = false;
	frontier->queues[queue].spent[account_of(vocabulary, queue, place)]++;
	return place;
}

size_t frontier_goal(const struct vocabulary *vocabulary, const struct context *context)
{
	const uint16_t suspects[] = { context->last, context->keyword, context->brackets[0].symbol,
		                      context->outer_keyword, context->previous };
	for (size_t i = 0; i < COUNT_OF(suspects); i++) {
		const struct symbol *symbol = &vocabulary->symbols[suspects[i]];
		if (!symbol->proven && symbol->kind != KIND_CLASS &&
		    (symbol->kind != KIND_BYTE || i == 0 ||
		     bracket_step(vocabulary, suspects[i]) > 0))
			return suspects[i];
	}
	return SYMBOL_EDGE;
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
	uint64_t standing = is_live ? 2 : arrival->doubt == 0;
	uint64_t last = symbol_kin(vocabulary, context->last) * 4 + standing;
	uint64_t previous = symbol_kin(vocabulary, context->previous);
	uint64_t keyword = context->keyword;
	uint64_t bracket = context->brackets[0].symbol;
	uint64_t signature = is_live ? 0 : arrival->answer.signature;
	if (context->spaced) {
		out[0] = (struct description){ fact_key(1, last, 0, 0), RANK_PAIR };
		return 1;
	}
	out[0] = (struct description){ fact_key(2, context->last, standing, 0),
		                       is_live ? RANK_SYMBOL + 2 : RANK_SYMBOL };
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

/* A much shorter way to a known context counts as new, as it has less in it to go wrong.
 */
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
			*hash_map_at(&frontier->reached, descriptions[i].key) = size * 2 / 3;
}

bool frontier_offer(struct frontier *frontier, const struct vocabulary *vocabulary,
                    struct bytes text, const struct arrival *arrival)
{
	size_t rank = frontier_rank(frontier, vocabulary, text.size, arrival);
	if (rank == NOT_NEW || !hash_map_add(&frontier->reached, bytes_hash(text, 0)))
		return false;
	claim(frontier, vocabulary, text.size, arrival);
	if (rank > RANK_SYMBOL)
		rank += arrival->handicap;
	rank += 2 * (size_t)arrival->doubt + text.size / BYTES_PER_RANK;
	struct place *place = alloc_zeroed(1, sizeof *place + text.size);
	place->rank = (uint8_t)size_min(rank, FRONTIER_LEVELS - 1);
	place->size = (uint8_t)text.size;
	place->doubt = (uint8_t)size_min(arrival->doubt, FRONTIER_LEVELS);
	place->is_alive = is_valid(arrival->answer);
	place->last = arrival->context.last;
	place->keyword = (uint16_t)symbol_kin(vocabulary, arrival->context.keyword);
	place->goal = arrival->context.spaced
	                      ? SYMBOL_EDGE
	                      : (uint16_t)frontier_goal(vocabulary, &arrival->context);
	place->signature = arrival->answer.signature;
	if (text.size > 0)
		memcpy(place->text, text.data, text.size);
	frontier->places = alloc_reserve(frontier->places, &frontier->capacity, frontier->count + 1,
	                                 sizeof *frontier->places);
	frontier->places[frontier->count++] = place;
	frontier_enqueue(frontier, vocabulary, TASK_SURVEY, place);
	if (!place->is_alive)
		frontier_enqueue(frontier, vocabulary, TASK_CLOSE, place);
	return true;
}
