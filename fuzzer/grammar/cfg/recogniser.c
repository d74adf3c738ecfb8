#include "grammar/cfg/recogniser.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/rng.h"

/* The alternatives lie end to end as steps, so that a place in one is a single number. */
struct dotted_step {
	enum {
		STEP_BYTE,
		STEP_SET,
		STEP_RULE,
		STEP_END
	} kind;
	uint32_t id; /* a byte, a set or a rule; at the end, the alternative's own rule */
};

struct item {
	uint32_t step;
	uint32_t origin;   /* the offset at which its alternative began */
	uint32_t previous; /* one more than the last item here that waits for the same rule */
};

struct items {
	struct item *items;
	size_t count;
	size_t capacity;
};

struct recogniser {
	const struct grammar *grammar;
	struct shortest *shortest;
	struct dotted_step *steps;
	size_t step_count;
	size_t step_capacity;
	uint32_t *first_steps; /* by rule, and one more */

	/* For the text in hand. */
	struct bytes text;
	size_t offset;
	struct items chart;
	struct items scanned;    /* for the next offset */
	struct hash_map seen;    /* the items at this offset, and the rules that ended at it */
	struct hash_map waiting; /* from an offset and a rule to one more than the last item */
};

static void add_step(struct recogniser *recogniser, struct dotted_step step)
{
	recogniser->steps = alloc_reserve(recogniser->steps, &recogniser->step_capacity,
	                                  recogniser->step_count + 1, sizeof step);
	recogniser->steps[recogniser->step_count++] = step;
}

static void add_steps(struct recogniser *recogniser, struct symbol symbol)
{
	if (symbol.kind != SYMBOL_TEXT) {
		add_step(recogniser,
		         (struct dotted_step){ symbol.kind == SYMBOL_SET ? STEP_SET : STEP_RULE,
		                               symbol.id });
		return;
	}
	struct bytes text = recogniser->grammar->texts.items[symbol.id];
	for (size_t i = 0; i < text.size; i++)
		add_step(recogniser, (struct dotted_step){ STEP_BYTE, text.data[i] });
}

struct recogniser *recogniser_create(const struct grammar *grammar)
{
	struct recogniser *recogniser = alloc_zeroed(1, sizeof *recogniser);
	recogniser->grammar = grammar;
	recogniser->shortest = grammar_shortest(grammar);
	recogniser->first_steps = alloc_zeroed(grammar->rule_count + 1, sizeof(uint32_t));
	for (uint32_t number = 0; number < grammar->rule_count; number++) {
		const struct rule *rule = &grammar->rules[number];
		for (size_t i = 0; i < rule->count; i++) {
			for (size_t at = 0; at < rule->alternatives[i].count; at++)
				add_steps(recogniser, rule->alternatives[i].symbols[at]);
			add_step(recogniser, (struct dotted_step){ STEP_END, number });
		}
		recogniser->first_steps[number + 1] = (uint32_t)recogniser->step_count;
	}
	return recogniser;
}

void recogniser_destroy(struct recogniser *recogniser)
{
	if (!recogniser)
		return;
	free(recogniser->shortest);
	free(recogniser->steps);
	free(recogniser->first_steps);
	free(recogniser->chart.items);
	free(recogniser->scanned.items);
	free(recogniser);
}

static uint64_t pair_key(size_t high, size_t low)
{
	return mix_bits(((uint64_t)high << 32 | low) + 1);
}

static uint64_t ended_key(size_t rule, size_t origin)
{
	return pair_key(UINT32_MAX - rule, origin);
}

static void append(struct items *list, uint32_t step, uint32_t origin)
{
	list->items =
		alloc_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
	list->items[list->count++] = (struct item){ step, origin, 0 };
}

static void add_item(struct recogniser *recogniser, uint32_t at, uint32_t origin)
{
	struct dotted_step step = recogniser->steps[at];
	if (step.kind == STEP_BYTE || step.kind == STEP_SET) {
		if (recogniser->offset == recogniser->text.size)
			return;
		uint8_t byte = recogniser->text.data[recogniser->offset];
		if (step.kind == STEP_BYTE
		            ? byte != step.id
		            : !byte_set_has(&recogniser->grammar->sets[step.id], byte))
			return;
	}
	uint64_t key = step.kind == STEP_END ? ended_key(step.id, origin) : pair_key(at, origin);
	if (hash_map_add(&recogniser->seen, key))
		append(&recogniser->chart, at, origin);
}

static void predict(struct recogniser *recogniser, size_t rule)
{
	uint32_t first = recogniser->first_steps[rule];
	for (uint32_t at = first; at < recogniser->first_steps[rule + 1]; at++)
		if (at == first || recogniser->steps[at - 1].kind == STEP_END)
			add_item(recogniser, at, (uint32_t)recogniser->offset);
}

static void process(struct recogniser *recogniser, size_t index)
{
	struct item item = recogniser->chart.items[index];
	struct dotted_step step = recogniser->steps[item.step];
	if (step.kind == STEP_RULE) {
		uint64_t *last =
			hash_map_at(&recogniser->waiting, pair_key(recogniser->offset, step.id));
		recogniser->chart.items[index].previous = (uint32_t)*last;
		if (*last == 0)
			predict(recogniser, step.id);
		*last = index + 1;
		if (recogniser->shortest[step.id].size == 0)
			add_item(recogniser, item.step + 1, item.origin);
	} else if (step.kind == STEP_END) {
		const uint64_t *last =
			hash_map_find(&recogniser->waiting, pair_key(item.origin, step.id));
		for (size_t next = last ? *last : 0; next > 0;) {
			struct item waiter = recogniser->chart.items[next - 1];
			add_item(recogniser, waiter.step + 1, waiter.origin);
			next = waiter.previous;
		}
	} else {
		append(&recogniser->scanned, item.step + 1, item.origin);
	}
}

bool recogniser_accepts(struct recogniser *recogniser, struct bytes text)
{
	recogniser->text = text;
	recogniser->offset = 0;
	recogniser->chart.count = 0;
	predict(recogniser, GRAMMAR_START);
	for (size_t done = 0;;) {
		recogniser->scanned.count = 0;
		while (done < recogniser->chart.count)
			process(recogniser, done++);
		if (recogniser->scanned.count == 0)
			break;
		recogniser->offset++;
		hash_map_finish(&recogniser->seen);
		for (size_t i = 0; i < recogniser->scanned.count; i++)
			add_item(recogniser, recogniser->scanned.items[i].step,
			         recogniser->scanned.items[i].origin);
	}
	bool accepted = recogniser->offset == text.size &&
	                hash_map_find(&recogniser->seen, ended_key(GRAMMAR_START, 0));
	hash_map_finish(&recogniser->seen);
	hash_map_finish(&recogniser->waiting);
	return accepted;
}
