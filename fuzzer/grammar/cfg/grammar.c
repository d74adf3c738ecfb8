#include "grammar/cfg/grammar.h"

#include <stdlib.h>

#include "base/alloc.h"

/* Sizes stop growing here, so that sums of them cannot overflow. */
#define HUGE_SIZE ((size_t)1 << 40)

void rule_finish(struct rule *rule)
{
	for (size_t i = 0; i < rule->count; i++)
		free(rule->alternatives[i].symbols);
	free(rule->alternatives);
	free(rule->name);
	*rule = (struct rule){ 0 };
}

void grammar_finish(struct grammar *grammar)
{
	for (size_t i = 0; i < grammar->rule_count; i++)
		rule_finish(&grammar->rules[i]);
	free(grammar->rules);
	bytes_list_finish(&grammar->texts);
	hash_map_finish(&grammar->text_ids);
	free(grammar->sets);
	*grammar = (struct grammar){ 0 };
}

struct symbol grammar_add_rule(struct grammar *grammar, const char *name)
{
	grammar->rules = alloc_reserve(grammar->rules, &grammar->rule_capacity,
	                               grammar->rule_count + 1, sizeof *grammar->rules);
	grammar->rules[grammar->rule_count] = (struct rule){ .name = alloc_format("%s", name) };
	return symbol_of_rule(grammar->rule_count++);
}

void grammar_add(struct grammar *grammar, size_t rule, const struct symbol *symbols, size_t count)
{
	struct rule *to = &grammar->rules[rule];
	struct symbol *copy = alloc_zeroed(count + 1, sizeof *copy);
	for (size_t i = 0; i < count; i++)
		copy[i] = symbols[i];
	to->alternatives = alloc_reserve(to->alternatives, &to->capacity, to->count + 1,
	                                 sizeof *to->alternatives);
	to->alternatives[to->count++] = (struct alternative){ copy, count };
}

struct rule grammar_take_alternatives(struct grammar *grammar, size_t rule)
{
	struct rule taken = grammar->rules[rule];
	grammar->rules[rule] = (struct rule){ .name = taken.name, .keep = taken.keep };
	taken.name = NULL;
	return taken;
}

struct symbol grammar_text(struct grammar *grammar, struct bytes text)
{
	uint64_t *number = hash_map_at(&grammar->text_ids, bytes_hash(text, 0));
	if (*number == 0) {
		bytes_list_add(&grammar->texts, text);
		*number = grammar->texts.count;
	}
	return (struct symbol){ SYMBOL_TEXT, (uint32_t)(*number - 1) };
}

struct symbol grammar_set(struct grammar *grammar, const struct byte_set *set)
{
	uint8_t members[BYTE_VALUES];
	if (byte_set_list(set, members) == 1)
		return grammar_text(grammar, (struct bytes){ members, 1 });
	size_t id = 0;
	while (id < grammar->set_count && memcmp(&grammar->sets[id], set, sizeof *set) != 0)
		id++;
	if (id == grammar->set_count) {
		grammar->sets =
			alloc_reserve(grammar->sets, &grammar->set_capacity, id + 1, sizeof *set);
		grammar->sets[grammar->set_count++] = *set;
	}
	return (struct symbol){ SYMBOL_SET, (uint32_t)id };
}

void grammar_enclose(struct grammar *grammar, struct bytes prefix, struct bytes suffix)
{
	struct rule old = grammar_take_alternatives(grammar, GRAMMAR_START);
	for (size_t i = 0; i < old.count; i++) {
		struct symbol *symbols =
			alloc_zeroed(old.alternatives[i].count + 2, sizeof *symbols);
		size_t count = 0;
		if (prefix.size > 0)
			symbols[count++] = grammar_text(grammar, prefix);
		for (size_t at = 0; at < old.alternatives[i].count; at++)
			symbols[count++] = old.alternatives[i].symbols[at];
		if (suffix.size > 0)
			symbols[count++] = grammar_text(grammar, suffix);
		grammar_add(grammar, GRAMMAR_START, symbols, count);
		free(symbols);
	}
	rule_finish(&old);
}

size_t grammar_shortest_of(const struct grammar *grammar, const struct shortest *shortest,
                           const struct alternative *alternative)
{
	size_t total = 0;
	for (size_t i = 0; i < alternative->count; i++) {
		struct symbol symbol = alternative->symbols[i];
		size_t size = symbol.kind == SYMBOL_RULE   ? shortest[symbol.id].size
		              : symbol.kind == SYMBOL_TEXT ? grammar->texts.items[symbol.id].size
		                                           : 1;
		if (size == GRAMMAR_ENDLESS)
			return GRAMMAR_ENDLESS;
		total = size_min(total + size, HUGE_SIZE);
	}
	return total;
}

static bool shorten(const struct grammar *grammar, struct shortest *shortest, size_t rule)
{
	size_t before = shortest[rule].size;
	for (size_t i = 0; i < grammar->rules[rule].count; i++) {
		size_t size = grammar_shortest_of(grammar, shortest,
		                                  &grammar->rules[rule].alternatives[i]);
		if (size < shortest[rule].size)
			shortest[rule] = (struct shortest){ size, i };
	}
	return shortest[rule].size < before;
}

struct shortest *grammar_shortest(const struct grammar *grammar)
{
	size_t count = grammar->rule_count;
	struct shortest *shortest = alloc_zeroed(count + 1, sizeof *shortest);
	for (size_t rule = 0; rule < count; rule++)
		shortest[rule].size = GRAMMAR_ENDLESS;
	/* Going both ways settles a long chain of rules at once, whichever way it is written. */
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t rule = 0; rule < count; rule++) {
			changed |= shorten(grammar, shortest, rule);
			changed |= shorten(grammar, shortest, count - 1 - rule);
		}
	}
	return shortest;
}

uint32_t *grammar_reachable(const struct grammar *grammar, size_t *count)
{
	uint32_t *order = alloc_zeroed(grammar->rule_count + 1, sizeof *order);
	bool *met = alloc_zeroed(grammar->rule_count + 1, sizeof *met);
	met[GRAMMAR_START] = true;
	*count = size_min(grammar->rule_count, 1);
	for (size_t next = 0; next < *count; next++) {
		const struct rule *rule = &grammar->rules[order[next]];
		for (size_t i = 0; i < rule->count; i++) {
			for (size_t at = 0; at < rule->alternatives[i].count; at++) {
				struct symbol symbol = rule->alternatives[i].symbols[at];
				if (symbol.kind != SYMBOL_RULE || met[symbol.id])
					continue;
				met[symbol.id] = true;
				order[(*count)++] = symbol.id;
			}
		}
	}
	free(met);
	return order;
}
