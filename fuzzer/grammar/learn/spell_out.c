/* spell_out.c: a blank goes before each token. Whether it is required depends on the token before,
 * which may be in another rule. So a rule gets a variant for each set of its first tokens that need
 * a blank, and for each set of last tokens that the next symbol has to tell apart. */
#include "grammar/learn/spell_out.h"

#include <stdlib.h>

#include "base/alloc.h"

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

struct speller {
	const struct grammar *tokens;
	const struct terminals *terminals;
	const struct clashes *clashes;
	bool is_spaced; /* blanks go between the tokens */
	struct grammar *grammar;
	struct symbol blanks[2];                         /* by whether one is required */
	struct symbol token_rules[TERMINALS_MAX_TOKENS]; /* made as they are first needed */
	struct hash_map rules;                           /* from a variant to its rule */
	struct edges *edges;                             /* by rule of `tokens` */
	size_t alternative_count;
};

static struct symbol add_kept_rule(struct grammar *grammar, const char *name)
{
	struct symbol symbol = grammar_add_rule(grammar, name);
	grammar->rules[symbol.id].keep = true;
	return symbol;
}

static void spell_state(struct grammar *grammar, const struct automaton *automaton, size_t state,
                        const struct symbol *rules)
{
	if (automaton->accepting[state])
		grammar_add(grammar, rules[state].id, NULL, 0);
	for (size_t next = AUTOMATON_START; next < automaton->state_count; next++) {
		struct byte_set bytes = { 0 };
		for (unsigned byte = 0; byte < BYTE_VALUES; byte++)
			if (automaton->next[state][byte] == next)
				byte_set_add(&bytes, byte);
		if (!byte_set_is_empty(bytes))
			grammar_add_two(grammar, rules[state].id, grammar_set(grammar, &bytes),
			                rules[next]);
	}
}

/* A rule for each state. */
static struct symbol spell_automaton(struct grammar *grammar, const struct automaton *automaton,
                                     const char *name)
{
	struct symbol rules[AUTOMATON_MAX_STATES] = { { 0 } };
	char *inner_name = alloc_format("in_%s", name);
	for (size_t state = AUTOMATON_START; state < automaton->state_count; state++)
		rules[state] =
			grammar_add_rule(grammar, state == AUTOMATON_START ? name : inner_name);
	for (size_t state = AUTOMATON_START; state < automaton->state_count; state++) {
		spell_state(grammar, automaton, state, rules);
		struct rule *rule = &grammar->rules[rules[state].id];
		rule->keep = state == AUTOMATON_START || rule->count > 1;
	}
	free(inner_name);
	return rules[AUTOMATON_START];
}

static struct symbol spell_in_any_case(struct grammar *grammar, struct bytes word)
{
	struct buffer name = { 0 };
	struct symbol letters[MAX_TOKEN_BYTES];
	buffer_append_format(&name, "keyword_");
	for (size_t i = 0; i < word.size; i++) {
		struct byte_set cases = { 0 };
		byte_set_add(&cases, to_lower(word.data[i]));
		byte_set_add(&cases, to_upper(word.data[i]));
		letters[i] = grammar_set(grammar, &cases);
		if (is_letter(word.data[i]))
			buffer_append_byte(&name, to_lower(word.data[i]));
	}
	struct symbol rule = add_kept_rule(grammar, buffer_string(&name));
	grammar_add(grammar, rule.id, letters, word.size);
	buffer_finish(&name);
	return rule;
}

static struct symbol spell_token(struct speller *speller, size_t token)
{
	static const char *const names[] = {
		[CLASS_NAME] = "name",
		[CLASS_NUMBER] = "number",
		[CLASS_MARKED] = "word",
		[CLASS_QUOTED] = "string",
	};
	const struct terminal *terminal = &speller->terminals->tokens[token];
	struct symbol *symbol = &speller->token_rules[token];
	if (symbol->id != GRAMMAR_START)
		return *symbol;
	if (terminal->kind)
		*symbol = spell_automaton(speller->grammar, &terminal->kind->automaton,
		                          names[terminal->kind->family]);
	else if (terminal->any_case)
		*symbol = spell_in_any_case(speller->grammar, buffer_view(&terminal->text));
	else
		*symbol = grammar_text(speller->grammar, buffer_view(&terminal->text));
	return *symbol;
}

/* A blank is a run of blank bytes and comments. */
static void add_blank_rules(struct speller *speller)
{
	const struct terminals *terminals = speller->terminals;
	struct grammar *grammar = speller->grammar;
	struct symbol optional = speller->blanks[false] = add_kept_rule(grammar, "ws");
	struct symbol required = speller->blanks[true] = add_kept_rule(grammar, "blank");
	struct symbol rest = optional;
	if (speller->clashes->with_comments) {
		rest = add_kept_rule(grammar, "in_blank");
		grammar_add(grammar, rest.id, NULL, 0);
		grammar_add_one(grammar, rest.id, required);
	}
	grammar_add(grammar, optional.id, NULL, 0);
	grammar_add_one(grammar, optional.id, required);
	grammar_add_two(grammar, required.id, grammar_set(grammar, &terminals->spacing.blanks),
	                rest);
	if (terminals->comment_count == 0)
		return;
	struct symbol comments = grammar_add_rule(grammar, "comments");
	for (size_t i = 0; i < terminals->comment_count; i++)
		grammar_add_one(
			grammar, comments.id,
			spell_automaton(grammar, &terminals->comments[i]->automaton, "comment"));
	grammar_add_two(grammar, speller->clashes->with_comments ? rest.id : required.id, comments,
	                rest);
}

static struct edges edges_of(const struct speller *speller, struct symbol symbol)
{
	if (symbol.kind == SYMBOL_RULE)
		return speller->edges[symbol.id];
	struct edges edges = { 0 };
	byte_set_add(&edges.first, symbol.id);
	byte_set_add(&edges.last, symbol.id);
	return edges;
}

static void find_edges(struct speller *speller)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t number = 0; number < speller->tokens->rule_count; number++) {
			const struct rule *rule = &speller->tokens->rules[number];
			struct edges *edges = &speller->edges[number];
			for (size_t i = 0; i < rule->count; i++) {
				const struct symbol *symbols = rule->alternatives[i].symbols;
				size_t last = rule->alternatives[i].count - 1;
				changed |= byte_set_unite(&edges->first,
				                          edges_of(speller, symbols[0]).first);
				changed |= byte_set_unite(&edges->last,
				                          edges_of(speller, symbols[last]).last);
			}
		}
	}
}

static struct symbol rule_for(struct speller *speller, struct variant variant);

/* Returns how many symbols it put. */
static size_t put_variant(struct speller *speller, struct variant variant, struct symbol *to)
{
	if (variant.source.kind == SYMBOL_RULE) {
		*to = rule_for(speller, variant);
		return 1;
	}
	size_t count = 0;
	if (speller->is_spaced && !byte_set_has(&variant.parted, NO_BLANK))
		to[count++] = speller->blanks[byte_set_has(&variant.parted, variant.source.id)];
	to[count++] = spell_token(speller, variant.source.id);
	return count;
}

/* Takes from `ends` a group of tokens that the same of `next` clash with. */
static struct byte_set take_group(const struct speller *speller, struct byte_set *ends,
                                  struct byte_set next, struct byte_set *parted)
{
	uint8_t tokens[BYTE_VALUES];
	unsigned count = byte_set_list(ends, tokens);
	struct byte_set group = { 0 };
	*ends = (struct byte_set){ 0 };
	*parted = byte_set_common(speller->clashes->after[tokens[0]], next);
	for (unsigned i = 0; i < count; i++) {
		struct byte_set own = byte_set_common(speller->clashes->after[tokens[i]], next);
		bool joins = byte_set_equal(own, *parted) ||
		             speller->alternative_count > MAX_EXACT_ALTERNATIVES;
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

static void expand_from(struct speller *speller, const struct new_alternative *draft, size_t at,
                        struct byte_set parted, size_t count)
{
	struct variant variant = { draft->source->symbols[at], parted, draft->ends };
	if (at + 1 == draft->source->count) {
		count += put_variant(speller, variant, draft->symbols + count);
		grammar_add(speller->grammar, draft->rule, draft->symbols, count);
		speller->alternative_count++;
		return;
	}
	struct byte_set next = edges_of(speller, draft->source->symbols[at + 1]).first;
	if (!speller->is_spaced)
		next = (struct byte_set){ 0 };
	for (struct byte_set ends = edges_of(speller, variant.source).last;
	     !byte_set_is_empty(ends);) {
		variant.ends = take_group(speller, &ends, next, &parted);
		size_t put = put_variant(speller, variant, draft->symbols + count);
		expand_from(speller, draft, at + 1, parted, count + put);
	}
}

static struct symbol rule_for(struct speller *speller, struct variant variant)
{
	struct edges edges = edges_of(speller, variant.source);
	byte_set_add(&edges.first, NO_BLANK);
	variant.parted = byte_set_common(variant.parted, edges.first);
	variant.ends = byte_set_common(variant.ends, edges.last);
	uint64_t *known =
		hash_map_at(&speller->rules,
	                    bytes_hash((struct bytes){ (uint8_t *)&variant, sizeof variant }, 0));
	if (*known)
		return symbol_of_rule(*known);
	const struct rule *source = &speller->tokens->rules[variant.source.id];
	struct symbol rule = grammar_add_rule(
		speller->grammar, variant.source.id == GRAMMAR_START ? "rule" : source->name);
	*known = rule.id;
	for (size_t i = 0; i < source->count; i++) {
		const struct alternative *from = &source->alternatives[i];
		if (byte_set_is_empty(byte_set_common(
			    variant.ends, edges_of(speller, from->symbols[from->count - 1]).last)))
			continue;
		struct symbol *symbols = alloc_zeroed(2 * from->count, sizeof *symbols);
		struct new_alternative draft = { from, variant.ends, rule.id, symbols };
		expand_from(speller, &draft, 0, variant.parted, 0);
		free(symbols);
	}
	return rule;
}

void spell_out(const struct grammar *tokens, const struct terminals *terminals,
               const struct clashes *clashes, bool is_full, struct grammar *grammar)
{
	struct speller speller = { tokens, terminals, clashes, .grammar = grammar };
	speller.is_spaced = is_full && terminals->spacing.free;
	speller.edges = alloc_zeroed(tokens->rule_count, sizeof *speller.edges);
	grammar_add_rule(grammar, "start");
	if (terminals->spacing.free)
		add_blank_rules(&speller);
	find_edges(&speller);
	struct variant whole = { symbol_of_rule(GRAMMAR_START),
		                 .ends = speller.edges[GRAMMAR_START].last };
	if (speller.is_spaced && !terminals->spacing.leading)
		byte_set_add(&whole.parted, NO_BLANK);
	struct symbol root = rule_for(&speller, whole);
	if (is_full ? terminals->spacing.trailing : terminals->spacing.free)
		grammar_add_two(grammar, GRAMMAR_START, root, speller.blanks[false]);
	else
		grammar_add_one(grammar, GRAMMAR_START, root);
	hash_map_finish(&speller.rules);
	free(speller.edges);
}
