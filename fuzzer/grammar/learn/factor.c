/* factor.c: each distinct column is a rule. It names the largest other columns that it holds, and
 * then the forms that are left over. */
#include "grammar/learn/factor.h"

#include <stdlib.h>

#include "base/alloc.h"

#define FORM_SET_WORDS (SKETCH_MAX_FORMS / 64)

/* A set of forms that has a rule. */
struct family {
	uint64_t forms[FORM_SET_WORDS];
	size_t count;
	struct symbol symbol;
};

struct factoring {
	const struct sketch *sketch;
	struct grammar *grammar;
	bool live_holes[SKETCH_MAX_HOLES], live_forms[SKETCH_MAX_FORMS];
	struct symbol hole_symbols[SKETCH_MAX_HOLES], form_symbols[SKETCH_MAX_FORMS];
	struct family families[SKETCH_MAX_HOLES];
	size_t family_count;
};

static void mark_live(struct factoring *factoring, size_t hole)
{
	const struct hole *of = &factoring->sketch->holes[hole];
	factoring->live_holes[hole] = true;
	for (size_t i = 0; i < of->filler_count; i++) {
		const struct form *form = &factoring->sketch->forms[of->fillers[i]];
		if (factoring->live_forms[of->fillers[i]])
			continue;
		factoring->live_forms[of->fillers[i]] = true;
		for (size_t k = 0; k < form->hole_count; k++)
			mark_live(factoring, form->first_hole + k);
	}
}

static void family_add(struct family *family, size_t form)
{
	family->forms[form / 64] |= UINT64_C(1) << (form % 64);
	family->count++;
}

static struct symbol intern(struct factoring *factoring, struct family family)
{
	for (size_t i = 0; i < factoring->family_count; i++)
		if (memcmp(factoring->families[i].forms, family.forms, sizeof family.forms) == 0)
			return factoring->families[i].symbol;
	family.symbol = grammar_add_rule(factoring->grammar, "rule");
	factoring->families[factoring->family_count++] = family;
	return family.symbol;
}

static void name_columns(struct factoring *factoring)
{
	for (size_t hole = 0; hole < factoring->sketch->hole_count; hole++) {
		const struct hole *of = &factoring->sketch->holes[hole];
		struct family column = { 0 };
		for (size_t i = 0; i < of->filler_count; i++)
			family_add(&column, of->fillers[i]);
		if (factoring->live_holes[hole])
			factoring->hole_symbols[hole] = intern(factoring, column);
	}
}

static void define_forms(struct factoring *factoring)
{
	for (size_t i = 0; i < factoring->sketch->form_count; i++) {
		const struct form *form = &factoring->sketch->forms[i];
		if (form->hole_count == 0) {
			factoring->form_symbols[i] =
				(struct symbol){ SYMBOL_TEXT, form->phrase.tokens[0] };
		} else if (factoring->live_forms[i]) {
			factoring->form_symbols[i] = grammar_add_rule(factoring->grammar, "rule");
			grammar_add(factoring->grammar, factoring->form_symbols[i].id,
			            &factoring->hole_symbols[form->first_hole], form->hole_count);
		}
	}
}

static const struct family *largest_within(const struct factoring *factoring,
                                           const struct family *rest)
{
	const struct family *best = NULL;
	for (size_t i = 0; i < factoring->family_count; i++) {
		const struct family *family = &factoring->families[i];
		uint64_t outside = 0;
		for (size_t k = 0; k < FORM_SET_WORDS; k++)
			outside |= family->forms[k] & ~rest->forms[k];
		if (!outside && family->count > (best ? best->count : 0) &&
		    !symbol_equal(family->symbol, rest->symbol))
			best = family;
	}
	return best;
}

static void define_family(struct factoring *factoring, struct family rest)
{
	for (const struct family *part; (part = largest_within(factoring, &rest));) {
		grammar_add(factoring->grammar, rest.symbol.id, &part->symbol, 1);
		for (size_t k = 0; k < FORM_SET_WORDS; k++)
			rest.forms[k] &= ~part->forms[k];
	}
	for (size_t form = 0; form < factoring->sketch->form_count; form++)
		if (rest.forms[form / 64] >> (form % 64) & 1)
			grammar_add(factoring->grammar, rest.symbol.id,
			            &factoring->form_symbols[form], 1);
}

void sketch_factor(const struct sketch *sketch, struct grammar *grammar)
{
	struct factoring *factoring = alloc_zeroed(1, sizeof *factoring);
	factoring->sketch = sketch;
	factoring->grammar = grammar;
	grammar_add_rule(grammar, "start");
	mark_live(factoring, SKETCH_ROOT);
	name_columns(factoring);

	define_forms(factoring);
	for (size_t i = 0; i < factoring->family_count; i++)
		define_family(factoring, factoring->families[i]);
	grammar_add(grammar, GRAMMAR_START, &factoring->hole_symbols[SKETCH_ROOT], 1);
	free(factoring);
}
