/* spell_out.c: a blank goes before each token. Whether it is required depends on the token before,
 * which may be in another rule. So a rule gets a variant for each set of its first tokens that need
 * a blank, and for each set of last tokens that the next symbol has to tell apart. */
#include "grammar/learn/spell_out.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/speller.h"

/* In a set of tokens that need a blank, this says instead that there must be none. */
#define NO_BLANK TERMINALS_MAX_TOKENS
/* Past this, last tokens are not told apart, and a blank is required wherever one might be. */
#define MAX_EXACT_ALTERNATIVES 6000

struct edges {
	struct byte_set first, last;
};

struct variant {
	struct symbol source;   /* in the grammar of tokens */
	struct byte_set parted; /* its first tokens that need a blank before them */
	struct byte_set ends;   /* the tokens that it may end with */
};

struct spelling_out {
	const struct grammar *tokens;
	const struct clashes *clashes;
	struct token_rules speller;
	struct edges *edges;   /* by rule of `tokens` */
	struct hash_map rules; /* from a variant to its rule */
	size_t alternative_count;
};

static struct byte_set common(struct byte_set a, struct byte_set b)
{
	for (size_t i = 0; i < COUNT_OF(a.words); i++)
		a.words[i] &= b.words[i];
	return a;
}

static bool same(struct byte_set a, struct byte_set b)
{
	return memcmp(&a, &b, sizeof a) == 0;
}

static bool is_empty(struct byte_set set)
{
	return same(set, (struct byte_set){ 0 });
}

/* Says whether it grew. */
static bool unite(struct byte_set *to, struct byte_set more)
{
	bool grows = !same(common(*to, more), more);
	for (size_t i = 0; i < COUNT_OF(more.words); i++)
		to->words[i] |= more.words[i];
	return grows;
}

static struct edges edges_of(const struct spelling_out *expansion, struct symbol symbol)
{
	if (symbol.kind == SYMBOL_RULE)
		return expansion->edges[symbol.id];
	struct edges edges = { 0 };
	byte_set_add(&edges.first, symbol.id);
	byte_set_add(&edges.last, symbol.id);
	return edges;
}

static void find_edges(struct spelling_out *expansion)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t number = 0; number < expansion->tokens->rule_count; number++) {
			const struct rule *rule = &expansion->tokens->rules[number];
			struct edges *edges = &expansion->edges[number];
			for (size_t i = 0; i < rule->count; i++) {
				const struct symbol *symbols = rule->alternatives[i].symbols;
				size_t last = rule->alternatives[i].count - 1;
				changed |=
					unite(&edges->first, edges_of(expansion, symbols[0]).first);
				changed |= unite(&edges->last,
				                 edges_of(expansion, symbols[last]).last);
			}
		}
	}
}

static struct symbol rule_for(struct spelling_out *expansion, struct variant variant);

/* Returns how many symbols it put. */
static size_t put_variant(struct spelling_out *expansion, struct variant variant, struct symbol *to)
{
	if (variant.source.kind == SYMBOL_RULE) {
		*to = rule_for(expansion, variant);
		return 1;
	}
	size_t count = 0;
	if (expansion->speller.terminals->spacing.free && !byte_set_has(&variant.parted, NO_BLANK))
		to[count++] = speller_blank(&expansion->speller,
		                            byte_set_has(&variant.parted, variant.source.id));
	to[count++] = speller_token(&expansion->speller, variant.source.id);
	return count;
}

/* Takes from `ends` a group of tokens that the same of `next` clash with. */
static struct byte_set take_group(const struct spelling_out *expansion, struct byte_set *ends,
                                  struct byte_set next, struct byte_set *parted)
{
	uint8_t tokens[BYTE_VALUES];
	unsigned count = byte_set_list(ends, tokens);
	struct byte_set group = { 0 };
	*ends = (struct byte_set){ 0 };
	*parted = common(expansion->clashes->after[tokens[0]], next);
	for (unsigned i = 0; i < count; i++) {
		struct byte_set own = common(expansion->clashes->after[tokens[i]], next);
		bool joins =
			same(own, *parted) || expansion->alternative_count > MAX_EXACT_ALTERNATIVES;
		byte_set_add(joins ? &group : ends, tokens[i]);
		if (joins)
			unite(parted, own);
	}
	return group;
}

/* One alternative of a variant, on its way into the variant's rule. */
struct new_alternative {
	const struct alternative *source;
	struct byte_set ends;
	size_t rule;
	struct symbol *symbols;
};

static void expand_from(struct spelling_out *expansion, const struct new_alternative *draft,
                        size_t at, struct byte_set parted, size_t count)
{
	struct variant variant = { draft->source->symbols[at], parted, draft->ends };
	if (at + 1 == draft->source->count) {
		count += put_variant(expansion, variant, draft->symbols + count);
		grammar_add(expansion->speller.grammar, draft->rule, draft->symbols, count);
		expansion->alternative_count++;
		return;
	}
	struct byte_set next = edges_of(expansion, draft->source->symbols[at + 1]).first;
	for (struct byte_set ends = edges_of(expansion, variant.source).last; !is_empty(ends);) {
		variant.ends = take_group(expansion, &ends, next, &parted);
		size_t put = put_variant(expansion, variant, draft->symbols + count);
		expand_from(expansion, draft, at + 1, parted, count + put);
	}
}

static struct symbol rule_for(struct spelling_out *expansion, struct variant variant)
{
	struct edges edges = edges_of(expansion, variant.source);
	byte_set_add(&edges.first, NO_BLANK);
	variant.parted = common(variant.parted, edges.first);
	variant.ends = common(variant.ends, edges.last);
	uint64_t *known =
		hash_map_at(&expansion->rules,
	                    bytes_hash((struct bytes){ (uint8_t *)&variant, sizeof variant }, 0));
	if (*known)
		return symbol_of_rule(*known);
	const struct rule *source = &expansion->tokens->rules[variant.source.id];
	struct symbol rule =
		grammar_add_rule(expansion->speller.grammar,
	                         variant.source.id == GRAMMAR_START ? "rule" : source->name);
	*known = rule.id;
	for (size_t i = 0; i < source->count; i++) {
		const struct alternative *from = &source->alternatives[i];
		if (is_empty(common(variant.ends,
		                    edges_of(expansion, from->symbols[from->count - 1]).last)))
			continue;
		struct new_alternative draft = { from, variant.ends, rule.id,
			                         alloc_zeroed(2 * from->count,
			                                      sizeof *draft.symbols) };
		expand_from(expansion, &draft, 0, variant.parted, 0);
		free(draft.symbols);
	}
	return rule;
}

void spell_out_fully(const struct grammar *tokens, const struct terminals *terminals,
                     const struct clashes *clashes, struct grammar *grammar)
{
	struct spelling_out expansion = {
		.tokens = tokens,
		.clashes = clashes,
		.speller = { terminals, grammar, .comment_may_lead = !clashes->with_comments },
		.edges = alloc_zeroed(tokens->rule_count, sizeof *expansion.edges),
	};
	grammar_add_rule(grammar, "start");
	find_edges(&expansion);
	struct variant whole = { symbol_of_rule(GRAMMAR_START),
		                 .ends = expansion.edges[GRAMMAR_START].last };
	if (terminals->spacing.free && !terminals->spacing.leading)
		byte_set_add(&whole.parted, NO_BLANK);
	struct symbol symbols[2] = { rule_for(&expansion, whole) };
	if (terminals->spacing.trailing)
		symbols[1] = speller_blank(&expansion.speller, false);
	grammar_add(grammar, GRAMMAR_START, symbols, 1 + terminals->spacing.trailing);
	hash_map_finish(&expansion.rules);
	free(expansion.edges);
}

void spell_out_briefly(const struct grammar *tokens, const struct terminals *terminals,
                       const struct clashes *clashes, struct grammar *grammar)
{
	struct token_rules speller = { terminals, grammar,
		                       .comment_may_lead = !clashes->with_comments };
	grammar_add_rule(grammar, "start");
	for (size_t number = 0; number < tokens->rule_count; number++)
		grammar_add_rule(grammar, "rule");
	for (size_t number = 0; number < tokens->rule_count; number++) {
		const struct rule *rule = &tokens->rules[number];
		for (size_t i = 0; i < rule->count; i++) {
			grammar_add(grammar, number + 1, rule->alternatives[i].symbols,
			            rule->alternatives[i].count);
			struct alternative copy = grammar->rules[number + 1].alternatives[i];
			for (struct symbol *at = copy.symbols; at < copy.symbols + copy.count; at++)
				*at = at->kind == SYMBOL_RULE ? symbol_of_rule(at->id + 1)
				                              : speller_token(&speller, at->id);
		}
	}
	struct symbol symbols[2] = { symbol_of_rule(GRAMMAR_START + 1) };
	if (terminals->spacing.free)
		symbols[1] = speller_blank(&speller, false);
	grammar_add(grammar, GRAMMAR_START, symbols, 1 + terminals->spacing.free);
}
