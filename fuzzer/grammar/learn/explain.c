/* explain.c: cut a sentence down to one novelty. Then find the hole, and the span of the sentence,
 * for which a new form does the most good. */
#include <stdlib.h>

#include "base/shrinker.h"
#include "grammar/learn/syntax.h"

#define MAX_SENTENCE_TOKENS 28 /* once it is cut down; the rest of a phrase is for fillers */
#define WIDE_REACH 60

/* Where a new form could go. */
struct form_site {
	struct phrase span;
	size_t hole;
	uint64_t merit;
};

static enum shrink_answer stays_novel(void *context, struct bytes tokens)
{
	struct syntax *syntax = context;
	struct phrase sentence = phrase_of_tokens(tokens);
	bool stays = terminals_accepts(syntax->terminals, &sentence) &&
	             syntax_is_novel(syntax, sentence);
	return stays ? SHRINK_KEEPS : SHRINK_LOSES;
}

/* Puts for as long a span as it can a token that is likely to be a whole phrase: one of a class, or
 * one that is a sentence. */
static bool replace_span(struct syntax *syntax, struct phrase *sentence)
{
	const struct sketch *sketch = syntax->sketch;
	struct phrases trials = { 0 };
	for (size_t token = 0; token < sketch->token_count; token++) {
		const struct form *form = &sketch->forms[sketch->token_forms[token]];
		if (!syntax->terminals->tokens[token].kind &&
		    !hole_set_has(&form->fits, SKETCH_ROOT))
			continue;
		for (size_t start = 0; start < sentence->count; start++)
			for (size_t end = start + 2; end <= sentence->count; end++)
				phrases_add(&trials,
				            phrase_replace(sentence, start, end, &form->phrase));
	}
	terminals_test(syntax->terminals, &trials);
	phrases_sort(&trials);
	while (trials.count > 0 && !syntax_is_novel(syntax, trials.items[trials.count - 1]))
		trials.count--;
	if (trials.count > 0)
		*sentence = trials.items[trials.count - 1];
	free(trials.items);
	return trials.count > 0;
}

/* Shortens it for as long as it stays valid and does not parse. */
static void cut_down(struct syntax *syntax, struct phrase *sentence)
{
	do {
		struct buffer tokens = buffer_of(phrase_view(sentence));
		shrink_minimally(&tokens, stays_novel, syntax);
		*sentence = phrase_of_tokens(buffer_view(&tokens));
		buffer_finish(&tokens);
	} while (replace_span(syntax, sentence));
}

/* A true alternative for a hole is accepted wherever most of its fillers are. Gives the share of
 * those places that accept the phrase, in hundredths. */
static size_t measure_reach(struct syntax *syntax, size_t hole, const struct phrase *phrase)
{
	const struct sketch *sketch = syntax->sketch;
	struct phrases sentences = { 0 };
	const struct hole *own = &sketch->holes[hole];
	for (size_t other = 0; other < sketch->hole_count; other++) {
		size_t shared = 0;
		for (size_t i = 0; i < own->filler_count; i++)
			shared += sketch_has(sketch, (struct cell){ other, own->fillers[i] });
		if (shared * 3 >= own->filler_count * 2)
			phrases_add(&sentences, phrase_at(&sketch->holes[other].place, phrase));
	}
	return terminals_percent_valid(syntax->terminals, &sentences);
}

/* Whether the span holds a filler of the hole, at a place where the span itself may go. Unless the
 * hole is roomy, it must hold two, as a list does, or enclose one. */
static bool recurs(struct syntax *syntax, size_t hole, bool roomy, const struct phrase *span)
{
	const struct sketch *sketch = syntax->sketch;
	size_t found = 0;
	for (size_t start = 0; start < span->count; start++) {
		for (size_t end = start + 1; end <= span->count; end++) {
			struct phrase inner = phrase_slice(span, start, end);
			size_t form = sketch_find(sketch, &inner);
			if (form == NO_FORM || !sketch_has(sketch, (struct cell){ hole, form }))
				continue;
			struct phrase twice = phrase_replace(span, start, end, span);
			struct phrase sentence = phrase_at(&sketch->holes[hole].place, &twice);
			bool telling = roomy || found++ > 0 || (start > 0 && end < span->count);
			if (telling && terminals_accepts(syntax->terminals, &sentence))
				return true;
		}
	}
	return false;
}

/* The best site has balanced brackets; then is a repetition or a true alternative; then has the
 * fewest parts; and then is short. */
static void consider_site(struct syntax *syntax, struct form_site site, struct form_site *best)
{
	const struct hole *hole = &syntax->sketch->holes[site.hole];
	const struct phrase *span = &site.span;
	struct phrase sentence = phrase_at(&hole->place, span);
	if (sentence.count > MAX_SENTENCE_TOKENS ||
	    !terminals_accepts(syntax->terminals, &sentence))
		return;
	bool roomy = syntax_is_roomy(syntax, site.hole);
	size_t reach = roomy ? measure_reach(syntax, site.hole, span) : 0;
	size_t parts[PHRASE_MAX_TOKENS];
	site.merit = syntax_is_balanced(syntax, span);
	site.merit =
		site.merit << 1 | (reach >= WIDE_REACH || recurs(syntax, site.hole, roomy, span));
	site.merit = site.merit << 8 | (uint8_t)~sketch_cut(syntax->sketch, span, parts);
	site.merit = site.merit << 1 | (reach >= WIDE_REACH);
	site.merit = site.merit << 8 | (uint8_t)~span->count;
	site.merit = site.merit << 8 | reach;
	site.merit = site.merit << 16 | hole->filler_count;
	if (site.merit > best->merit && syntax_suits(syntax, site.hole, span))
		*best = site;
}

/* The whole sentence at the root is a site, if a poor one. */
static struct form_site choose_site(struct syntax *syntax, const struct phrase *sentence)
{
	struct form_site best = { 0 }, site = { 0 };
	for (size_t start = 0; start < sentence->count; start++) {
		for (size_t end = start + 2; end <= sentence->count; end++) {
			site.span = phrase_slice(sentence, start, end);
			if (sketch_find(syntax->sketch, &site.span) != NO_FORM)
				continue;
			for (site.hole = 0; site.hole < syntax->sketch->hole_count; site.hole++)
				if (spans_is_wanted(syntax->spans, start, end, site.hole))
					consider_site(syntax, site, &best);
		}
	}
	return best;
}

bool syntax_explain(struct syntax *syntax, struct phrase sentence)
{
	for (size_t i = 0; i < sentence.count; i++)
		if (sentence.tokens[i] >= syntax->sketch->token_count)
			return false;
	cut_down(syntax, &sentence);
	terminals_use_twins(syntax->terminals, &sentence);
	syntax_parses(syntax, &sentence);
	spans_look_outside(syntax->spans);
	if (syntax_revive(syntax, sentence.count))
		return true;
	if (sentence.count > MAX_SENTENCE_TOKENS)
		return false;
	struct form_site site = choose_site(syntax, &sentence);
	return site.merit > 0 && syntax_compose(syntax, &site.span, site.hole);
}
