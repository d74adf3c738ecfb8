/* frontier.h: viable prefixes that reach a context which no other has reached.
 * Each waits to be surveyed, and, unless a valid input is known to begin so, to be closed. */
#pragma once
#include "search/knowledge/lexer.h"

#define MAX_PLACE_BYTES 160
#define FRONTIER_RANKS 64
#define NOT_NEW SIZE_MAX

/* The coarser the description under which a context is new, the sooner it is explored. */
enum {
	RANK_SYMBOL = 0,
	RANK_EXAMPLE = 1,
	RANK_CONSTRUCT = 4,
	RANK_PAIR = 5,
	RANK_FINE = 9
};

struct place {
	struct place *next[2]; /* in each queue */
	uint32_t signature;
	uint16_t surveyed; /* how many symbols have been asked here */
	uint8_t rank;      /* the lower, the sooner */
	uint8_t closing_attempts;
	uint8_t size;
	uint8_t text[];
};

enum frontier_queue {
	QUEUE_SURVEY,
	QUEUE_CLOSE
};

/* All zeros is an empty frontier. */
struct frontier {
	struct hash_map reached;
	struct place **places;
	size_t count;
	size_t capacity;
	struct place_list {
		struct place *first;
		struct place *last;
	} queues[2][FRONTIER_RANKS];
};

/* How a prefix was come upon. */
struct arrival {
	struct context context;
	struct answer answer; /* all zeros for a prefix of a valid input, which needs no closing */
	unsigned worst_rank; /* unless 0, it gets this rank at worst, even if its context is not new
	                      */
	unsigned handicap;   /* added to its rank */
};

void frontier_finish(struct frontier *frontier);

/* The latest token of the context that no valid input has needed yet, or SYMBOL_EDGE. */
size_t frontier_goal(const struct vocabulary *vocabulary, const struct context *context);

/* Returns a rank that grows slowly with each call, so that goals take turns. */
size_t frontier_spend_on_goal(struct vocabulary *vocabulary, size_t goal);

/* How new the context of a prefix of that size is; the lower, the newer. Changes nothing. */
size_t frontier_rank(const struct frontier *frontier, const struct vocabulary *vocabulary,
                     size_t size, const struct arrival *arrival);

/* Adds a copy of the prefix if its context is new. Returns whether it did. */
bool frontier_offer(struct frontier *frontier, struct vocabulary *vocabulary, struct bytes text,
                    const struct arrival *arrival);

/* The oldest place of the lowest rank, or NULL. The frontier still owns it. */
struct place *frontier_take(struct frontier *frontier, enum frontier_queue queue);

/* Puts a place that was taken back in line. */
void frontier_requeue(struct frontier *frontier, enum frontier_queue queue, struct place *place,
                      size_t rank);

static inline struct bytes place_text(const struct place *place)
{
	return (struct bytes){ place->text, place->size };
}
