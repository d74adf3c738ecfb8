#include "grammar/cfg/tidy.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/rng.h"

#define MAX_REPEATED_SYMBOLS 3 /* in a rule that is written out more than once */

struct tidier {
	struct grammar *grammar;
	uint32_t *order; /* the reachable rules */
	size_t count;
	/* By rule. */
	uint64_t *classes;
	uint32_t *representatives;
	size_t *uses;
	struct symbol *symbols; /* of the alternative in hand */
	size_t symbol_capacity;
	bool changed;
};

static uint64_t hash_alternative(const struct tidier *tidier, const struct alternative *alternative)
{
	uint64_t hash = 1;
	for (size_t i = 0; i < alternative->count; i++) {
		struct symbol symbol = alternative->symbols[i];
		uint64_t id = symbol.kind == SYMBOL_RULE ? tidier->classes[symbol.id] : symbol.id;
		hash = mix_bits(mix_bits(hash + symbol.kind) + id);
	}
	return hash;
}

/* Splits the classes by what their rules say, and returns how many there are then. */
static size_t refine_classes(struct tidier *tidier)
{
	uint64_t *refined = alloc_zeroed(tidier->count, sizeof *refined);
	for (size_t i = 0; i < tidier->count; i++) {
		const struct rule *rule = &tidier->grammar->rules[tidier->order[i]];
		uint64_t sum = tidier->classes[tidier->order[i]];
		for (size_t k = 0; k < rule->count; k++)
			sum += hash_alternative(tidier, &rule->alternatives[k]);
		refined[i] = mix_bits(sum);
	}
	struct hash_map firsts = { 0 };
	for (size_t i = 0; i < tidier->count; i++) {
		if (hash_map_add(&firsts, refined[i]))
			*hash_map_at(&firsts, refined[i]) = tidier->order[i];
		tidier->classes[tidier->order[i]] = refined[i];
		tidier->representatives[tidier->order[i]] =
			(uint32_t)*hash_map_at(&firsts, refined[i]);
	}
	size_t count = firsts.count;
	hash_map_finish(&firsts);
	free(refined);
	return count;
}

static void merge_equals(struct tidier *tidier)
{
	for (size_t i = 0; i < tidier->count; i++)
		tidier->classes[tidier->order[i]] = i == 0;
	for (size_t before = 0, after; (after = refine_classes(tidier)) != before;)
		before = after;
	for (size_t i = 0; i < tidier->count; i++) {
		const struct rule *rule = &tidier->grammar->rules[tidier->order[i]];
		bool stays = tidier->representatives[tidier->order[i]] == tidier->order[i];
		tidier->changed |= !stays;
		for (size_t k = 0; stays && k < rule->count; k++) {
			for (size_t at = 0; at < rule->alternatives[k].count; at++) {
				struct symbol *symbol = &rule->alternatives[k].symbols[at];
				if (symbol->kind == SYMBOL_RULE) {
					symbol->id = tidier->representatives[symbol->id];
					tidier->uses[symbol->id]++;
				}
			}
		}
	}
}

static void add_unless_there(struct grammar *grammar, size_t rule, const struct symbol *symbols,
                             size_t count)
{
	for (size_t i = 0; i < grammar->rules[rule].count; i++) {
		const struct alternative *other = &grammar->rules[rule].alternatives[i];
		if (other->count == count &&
		    (count == 0 || memcmp(other->symbols, symbols, count * sizeof *symbols) == 0))
			return;
	}
	grammar_add(grammar, rule, symbols, count);
}

/* The rule behind a symbol, if it may be written out inside `user`. */
static const struct rule *removable(const struct tidier *tidier, size_t user, struct symbol symbol)
{
	if (symbol.kind != SYMBOL_RULE || symbol.id == user ||
	    tidier->grammar->rules[symbol.id].keep)
		return NULL;
	return &tidier->grammar->rules[symbol.id];
}

/* A copy makes one more use of each rule that it mentions. */
static void count_uses(struct tidier *tidier, const struct alternative *copied)
{
	for (size_t i = 0; i < copied->count; i++)
		if (copied->symbols[i].kind == SYMBOL_RULE)
			tidier->uses[copied->symbols[i].id]++;
}

static void rewrite(struct tidier *tidier, size_t user, const struct alternative *alternative)
{
	const struct rule *sole =
		alternative->count == 1 ? removable(tidier, user, alternative->symbols[0]) : NULL;
	if (sole && tidier->uses[alternative->symbols[0].id] == 1) {
		for (size_t i = 0; i < sole->count; i++)
			add_unless_there(tidier->grammar, user, sole->alternatives[i].symbols,
			                 sole->alternatives[i].count);
		tidier->changed = true;
		return;
	}
	size_t count = 0;
	for (size_t i = 0; i < alternative->count; i++) {
		struct alternative piece = { &alternative->symbols[i], 1 };
		const struct rule *rule = removable(tidier, user, alternative->symbols[i]);
		if (rule && rule->count == 1 &&
		    (tidier->uses[alternative->symbols[i].id] == 1 ||
		     rule->alternatives[0].count <= MAX_REPEATED_SYMBOLS)) {
			piece = rule->alternatives[0];
			count_uses(tidier, &piece);
			tidier->changed = true;
		}
		tidier->symbols = alloc_reserve(tidier->symbols, &tidier->symbol_capacity,
		                                count + piece.count + 1, sizeof *tidier->symbols);
		memcpy(tidier->symbols + count, piece.symbols, piece.count * sizeof *piece.symbols);
		count += piece.count;
	}
	add_unless_there(tidier->grammar, user, tidier->symbols, count);
}

static void write_out_small_rules(struct tidier *tidier)
{
	for (size_t i = 0; i < tidier->count; i++) {
		size_t user = tidier->order[i];
		if (tidier->representatives[user] != user)
			continue;
		struct rule old = grammar_take_alternatives(tidier->grammar, user);
		for (size_t k = 0; k < old.count; k++)
			rewrite(tidier, user, &old.alternatives[k]);
		rule_finish(&old);
	}
}

void grammar_tidy(struct grammar *grammar)
{
	for (bool changed = true; changed;) {
		struct tidier tidier = { .grammar = grammar };
		tidier.order = grammar_reachable(grammar, &tidier.count);
		tidier.classes = alloc_zeroed(grammar->rule_count, sizeof *tidier.classes);
		tidier.representatives = alloc_zeroed(grammar->rule_count, sizeof(uint32_t));
		tidier.uses = alloc_zeroed(grammar->rule_count, sizeof *tidier.uses);
		merge_equals(&tidier);
		write_out_small_rules(&tidier);
		changed = tidier.changed;
		free(tidier.order);
		free(tidier.classes);
		free(tidier.representatives);
		free(tidier.uses);
		free(tidier.symbols);
	}
}
