#include "search/moves/trails.h"

#include "base/alloc.h"
#include <stdlib.h>

/* How much a question weighs against a construct's next turn. */
enum {
	WEIGHT_UNPROVEN = 1,
	WEIGHT_PROVEN = 4,
	WEIGHT_OPERAND = 40,
	WEIGHT_STRAY_BYTE = 12, /* one that seems viable is usually a wrong verdict */
};

void trails_finish(struct trails *trails)
{
	for (size_t i = 0; i < MAX_SYMBOLS; i++)
		free(trails->of[i].items);
	memset(trails, 0, sizeof *trails);
}

void trails_add(struct trails *trails, struct trail trail, struct bytes text)
{
	if (text.size > MAX_TRAIL_BYTES)
		return;
	trail.size = (uint8_t)text.size;
	if (text.size > 0)
		memcpy(trail.text, text.data, text.size);
	struct construct_trails *own = &trails->of[trail.construct];
	if (!own->items)
		own->items = alloc_zeroed(TRAILS_PER_CONSTRUCT, sizeof *own->items);
	if (own->count < TRAILS_PER_CONSTRUCT) {
		own->items[own->count++] = trail;
		return;
	}
	struct trail *dearest = own->items;
	for (struct trail *other = own->items; other < own->items + own->count; other++)
		if (other->cost > dearest->cost)
			dearest = other;
	if (trail.cost < dearest->cost)
		*dearest = trail;
}

static uint64_t weight_of(const struct vocabulary *vocabulary, size_t construct)
{
	const struct symbol *symbol = &vocabulary->symbols[construct];
	if (construct == SYMBOL_EDGE)
		return WEIGHT_UNPROVEN;
	if (symbol->kind == KIND_BYTE)
		return WEIGHT_STRAY_BYTE;
	if (!symbol->proven)
		return WEIGHT_UNPROVEN;
	return symbol->is_operand ? WEIGHT_OPERAND : WEIGHT_PROVEN;
}

static struct construct_trails *next_in_turn(struct trails *trails,
                                             const struct vocabulary *vocabulary)
{
	struct construct_trails *next = NULL;
	uint64_t least = UINT64_MAX;
	for (size_t construct = 0; construct < vocabulary->count; construct++) {
		struct construct_trails *own = &trails->of[construct];
		uint64_t burden = (own->spent + 1) * weight_of(vocabulary, construct);
		if (own->count > 0 && burden < least) {
			least = burden;
			next = own;
		}
	}
	return next;
}

static bool is_sooner(const struct trail *a, const struct trail *b)
{
	return a->cost != b->cost ? a->cost < b->cost : a->size < b->size;
}

bool trails_take(struct trails *trails, const struct vocabulary *vocabulary, struct trail *trail)
{
	struct construct_trails *own = next_in_turn(trails, vocabulary);
	if (!own)
		return false;
	struct trail *best = own->items;
	for (struct trail *other = own->items; other < own->items + own->count; other++)
		if (is_sooner(other, best))
			best = other;
	*trail = *best;
	*best = own->items[--own->count];
	return true;
}
