/* cut_down.c: shorten a valid sentence that does not parse, for as long as both stay true. */
#include <stdlib.h>

#include "base/shrinker.h"
#include "grammar/learn/syntax.h"

#define STAND_INS 3

/* The tokens that fit the most holes. */
static size_t find_stand_ins(const struct sketch *sketch, struct phrase stand_ins[STAND_INS])
{
	struct byte_set taken = { 0 };
	size_t count = 0;
	for (; count < size_min(STAND_INS, sketch->token_count); count++) {
		size_t best = 0, most = 0;
		for (unsigned token = 0; token < sketch->token_count; token++) {
			size_t holes = form_count_holes(&sketch->forms[sketch->token_forms[token]]);
			if (!byte_set_has(&taken, token) && holes >= most) {
				best = token;
				most = holes;
			}
		}
		byte_set_add(&taken, (unsigned)best);
		stand_ins[count] = phrase_of_token(best);
	}
	return count;
}

/* Moves to the shortest of the trials that is valid and does not parse, and empties the list. */
static bool take_shortest(struct syntax *syntax, struct phrases *trials, struct phrase *sentence)
{
	phrases_sort(trials);
	const struct batch *answers = terminals_ask(syntax->terminals, trials);
	trials->count = 0;
	for (size_t i = 0; i < answers->count; i++) {
		if (batch_is_valid(answers, i) && syntax_is_novel(syntax, trials->items[i])) {
			*sentence = trials->items[i];
			return true;
		}
	}
	return false;
}

static void add_replacements(const struct sketch *sketch, const struct phrase *sentence,
                             struct phrases *trials)
{
	struct phrase stand_ins[STAND_INS];
	size_t count = find_stand_ins(sketch, stand_ins);
	for (size_t start = 0; start < sentence->count; start++)
		for (size_t end = start + 2; end <= sentence->count; end++)
			for (size_t i = 0; i < count; i++)
				phrases_add(trials,
				            phrase_replace(sentence, start, end, &stand_ins[i]));
}

/* Puts a form's own phrase for a span that is one of its others. */
static void add_plain_forms(struct syntax *syntax, const struct phrase *sentence,
                            struct phrases *trials)
{
	const struct sketch *sketch = syntax->sketch;
	syntax_parses(syntax, sentence);
	for (size_t start = 0; start < sentence->count; start++) {
		for (size_t end = start + 2; end <= sentence->count; end++) {
			struct phrase span = phrase_slice(sentence, start, end);
			if (sketch_find(sketch, &span) != SKETCH_MAX_FORMS)
				continue;
			for (size_t form = 0; form < sketch->form_count; form++)
				if (spans_is_form(syntax->spans, start, end, form) &&
				    sketch->forms[form].phrase.count <= span.count)
					phrases_add(trials,
					            phrase_replace(sentence, start, end,
					                           &sketch->forms[form].phrase));
		}
	}
}

static enum shrink_answer stays_novel(void *context, struct bytes tokens)
{
	struct syntax *syntax = context;
	struct phrase sentence = { .count = (uint8_t)tokens.size };
	memcpy(sentence.tokens, tokens.data, tokens.size);
	return terminals_accepts(syntax->terminals, &sentence) && syntax_is_novel(syntax, sentence)
	               ? SHRINK_KEEPS
	               : SHRINK_LOSES;
}

void syntax_cut_down(struct syntax *syntax, struct phrase *sentence)
{
	struct phrases trials = { 0 };
	for (size_t plain_steps = 0; plain_steps < PHRASE_MAX_TOKENS;) {
		struct buffer tokens = { 0 };
		buffer_append(&tokens, phrase_view(sentence));
		shrink_minimally(&tokens, stays_novel, syntax);
		sentence->count = (uint8_t)tokens.size;
		memcpy(sentence->tokens, tokens.data, tokens.size);
		buffer_finish(&tokens);
		add_replacements(syntax->sketch, sentence, &trials);

		if (take_shortest(syntax, &trials, sentence))
			continue;
		add_plain_forms(syntax, sentence, &trials);
		if (!take_shortest(syntax, &trials, sentence))
			break;
		plain_steps++;
	}
	free(trials.items);
}
