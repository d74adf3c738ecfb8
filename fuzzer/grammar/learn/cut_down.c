/* cut_down.c: shorten a valid sentence that does not parse, for as long as both stay true. */
#include <stdlib.h>

#include "base/shrinker.h"
#include "grammar/learn/syntax.h"

/* Moves to the shortest of the trials that is valid and does not parse, and frees them. */
static bool take_shortest(struct syntax *syntax, struct phrases trials, struct phrase *sentence)
{
	terminals_test(syntax->terminals, &trials);
	phrases_sort(&trials);
	while (trials.count > 0 && !syntax_is_novel(syntax, trials.items[trials.count - 1]))
		trials.count--;
	if (trials.count > 0)
		*sentence = trials.items[trials.count - 1];
	free(trials.items);
	return trials.count > 0;
}

/* Puts for each span a token that is likely to be a whole phrase: one of a class, or a sentence. */
static bool try_tokens(struct syntax *syntax, struct phrase *sentence)
{
	struct phrases trials = { 0 };
	for (size_t token = 0; token < syntax->sketch->token_count; token++) {
		const struct form *form =
			&syntax->sketch->forms[syntax->sketch->token_forms[token]];
		if (!syntax->terminals->tokens[token].kind &&
		    !hole_set_has(&form->fits, SKETCH_ROOT))
			continue;
		for (size_t start = 0; start < sentence->count; start++)
			for (size_t end = start + 2; end <= sentence->count; end++)
				phrases_add(&trials,
				            phrase_replace(sentence, start, end, &form->phrase));
	}
	return take_shortest(syntax, trials, sentence);
}

/* Puts a form's own phrase for a span that is one of its others. */
static bool try_plain_forms(struct syntax *syntax, struct phrase *sentence)
{
	struct phrases trials = { 0 };
	const struct sketch *sketch = syntax->sketch;
	syntax_parses(syntax, sentence);
	for (size_t start = 0; start < sentence->count; start++) {
		for (size_t end = start + 2; end <= sentence->count; end++) {
			struct phrase span = phrase_slice(sentence, start, end);
			if (sketch_find(sketch, &span) != NO_FORM)
				continue;
			for (size_t form = 0; form < sketch->form_count; form++)
				if (spans_is_form(syntax->spans, start, end, form) &&
				    sketch->forms[form].phrase.count <= span.count)
					phrases_add(&trials,
					            phrase_replace(sentence, start, end,
					                           &sketch->forms[form].phrase));
		}
	}
	return take_shortest(syntax, trials, sentence);
}

static enum shrink_answer stays_novel(void *context, struct bytes tokens)
{
	struct syntax *syntax = context;
	struct phrase sentence = phrase_of_tokens(tokens);
	bool stays = terminals_accepts(syntax->terminals, &sentence) &&
	             syntax_is_novel(syntax, sentence);
	return stays ? SHRINK_KEEPS : SHRINK_LOSES;
}

void syntax_cut_down(struct syntax *syntax, struct phrase *sentence)
{
	/* Plain forms need not make it shorter, so the steps are counted. */
	for (size_t steps = 0; steps < PHRASE_MAX_TOKENS; steps++) {
		struct buffer tokens = { 0 };
		buffer_append(&tokens, phrase_view(sentence));
		shrink_minimally(&tokens, stays_novel, syntax);
		*sentence = phrase_of_tokens(buffer_view(&tokens));
		buffer_finish(&tokens);
		if (!try_tokens(syntax, sentence) && !try_plain_forms(syntax, sentence))
			break;
	}
}
