/* trails.h: viable prefixes that wait to be followed, kept apart by the construct they are in. */
#pragma once
#include "search/knowledge/vocabulary.h"

#define MAX_TRAIL_BYTES 96
#define TRAILS_PER_CONSTRUCT 128

struct trail {
	uint16_t construct; /* the symbol that it is followed for, or SYMBOL_EDGE */
	uint16_t keyword;   /* its latest */
	uint16_t step;      /* its last symbol */
	uint16_t cost;      /* the lower, the sooner */
	uint8_t depth;      /* steps since the construct's symbol, or since a known way on */
	uint8_t parent_size;
	uint8_t size;
	bool may_be_a_name; /* a name is viable in the place of its last symbol */
	bool is_entrance;
	bool is_second_look;
	bool is_alive; /* a valid input is known to begin so */
	uint8_t text[MAX_TRAIL_BYTES];
};

/* All zeros holds none. */
struct trails {
	struct construct_trails {
		struct trail *items;
		size_t count;
		uint64_t spent; /* questions */
	} of[MAX_SYMBOLS];
};

void trails_finish(struct trails *trails);

/* Copies the trail, with that text. A construct that is full loses its dearest. */
void trails_add(struct trails *trails, struct trail trail, struct bytes text);

/* Takes the cheapest trail of the construct whose turn it is. False if none is left. */
bool trails_take(struct trails *trails, const struct vocabulary *vocabulary, struct trail *trail);

static inline struct bytes trail_text(const struct trail *trail)
{
	return (struct bytes){ trail->text, trail->size };
}
