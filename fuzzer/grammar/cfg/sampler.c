#include "grammar/cfg/sampler.h"

#include <stdlib.h>

#include "base/alloc.h"

/* Rules that give no bytes could branch for ever, so free choices are limited too. */
#define CHOICES_PER_BYTE 16
#define SPARE_CHOICES 1024

/* An alternative, ready for use. */
struct sized_choice {
	const struct symbol *symbols;
	size_t count;
	size_t growth; /* how much longer it is, at least, than its rule's shortest text */
	int byte;      /* the one byte that it stands for, or -1 */
};

struct menu {
	const struct sized_choice *choices;
	size_t count;
	const struct sized_choice *shortest; /* NULL if that text is empty */
};

struct members {
	uint8_t bytes[BYTE_VALUES];
	unsigned count;
};

/* The rest of an alternative that was left for one of its rules. */
struct pending_symbols {
	const struct symbol *next, *end;
};

struct sampler {
	const struct grammar *grammar;
	struct sized_choice *choices;
	struct menu *menus;   /* by rule */
	struct members *sets; /* by set */
	struct pending_symbols *stack;
	size_t stack_capacity;
	uint8_t *text;
	size_t max_bytes;
	size_t spare_bytes; /* beyond the shortest text */
};

static int sole_byte(const struct grammar *grammar, const struct alternative *alternative)
{
	if (alternative->count != 1 || alternative->symbols[0].kind != SYMBOL_TEXT)
		return -1;
	struct bytes text = grammar->texts.items[alternative->symbols[0].id];
	return text.size == 1 ? text.data[0] : -1;
}

static void build_menus(struct sampler *sampler, const struct shortest *shortest)
{
	const struct grammar *grammar = sampler->grammar;
	size_t total = 0;
	for (size_t rule = 0; rule < grammar->rule_count; rule++)
		total += grammar->rules[rule].count;
	struct sized_choice *next = sampler->choices = alloc_zeroed(total + 1, sizeof *next);
	sampler->menus = alloc_zeroed(grammar->rule_count + 1, sizeof *sampler->menus);
	for (size_t rule = 0; rule < grammar->rule_count; rule++) {
		struct shortest least = shortest[rule];
		sampler->menus[rule] =
			(struct menu){ next, grammar->rules[rule].count,
			               least.size ? next + least.alternative : NULL };
		for (size_t i = 0; i < grammar->rules[rule].count; i++) {
			const struct alternative *from = &grammar->rules[rule].alternatives[i];
			size_t size = grammar_shortest_of(grammar, shortest, from);
			*next++ = (struct sized_choice){ from->symbols, from->count,
				                         size - least.size,
				                         sole_byte(grammar, from) };
		}
	}
}

struct sampler *sampler_create(const struct grammar *grammar, size_t max_bytes, struct error *err)
{
	struct shortest *shortest = grammar_shortest(grammar);
	size_t least = shortest[GRAMMAR_START].size;
	if (least > max_bytes) {
		error_set(err, 0, "the grammar has no text of up to %zu bytes; raise --max-len",
		          max_bytes);
		free(shortest);
		return NULL;
	}
	struct sampler *sampler = alloc_zeroed(1, sizeof *sampler);
	sampler->grammar = grammar;
	sampler->max_bytes = max_bytes;
	sampler->spare_bytes = max_bytes - least;
	sampler->text = alloc_zeroed(max_bytes + 1, 1);
	sampler->sets = alloc_zeroed(grammar->set_count + 1, sizeof *sampler->sets);
	for (size_t i = 0; i < grammar->set_count; i++)
		sampler->sets[i].count = byte_set_list(&grammar->sets[i], sampler->sets[i].bytes);
	build_menus(sampler, shortest);
	free(shortest);
	return sampler;
}

void sampler_destroy(struct sampler *sampler)
{
	if (!sampler)
		return;
	free(sampler->choices);
	free(sampler->menus);
	free(sampler->sets);
	free(sampler->stack);
	free(sampler->text);
	free(sampler);
}

/* What is left for one sample. */
struct allowance {
	size_t bytes;
	size_t choices;
};

static const struct sized_choice *choose(const struct menu *menu, struct allowance *left,
                                         struct rng *rng)
{
	if (left->choices == 0)
		return menu->shortest;
	left->choices--;
	const struct sized_choice *choice = &menu->choices[rng_below(rng, menu->count)];
	if (choice->growth > left->bytes)
		return menu->shortest;
	left->bytes -= choice->growth;
	return choice;
}

static uint8_t *put_terminal(const struct sampler *sampler, struct symbol symbol, uint8_t *out,
                             struct rng *rng)
{
	if (symbol.kind == SYMBOL_SET) {
		const struct members *set = &sampler->sets[symbol.id];
		*out = set->bytes[rng_below(rng, set->count)];
		return out + 1;
	}
	struct bytes text = sampler->grammar->texts.items[symbol.id];
	if (text.size != 1)
		return mempcpy(out, text.data, text.size);
	*out = text.data[0];
	return out + 1;
}

static void push(struct sampler *sampler, size_t depth, struct pending_symbols frame)
{
	if (depth == sampler->stack_capacity)
		sampler->stack = alloc_reserve(sampler->stack, &sampler->stack_capacity, depth + 1,
		                               sizeof frame);
	sampler->stack[depth] = frame;
}

struct bytes sampler_next(struct sampler *sampler, struct rng *rng)
{
	static const struct symbol root[] = { { SYMBOL_RULE, GRAMMAR_START } };
	struct allowance left = { sampler->spare_bytes,
		                  sampler->max_bytes * CHOICES_PER_BYTE + SPARE_CHOICES };
	struct pending_symbols frame = { root, root + 1 };
	uint8_t *out = sampler->text;
	for (size_t depth = 0; frame.next < frame.end || depth > 0;) {
		if (frame.next == frame.end)
			frame = sampler->stack[--depth];
		struct symbol symbol = *frame.next++;
		if (symbol.kind != SYMBOL_RULE) {
			out = put_terminal(sampler, symbol, out, rng);
			continue;
		}
		const struct sized_choice *choice = choose(&sampler->menus[symbol.id], &left, rng);
		if (choice && choice->byte >= 0) {
			*out++ = (uint8_t)choice->byte;
		} else if (choice && choice->count > 0) {
			if (frame.next < frame.end)
				push(sampler, depth++, frame);
			frame = (struct pending_symbols){ choice->symbols,
				                          choice->symbols + choice->count };
		}
	}
	return (struct bytes){ sampler->text, (size_t)(out - sampler->text) };
}
