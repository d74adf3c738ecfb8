/* spans.c: the CYK algorithm on sets of holes. A form's holes have consecutive numbers, so one
 * shift moves every form on to its next hole at once. */
#include "grammar/learn/spans.h"

#include <stdlib.h>

#include "base/alloc.h"

#define POSITIONS (PHRASE_MAX_TOKENS + 1)

struct chart_entry {
	struct hole_set fills;     /* the holes that it fits */
	struct hole_set reaches;   /* the holes up to and with which it is the start of a form */
	struct hole_set awaits;    /* the holes that come after those */
	struct hole_set wanted;    /* see spans_is_wanted */
	struct hole_set may_reach; /* the same for `reaches` */
};

struct spans {
	const struct sketch *sketch;
	struct phrase sentence;
	size_t words; /* of a hole_set, that are in use */
	bool fills_any[POSITIONS][POSITIONS];
	bool awaits_any[POSITIONS][POSITIONS];
	struct chart_entry spans[POSITIONS][POSITIONS];
};

struct spans *spans_create(void)
{
	return alloc_zeroed(1, sizeof(struct spans));
}

static void clear(const struct spans *spans, struct hole_set *set)
{
	memset(set->words, 0, spans->words * sizeof *set->words);
}

static void unite_common(const struct spans *spans, struct hole_set *to, const struct hole_set *a,
                         const struct hole_set *b)
{
	for (size_t i = 0; i < spans->words; i++)
		to->words[i] |= a->words[i] & b->words[i];
}

static bool meet(const struct spans *spans, const struct hole_set *a, const struct hole_set *b)
{
	uint64_t common = 0;
	for (size_t i = 0; i < spans->words; i++)
		common |= a->words[i] & b->words[i];
	return common != 0;
}

static void step_forward(const struct spans *spans, struct hole_set *to,
                         const struct hole_set *from)
{
	uint64_t carry = 0;
	for (size_t i = 0; i < spans->words; i++) {
		uint64_t word = from->words[i] & ~spans->sketch->last_holes.words[i];
		to->words[i] = word << 1 | carry;
		carry = word >> 63;
	}
}

static void step_back(const struct spans *spans, struct hole_set *set)
{
	uint64_t carry = 0;
	for (size_t i = spans->words; i-- > 0;) {
		uint64_t word = set->words[i] & ~spans->sketch->first_holes.words[i];
		set->words[i] = word >> 1 | carry;
		carry = word << 63;
	}
}

static void parse_span(struct spans *spans, size_t start, size_t end)
{
	const struct sketch *sketch = spans->sketch;
	struct chart_entry *span = &spans->spans[start][end];
	clear(spans, &span->reaches);
	clear(spans, &span->fills);
	if (end == start + 1)
		span->fills =
			sketch->forms[sketch->token_forms[spans->sentence.tokens[start]]].fits;
	for (size_t middle = start + 1; middle < end; middle++)
		if (spans->awaits_any[start][middle] && spans->fills_any[middle][end])
			unite_common(spans, &span->reaches, &spans->spans[start][middle].awaits,
			             &spans->spans[middle][end].fills);
	for (size_t i = 0; i < spans->words; i++) {
		uint64_t ended = span->reaches.words[i] & sketch->last_holes.words[i];
		for (; ended; ended &= ended - 1) {
			size_t hole = i * 64 + (size_t)__builtin_ctzll(ended);
			const struct form *form = &sketch->forms[sketch->holes[hole].owner];
			unite_common(spans, &span->fills, &form->fits, &form->fits);
		}
	}
	unite_common(spans, &span->reaches, &span->fills, &sketch->first_holes);
	step_forward(spans, &span->awaits, &span->reaches);
	spans->fills_any[start][end] = meet(spans, &span->fills, &span->fills);
	spans->awaits_any[start][end] = meet(spans, &span->awaits, &span->awaits);
}

bool spans_parse(struct spans *spans, const struct sketch *sketch, const struct phrase *sentence)
{
	spans->sketch = sketch;
	spans->sentence = *sentence;
	spans->words = (sketch->hole_count + 63) / 64;
	if (!phrase_fits(sentence) || sentence->count == 0)
		return false;
	for (size_t i = 0; i < sentence->count; i++)
		if (sentence->tokens[i] >= sketch->token_count)
			return false;
	for (size_t end = 1; end <= sentence->count; end++)
		for (size_t start = end; start-- > 0;)
			parse_span(spans, start, end);
	return hole_set_has(&spans->spans[0][sentence->count].fills, SKETCH_ROOT);
}

bool spans_is_form(const struct spans *spans, size_t start, size_t end, size_t form)
{
	const struct form *of = &spans->sketch->forms[form];
	if (form_is_token(of))
		return end == start + 1 && spans->sentence.tokens[start] == of->phrase.tokens[0];
	return hole_set_has(&spans->spans[start][end].reaches, of->end_hole - 1);
}

static void look_outside_span(struct spans *spans, size_t start, size_t end)
{
	const struct sketch *sketch = spans->sketch;
	struct chart_entry *span = &spans->spans[start][end];
	clear(spans, &span->wanted);
	clear(spans, &span->may_reach);
	if (end - start == spans->sentence.count)
		hole_set_add(&span->wanted, SKETCH_ROOT);
	for (size_t later = end + 1; later <= spans->sentence.count; later++)
		unite_common(spans, &span->may_reach, &spans->spans[start][later].may_reach,
		             &spans->spans[end][later].fills);
	step_back(spans, &span->may_reach);
	unite_common(spans, &span->wanted, &span->may_reach, &sketch->first_holes);
	for (size_t earlier = 0; earlier < start; earlier++)
		unite_common(spans, &span->wanted, &spans->spans[earlier][end].may_reach,
		             &spans->spans[earlier][start].awaits);
	for (size_t i = 0; i < sketch->form_count; i++) {
		const struct form *form = &sketch->forms[i];
		if (!form_is_token(form) && meet(spans, &form->fits, &span->wanted))
			hole_set_add(&span->may_reach, form->end_hole - 1);
	}
}

void spans_look_outside(struct spans *spans)
{
	size_t count = spans->sentence.count;
	for (size_t size = count; size > 0; size--)
		for (size_t start = 0; start + size <= count; start++)
			look_outside_span(spans, start, start + size);
}

bool spans_is_wanted(const struct spans *spans, size_t start, size_t end, size_t hole)
{
	return hole_set_has(&spans->spans[start][end].wanted, hole);
}
