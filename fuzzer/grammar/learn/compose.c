/* compose.c: decide on the parts of a new form. A bracketed group, and what has been put into a
 * known sentence, become forms of their own. Their alternatives then add up instead of multiplying.
 */
#include "grammar/learn/syntax.h"

#define MAX_DEPTH 3

struct range {
	size_t start, end;
};

/* 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
static int nesting_of(const struct syntax *syntax, size_t token)
{
	const struct buffer *text = &syntax->lexicon->tokens[token].text;
	if (text->size != 1 || !text->data[0])
		return 0;
	return (strchr("([{", text->data[0]) != NULL) - (strchr(")]}", text->data[0]) != NULL);
}

bool syntax_is_balanced(const struct syntax *syntax, const struct phrase *phrase)
{
	int depth = 0;
	for (size_t i = 0; i < phrase->count && depth >= 0; i++)
		depth += nesting_of(syntax, phrase->tokens[i]);
	return depth == 0;
}

static struct place place_within(const struct place *home, const struct phrase *phrase,
                                 struct range range)
{
	struct phrase before = phrase_slice(phrase, 0, range.start);
	struct place place = { home->left, phrase_slice(phrase, range.end, phrase->count) };
	phrase_append(&place.left, &before);
	phrase_append(&place.right, &home->right);
	return place;
}

/* The shortest stretch without which the sentence is known, and the last of those. */
static struct range find_insertion(struct syntax *syntax, const struct phrase *phrase,
                                   const struct place *home)
{
	for (size_t size = 1; size + 2 <= phrase->count; size++) {
		for (size_t start = phrase->count - size; start > 0; start--) {
			struct phrase inserted = phrase_slice(phrase, start, start + size);
			struct phrase rest =
				phrase_replace(phrase, start, start + size, &(struct phrase){ 0 });
			struct phrase sentence = phrase_at(home, &rest);
			if (syntax_is_balanced(syntax, &inserted) &&
			    syntax_parses(syntax, &sentence))
				return (struct range){ start, start + size };
		}
	}
	return (struct range){ 0 };
}

/* Cuts a phrase into the fewest known forms that are wholly valid where they then stand. */
static size_t choose_parts(struct syntax *syntax, const struct phrase *phrase,
                           const struct place *home, size_t *parts)
{
	const struct sketch *sketch = syntax->sketch;
	struct {
		size_t merit, form;
	} best[PHRASE_MAX_TOKENS + 1] = { { 0 } }; /* for the tokens from here on */
	for (size_t start = phrase->count; start-- > 0;) {
		best[start].merit = best[start + 1].merit;
		best[start].form = sketch->token_forms[phrase->tokens[start]];
		for (size_t end = start + 2; end <= phrase->count; end++) {
			struct phrase span = phrase_slice(phrase, start, end);
			size_t form = sketch_find(sketch, &span);
			if (form == SKETCH_MAX_FORMS)
				continue;
			size_t merit = best[end].merit + (span.count - 1U) * SKETCH_MAX_HOLES +
			               form_count_holes(&sketch->forms[form]);
			struct place place =
				place_within(home, phrase, (struct range){ start, end });
			if (merit > best[start].merit && syntax_holds_at(syntax, form, &place)) {
				best[start].merit = merit;
				best[start].form = form;
			}
		}
	}
	size_t count = 0;
	for (size_t at = 0; at < phrase->count; at += sketch->forms[best[at].form].phrase.count)
		parts[count++] = best[at].form;
	return count;
}

static bool compose(struct syntax *syntax, const struct phrase *phrase, const struct place *home,
                    size_t depth);

static void compose_inner(struct syntax *syntax, const struct phrase *phrase,
                          const struct place *home, struct range range, size_t depth)
{
	struct phrase inner = phrase_slice(phrase, range.start, range.end);
	struct place place = place_within(home, phrase, range);
	if (inner.count > 1 && inner.count < phrase->count &&
	    sketch_find(syntax->sketch, &inner) == SKETCH_MAX_FORMS)
		compose(syntax, &inner, &place, depth + 1);
}

static void compose_groups(struct syntax *syntax, const struct phrase *phrase,
                           const struct place *home, size_t depth)
{
	int nesting = 0;
	for (size_t at = 0, start = 0; at < phrase->count && nesting >= 0; at++) {
		int change = nesting_of(syntax, phrase->tokens[at]);
		start = nesting == 0 ? at : start;
		nesting += change;
		if (change < 0 && nesting == 0)
			compose_inner(syntax, phrase, home, (struct range){ start, at + 1 }, depth);
	}
}

static bool compose(struct syntax *syntax, const struct phrase *phrase, const struct place *home,
                    size_t depth)
{
	if (depth < MAX_DEPTH) {
		compose_inner(syntax, phrase, home, find_insertion(syntax, phrase, home), depth);
		compose_groups(syntax, phrase, home, depth);
	}
	size_t parts[PHRASE_MAX_TOKENS];
	size_t count = choose_parts(syntax, phrase, home, parts);
	return !syntax_is_over(syntax) && sketch_add_form(syntax->sketch, home, parts, count);
}

bool syntax_compose(struct syntax *syntax, const struct phrase *phrase, size_t hole)
{
	struct sketch *sketch = syntax->sketch;
	size_t first = sketch->form_count;
	if (!compose(syntax, phrase, &sketch->holes[hole].place, 0))
		return false;
	sketch_set(sketch, (struct cell){ hole, sketch->form_count - 1 }, true);
	for (size_t form = sketch->form_count; form-- > first;)
		syntax_fit_form(syntax, form);
	return true;
}
