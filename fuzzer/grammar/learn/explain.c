#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"

#define MAX_SENTENCE_TOKENS 28 /* once it is cut down; the rest of a phrase is for fillers */
#define MAX_PAIR_DELETIONS_AT 24
#define STAND_INS 3
#define WIDE_REACH 90

/* Where a new form could go. */
struct site {
	size_t start, end;
	size_t hole;
	uint64_t merit;
};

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

/* Moves to the shortest of the trials that is valid and does not parse. */
static bool take_shortest(struct syntax *syntax, struct phrases *trials, struct phrase *sentence)
{
	phrases_sort(trials);
	const uint8_t *answers = lexicon_ask(syntax->lexicon, trials);
	size_t i = 0;
	while (i < trials->count && (answers[i] != ANSWER_YES || trials->items[i].count == 0 ||
	                             syntax_parses(syntax, &trials->items[i])))
		i++;
	bool found = i < trials->count;
	if (found)
		*sentence = trials->items[i];
	trials->count = 0;
	return found;
}

static void add_deletions(const struct phrase *sentence, struct phrases *trials)
{
	for (size_t start = 0; start < sentence->count; start++) {
		for (size_t end = start + 1; end <= sentence->count; end++) {
			phrases_add(trials,
			            phrase_replace(sentence, start, end, &(struct phrase){ 0 }));
			if (start > 0 && end < sentence->count)
				phrases_add(trials, phrase_slice(sentence, start, end));
		}
	}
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

/* Takes away what encloses a part: a few tokens, and further on one more. */
static void add_unwrappings(const struct phrase *sentence, struct phrases *trials)
{
	const struct phrase nothing = { 0 };
	if (sentence->count > MAX_PAIR_DELETIONS_AT)
		return;
	for (size_t closer = 2; closer < sentence->count; closer++) {
		struct phrase open = phrase_replace(sentence, closer, closer + 1, &nothing);
		for (size_t start = 0; start + 1 < closer; start++)
			for (size_t end = start + 1; end < closer && end <= start + 4; end++)
				phrases_add(trials, phrase_replace(&open, start, end, &nothing));
	}
}

/* Puts a form's own phrase for a span that is one of its others. That only ever moves to a shorter
 * or an earlier phrase, so it ends. */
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

static void cut_down(struct syntax *syntax, struct phrase *sentence)
{
	struct phrases trials = { 0 };
	for (size_t plain_steps = 0; plain_steps < PHRASE_MAX_TOKENS;) {
		add_deletions(sentence, &trials);
		if (take_shortest(syntax, &trials, sentence))
			continue;
		add_replacements(syntax->sketch, sentence, &trials);
		add_unwrappings(sentence, &trials);
		if (take_shortest(syntax, &trials, sentence))
			continue;
		add_plain_forms(syntax, sentence, &trials);
		if (!take_shortest(syntax, &trials, sentence))
			break;
		plain_steps++;
	}
	free(trials.items);
}

static bool is_balanced(const struct lexicon *lexicon, const struct phrase *phrase)
{
	int depth = 0;
	for (size_t i = 0; i < phrase->count && depth >= 0; i++) {
		const struct buffer *text = &lexicon->tokens[phrase->tokens[i]].text;
		if (text->size == 1 && text->data[0])
			depth += (strchr("([{", text->data[0]) != NULL) -
			         (strchr(")]}", text->data[0]) != NULL);
	}
	return depth == 0;
}

/* Whether all that fits one hole fits another. */
static bool is_within(const struct sketch *sketch, size_t hole, size_t other)
{
	for (size_t i = 0; i < sketch->holes[hole].filler_count; i++)
		if (!sketch_has(sketch, (struct cell){ other, sketch->holes[hole].fillers[i] }))
			return false;
	return true;
}

/* A true alternative for a hole is accepted wherever all its other fillers are. Gives the share of
 * those places that accept the phrase, in hundredths. */
static size_t measure_reach(struct syntax *syntax, size_t hole, const struct phrase *phrase)
{
	const struct sketch *sketch = syntax->sketch;
	struct phrases sentences = { 0 };
	for (size_t other = 0; other < sketch->hole_count; other++)
		if (is_within(sketch, hole, other))
			phrases_add(&sentences, phrase_at(&sketch->holes[other].place, phrase));
	const uint8_t *answers = lexicon_ask(syntax->lexicon, &sentences);
	size_t accepted = 0;
	for (size_t i = 0; i < sentences.count; i++)
		accepted += answers[i] == ANSWER_YES;
	free(sentences.items);
	return 100 * accepted / size_max(sentences.count, 1);
}

/* Whether the span holds the hole's usual phrase at a place where the span itself may go. Unless
 * the hole is roomy, it must hold that phrase twice, as a list does, or enclose it. */
static bool recurs(struct syntax *syntax, const struct hole *hole, bool roomy,
                   const struct phrase *span)
{
	const struct phrase *usual = &syntax->sketch->forms[hole->usual].phrase;
	size_t found = 0;
	for (size_t start = 0; start + usual->count <= span->count; start++) {
		size_t end = start + usual->count;
		if (memcmp(span->tokens + start, usual->tokens, usual->count) != 0)
			continue;
		struct phrase twice = phrase_replace(span, start, end, span);
		struct phrase sentence = phrase_at(&hole->place, &twice);
		bool telling = roomy || found++ > 0 || (start > 0 && end < span->count);
		if (telling && lexicon_accepts(syntax->lexicon, &sentence))
			return true;
	}
	return false;
}

/* The fewest phrases of known forms that make up a span. */
static size_t count_parts(const struct sketch *sketch, const struct phrase *span)
{
	size_t fewest[PHRASE_MAX_TOKENS + 1] = { 0 }; /* for the tokens from here on */
	for (size_t start = span->count; start-- > 0;) {
		fewest[start] = fewest[start + 1] + 1;
		for (size_t end = start + 2; end <= span->count; end++) {
			struct phrase part = phrase_slice(span, start, end);
			if (sketch_find(sketch, &part) != SKETCH_MAX_FORMS)
				fewest[start] = size_min(fewest[start], fewest[end] + 1);
		}
	}
	return fewest[0];
}

/* The best site has balanced brackets; then is a repetition or a true alternative; then has
 * the fewest parts; and then is short. */
static void consider_site(struct syntax *syntax, const struct phrase *span, struct site site,
                          struct site *best)
{
	const struct hole *hole = &syntax->sketch->holes[site.hole];
	struct phrase sentence = phrase_at(&hole->place, span);
	if (sentence.count > MAX_SENTENCE_TOKENS || !lexicon_accepts(syntax->lexicon, &sentence))
		return;
	bool roomy = syntax_is_roomy(syntax, site.hole);
	size_t reach = roomy ? measure_reach(syntax, site.hole, span) : 0;
	site.merit = is_balanced(syntax->lexicon, span);
	site.merit = site.merit << 1 | (reach >= WIDE_REACH || recurs(syntax, hole, roomy, span));
	site.merit = site.merit << 8 | (uint8_t)~count_parts(syntax->sketch, span);
	site.merit = site.merit << 1 | (reach >= WIDE_REACH);
	site.merit = site.merit << 8 | (uint8_t)~span->count;
	site.merit = site.merit << 8 | reach;
	site.merit = site.merit << 16 | hole->filler_count;
	if (site.merit > best->merit && syntax_suits(syntax, site.hole, span))
		*best = site;
}

/* The whole sentence at the root is always a site, if a poor one. */
static struct site choose_site(struct syntax *syntax, const struct phrase *sentence)
{
	const struct sketch *sketch = syntax->sketch;
	struct site best = { 0 };
	syntax_parses(syntax, sentence);
	spans_look_outside(syntax->spans);
	for (size_t start = 0; start < sentence->count; start++) {
		for (size_t end = start + 2; end <= sentence->count; end++) {
			struct phrase span = phrase_slice(sentence, start, end);
			if (sketch_find(sketch, &span) != SKETCH_MAX_FORMS)
				continue;
			for (size_t hole = 0; hole < sketch->hole_count; hole++)
				if (spans_is_wanted(syntax->spans, start, end, hole))
					consider_site(syntax, &span,
					              (struct site){ start, end, hole, 0 }, &best);
		}
	}
	return best;
}

/* Cuts a phrase into the fewest known forms that are wholly valid where they then stand. */
static size_t choose_parts(struct syntax *syntax, const struct phrase *phrase,
                           const struct place *home, size_t *parts)
{
	const struct sketch *sketch = syntax->sketch;
	struct {
		size_t merit, form;
	} best[PHRASE_MAX_TOKENS + 1] = { { 0 } }; /* for the tokens from here on */
	struct phrase sentence = phrase_at(home, phrase);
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
			struct place place = {
				phrase_slice(&sentence, 0, home->left.count + start),
				phrase_slice(&sentence, home->left.count + end, sentence.count),
			};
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

bool syntax_explain(struct syntax *syntax, const struct phrase *sentence)
{
	struct phrase small = *sentence;
	for (size_t i = 0; i < small.count; i++)
		if (small.tokens[i] >= syntax->sketch->token_count)
			return false;
	cut_down(syntax, &small);
	if (syntax_use_twin(syntax, &small) && syntax_parses(syntax, &small))
		return false;
	if (syntax_revive(syntax, &small))
		return true;
	if (small.count > MAX_SENTENCE_TOKENS)
		return false;
	struct site site = choose_site(syntax, &small);
	if (site.merit == 0)
		return false;
	struct phrase phrase = phrase_slice(&small, site.start, site.end);
	struct place home = syntax->sketch->holes[site.hole].place;
	size_t parts[PHRASE_MAX_TOKENS];
	size_t count = choose_parts(syntax, &phrase, &home, parts);
	if (syntax_is_over(syntax) || !sketch_add_form(syntax->sketch, &home, parts, count))
		return false;
	syntax_fit_form(syntax, site.hole);
	return true;
}
