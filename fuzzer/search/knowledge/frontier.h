/* frontier.h: viable prefixes that reach a context which no other has reached.
 * Each waits to be surveyed, and, unless a valid input is known to begin so, to be closed. */
#pragma once
#include "search/knowledge/lexer.h"

#define MAX_PLACE_BYTES 160
#define FRONTIER_LEVELS 64
#define NOT_NEW SIZE_MAX

/* The coarser the description under which a context is new, the sooner it is explored. */
enum {
	RANK_SYMBOL = 0,
	RANK_EXAMPLE = 1,
	RANK_CONSTRUCT = 4,
	RANK_PAIR = 5,
	RANK_FINE = 9
};

enum frontier_task {
	TASK_SURVEY,
	TASK_CLOSE,
	TASK_COUNT
};

/* Each task has two: one for breadth, and one that pursues the tokens not yet in a valid input. */
#define FRONTIER_QUEUES (2 * TASK_COUNT)

struct place {
	struct place *next[FRONTIER_QUEUES];
	bool is_queued[FRONTIER_QUEUES];
	bool is_waiting[TASK_COUNT];
	uint32_t signature;
	uint16_t last;
	uint16_t keyword;
	uint16_t goal;
	uint16_t surveyed; /* how many symbols have been asked here */
	uint8_t rank;      /* the lower, the sooner */
	uint8_t doubt;
	bool is_alive; /* a valid input is known to begin so */
	uint8_t closing_attempts;
	uint8_t size;
	uint8_t text[];
};

/* All zeros is an empty frontier. */
struct frontier {
	struct hash_map reached;
	struct place **places;
	size_t count;
	size_t capacity;
	struct place_queue {
		struct place_list {
			struct place *first;
			struct place *last;
		} levels[FRONTIER_LEVELS];
		uint32_t spent[MAX_SYMBOLS];
	} queues[FRONTIER_QUEUES];
	size_t turns[TASK_COUNT];
};

/* How a prefix was come upon. */
struct arrival {
	struct context context;
	struct answer answer; /* all zeros for a prefix of a valid input, which needs no closing */
	unsigned worst_rank; /* unless 0, it gets this rank at worst, even if its context is not new
	                      */
	unsigned handicap;   /* added to its rank, unless it is the first to end in its symbol */
	unsigned doubt;      /* that it is viable at all; always added */
};

void frontier_finish(struct frontier *frontier);

/* The latest token of the context that no valid input has needed yet, or SYMBOL_EDGE. */
size_t frontier_goal(const struct vocabulary *vocabulary, const struct context *context);

/* How new the context of a prefix of that size is; the lower, the newer. Changes nothing. */
size_t frontier_rank(const struct frontier *frontier, const struct vocabulary *vocabulary,
                     size_t size, const struct arrival *arrival);

/* Adds a copy of the prefix if its context is new. Returns whether it did. */
bool frontier_offer(struct frontier *frontier, const struct vocabulary *vocabulary,
                    struct bytes text, const struct arrival *arrival);

/* The most urgent place, or NULL. The frontier still owns it. */
struct place *frontier_take(struct frontier *frontier, const struct vocabulary *vocabulary,
                            enum frontier_task task);

/* Puts a place in line again. */
void frontier_enqueue(struct frontier *frontier, const struct vocabulary *vocabulary,
                      enum frontier_task task, struct place *place);

/* Says that the place's survey found something, so that others like it come sooner. */
void frontier_reward(struct frontier *frontier, const struct vocabulary *vocabulary,
                     const struct place *place);

static inline struct bytes place_text(const struct place *place)
{
	return (struct bytes){ place->text, place->size };
}
