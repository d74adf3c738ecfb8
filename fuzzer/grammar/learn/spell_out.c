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
	const struct clashes *clashes; /* NULL if no blanks go between tokens */
	struct token_rules speller;
	struct edges *edges;   /* by rule of `tokens` */
	struct hash_map rules; /* from a variant to its rule */
	size_t alternative_count;
};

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
				changed |= byte_set_unite(&edges->first,
				                          edges_of(expansion, symbols[0]).first);
				changed |= byte_set_unite(&edges->last,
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
	if (expansion->clashes && !byte_set_has(&variant.parted, NO_BLANK))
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
	struct byte_set group = { 0 }, all = *ends;
	*ends = *parted = (struct byte_set){ 0 };
	if (!expansion->clashes)
		return all;
	*parted = byte_set_common(expansion->clashes->after[tokens[0]], next);
	for (unsigned i = 0; i < count; i++) {
		struct byte_set own = byte_set_common(expansion->clashes->after[tokens[i]], next);
		bool joins = byte_set_equal(own, *parted) ||
		             expansion->alternative_count > MAX_EXACT_ALTERNATIVES;
		byte_set_add(joins ? &group : ends, tokens[i]);
		if (joins)
			byte_set_unite(parted, own);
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
	for (struct byte_set ends = edges_of(expansion, variant.source).last;
	     !byte_set_is_empty(ends);) {
		variant.ends = take_group(expansion, &ends, next, &parted);
		size_t put = put_variant(expansion, variant, draft->symbols + count);
		expand_from(expansion, draft, at + 1, parted, count + put);
	}
}

static struct symbol rule_for(struct spelling_out *expansion, struct variant variant)
{
	struct edges edges = edges_of(expansion, variant.source);
	byte_set_add(&edges.first, NO_BLANK);
	variant.parted = byte_set_common(variant.parted, edges.first);
	variant.ends = byte_set_common(variant.ends, edges.last);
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
		if (byte_set_is_empty(byte_set_common(
			    variant.ends,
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

void spell_out(const struct grammar *tokens, const struct terminals *terminals,
               const struct clashes *clashes, bool is_full, struct grammar *grammar)
{
	struct spelling_out expansion = {
		.tokens = tokens,
		.clashes = is_full && terminals->spacing.free ? clashes : NULL,
		.speller = { terminals, grammar, .comment_may_lead = !clashes->with_comments },
		.edges = alloc_zeroed(tokens->rule_count, sizeof *expansion.edges),
	};
	grammar_add_rule(grammar, "start");
	find_edges(&expansion);
	struct variant whole = { symbol_of_rule(GRAMMAR_START),
		                 .ends = expansion.edges[GRAMMAR_START].last };
	if (expansion.clashes && !terminals->spacing.leading)
		byte_set_add(&whole.parted, NO_BLANK);
	struct symbol root = rule_for(&expansion, whole);
	if (is_full ? terminals->spacing.trailing : terminals->spacing.free)
		grammar_add_two(grammar, GRAMMAR_START, root,
		                speller_blank(&expansion.speller, false));
	else
		grammar_add_one(grammar, GRAMMAR_START, root);
	hash_map_finish(&expansion.rules);
	free(expansion.edges);
}
