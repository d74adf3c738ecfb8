/* factor.c: each distinct column is a rule. It names the largest other columns that it holds, and
 * then the forms that are left over. Each rule has a second version for where the scoped token is
 * valid; see scope.c. */
#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"

struct factoring {
	struct syntax *syntax;
	struct grammar *grammar;
	struct symbol columns[2][SKETCH_MAX_HOLES], forms[2][SKETCH_MAX_FORMS]; /* by version */
};

static struct symbol column_rule(struct factoring *factoring, size_t hole, bool in_scope);

static struct symbol form_rule(struct factoring *factoring, size_t number, bool in_scope)
{
	const struct form *form = &factoring->syntax->sketch->forms[number];
	struct symbol *rule = &factoring->forms[in_scope][number], parts[PHRASE_MAX_TOKENS];
	if (form_is_token(form))
		return (struct symbol){ SYMBOL_TEXT, form->phrase.tokens[0] };
	if (rule->id != GRAMMAR_START)
		return *rule;
	*rule = grammar_add_rule(factoring->grammar, "rule");
	size_t count = 0;
	for (size_t hole = form->first_hole; hole < form->end_hole; hole++)
		parts[count++] = column_rule(
			factoring, hole, in_scope && syntax_is_in_scope(factoring->syntax, hole));
	grammar_add(factoring->grammar, rule->id, parts, count);
	return *rule;
}

/* The fullest hole that has fewer than `limit` fillers, all of them in a set; or NULL. */
static const struct hole *largest_within(const struct sketch *sketch, const bool *set, size_t limit)
{
	const struct hole *best = NULL;
	for (const struct hole *hole = sketch->holes; hole < sketch->holes + sketch->hole_count;
	     hole++) {
		size_t shared = 0;
		while (shared < hole->filler_count && set[hole->fillers[shared]])
			shared++;
		if (shared == hole->filler_count && shared < limit &&
		    shared > (best ? best->filler_count : 0))
			best = hole;
	}
	return best;
}

static struct symbol column_rule(struct factoring *factoring, size_t hole, bool in_scope)
{
	const struct sketch *sketch = factoring->syntax->sketch;
	const struct hole *own = &sketch->holes[hole], *part;
	struct symbol *rule = &factoring->columns[in_scope][sketch_first_alike(sketch, hole)];
	if (rule->id != GRAMMAR_START)
		return *rule;
	*rule = grammar_add_rule(factoring->grammar, "rule");
	bool rest[SKETCH_MAX_FORMS] = { false };
	for (size_t i = 0; i < own->filler_count; i++)
		rest[own->fillers[i]] = true;
	while ((part = largest_within(sketch, rest, own->filler_count))) {
		for (size_t i = 0; i < part->filler_count; i++)
			rest[part->fillers[i]] = false;
		grammar_add_one(factoring->grammar, rule->id,
		                column_rule(factoring, (size_t)(part - sketch->holes), in_scope));
	}
	for (size_t form = 0; form < sketch->form_count; form++)
		if (rest[form])
			grammar_add_one(factoring->grammar, rule->id,
			                form_rule(factoring, form, in_scope));
	struct scope scope = factoring->syntax->scope;
	if (in_scope && rest[sketch->token_forms[scope.twin]])
		grammar_add_one(factoring->grammar, rule->id,
		                (struct symbol){ SYMBOL_TEXT, scope.token });
	return *rule;
}

void syntax_factor(struct syntax *syntax, bool with_scope, struct grammar *grammar)
{
	struct factoring *factoring = alloc_zeroed(1, sizeof *factoring);
	factoring->syntax = syntax;
	factoring->grammar = grammar;
	grammar_add_rule(grammar, "start");
	bool in_scope = with_scope && syntax_is_in_scope(syntax, SKETCH_ROOT);
	grammar_add_one(grammar, GRAMMAR_START, column_rule(factoring, SKETCH_ROOT, in_scope));
	free(factoring);
}
