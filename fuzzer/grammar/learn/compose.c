/* compose.c: decide on the parts of a new form. A bracketed group, and what has been put into a
 * known sentence, become forms of their own. Their alternatives then add up instead of multiplying.
 */
#include "base/spans.h"
#include "grammar/learn/syntax.h"
#include "lexicon/priors.h"

/* 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
static int nesting_of(const struct syntax *syntax, size_t token)
{
	struct bytes text = buffer_view(&syntax->terminals->tokens[token].text);
	for (size_t i = 0; text.size == 1 && i < SURE_BRACKETS; i++) {
		struct bytes pair = prior_at(PRIOR_BRACKETS, i);
		if (memchr(pair.data, text.data[0], pair.size))
			return text.data[0] == pair.data[0] ? 1 : -1;
	}
	return 0;
}

bool syntax_is_balanced(const struct syntax *syntax, const struct phrase *phrase)
{
	int depth = 0;
	for (size_t i = 0; i < phrase->count && depth >= 0; i++)
		depth += nesting_of(syntax, phrase->tokens[i]);
	return depth == 0;
}

/* The shortest stretch without which the sentence is known, and the last of those. */
static struct span find_insertion(struct syntax *syntax, const struct phrase *phrase,
                                  const struct place *home)
{
	for (size_t size = 1; size + 2 <= phrase->count; size++) {
		for (size_t start = phrase->count - size; start > 0; start--) {
			struct phrase inserted = phrase_slice(phrase, start, start + size);
			struct phrase rest = phrase_replace(phrase, start, start + size, NO_TOKENS);
			struct phrase sentence = phrase_at(home, &rest);
			if (syntax_is_balanced(syntax, &inserted) &&
			    syntax_parses(syntax, &sentence))
				return (struct span){ start, start + size };
		}
	}
	return (struct span){ 0 };
}

static bool compose(struct syntax *syntax, const struct phrase *phrase, const struct place *home);

static void compose_inner(struct syntax *syntax, const struct phrase *phrase,
                          const struct place *home, struct span span)
{
	struct phrase inner = phrase_slice(phrase, span.start, span.end);
	struct place place = place_within(home, phrase, span.start, span.end);
	if (inner.count > 1 && inner.count < phrase->count &&
	    sketch_find(syntax->sketch, &inner) == NO_FORM)
		compose(syntax, &inner, &place);
}

static bool compose(struct syntax *syntax, const struct phrase *phrase, const struct place *home)
{
	compose_inner(syntax, phrase, home, find_insertion(syntax, phrase, home));
	int nesting = 0;
	for (size_t at = 0, start = 0; at < phrase->count && nesting >= 0; at++) {
		int change = nesting_of(syntax, phrase->tokens[at]);
		start = nesting == 0 ? at : start;
		nesting += change;
		if (change < 0 && nesting == 0)
			compose_inner(syntax, phrase, home, (struct span){ start, at + 1 });
	}
	size_t parts[PHRASE_MAX_TOKENS];
	size_t count = sketch_cut(syntax->sketch, phrase, parts);
	return !syntax_is_over(syntax) && sketch_add_form(syntax->sketch, home, parts, count);
}

bool syntax_compose(struct syntax *syntax, const struct phrase *phrase, size_t hole)
{
	struct sketch *sketch = syntax->sketch;
	size_t first = sketch->form_count;
	if (!compose(syntax, phrase, &sketch->holes[hole].place))
		return false;
	sketch_set(sketch, (struct cell){ hole, sketch->form_count - 1 }, true);
	for (size_t form = sketch->form_count; form-- > first;)
		syntax_fit_form(syntax, form);
	return true;
}
