#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"
#include "grammar/learn/tree.h"

#define MAX_COMPANIONS 6
#define MAX_LEAD_STATES 48
#define MAX_LEAD_TOKENS 10
#define MAX_LEADS_PER_FORM 6
#define SAMPLES_PER_SPARE 12

/* Puts on the agenda the trials that are valid and do not parse, and empties the list. */
static bool try_all(struct syntax *syntax, struct phrases *trials)
{
	const uint8_t *answers = lexicon_ask(syntax->lexicon, trials);
	size_t before = syntax->agenda.count;
	for (size_t i = 0; i < trials->count; i++)
		if (answers[i] == ANSWER_YES && trials->items[i].count > 0 &&
		    !syntax_parses(syntax, &trials->items[i]))
			phrases_add(&syntax->agenda, trials->items[i]);
	trials->count = 0;
	return syntax->agenda.count > before;
}

/* What may well follow or precede a new token: the usual fillers of the roomiest kinds of hole. */
static void find_companions(const struct sketch *sketch, struct phrases *companions)
{
	bool taken[SKETCH_MAX_FORMS] = { false };
	while (companions->count < MAX_COMPANIONS) {
		const struct hole *best = NULL;
		for (size_t i = SKETCH_ROOT + 1; i < sketch->hole_count; i++) {
			const struct hole *hole = &sketch->holes[i];
			if (!taken[hole->usual] && sketch->forms[hole->usual].phrase.count <= 2 &&
			    (!best || hole->filler_count > best->filler_count))
				best = hole;
		}
		if (!best)
			return;
		taken[best->usual] = true;
		phrases_add(companions, sketch->forms[best->usual].phrase);
	}
}

static void add_insertions(const struct sketch *sketch, const struct phrase *sentence, size_t at,
                           const struct phrases *companions, struct phrases *trials)
{
	for (size_t form = 0; form < sketch->form_count; form++)
		phrases_add(trials, phrase_replace(sentence, at, at, &sketch->forms[form].phrase));
	for (size_t token = 0; token < sketch->token_count; token++) {
		for (size_t i = 0; i < companions->count; i++) {
			struct phrase before = phrase_of_token(token), after = companions->items[i];
			phrase_append(&before, &companions->items[i]);
			phrase_append_token(&after, token);
			phrases_add(trials, phrase_replace(sentence, at, at, &before));
			phrases_add(trials, phrase_replace(sentence, at, at, &after));
		}
	}
}

/* Drops a span, and repeats it with and without a separator. */
static void add_span_edits(const struct sketch *sketch, const struct phrase *sentence, size_t start,
                           size_t end, struct phrases *trials)
{
	struct phrase span = phrase_slice(sentence, start, end);
	phrases_add(trials, phrase_replace(sentence, start, end, &(struct phrase){ 0 }));
	phrases_add(trials, phrase_replace(sentence, end, end, &span));
	for (size_t token = 0; token < sketch->token_count; token++) {
		struct phrase again = phrase_of_token(token);
		phrase_append(&again, &span);
		phrases_add(trials, phrase_replace(sentence, end, end, &again));
	}
}

void syntax_try_edits(struct syntax *syntax, size_t number)
{
	const struct sketch *sketch = syntax->sketch;
	const struct form *form = &sketch->forms[number];
	if (form->hole_count == 0 && !sketch_has(sketch, (struct cell){ SKETCH_ROOT, number }))
		return;
	struct phrase sentence = phrase_at(&form->home, &form->phrase);
	struct phrases trials = { 0 }, companions = { 0 };
	find_companions(sketch, &companions);
	size_t first = form->home.left.count, last = first + form->phrase.count;
	for (size_t at = first; at <= last; at++) {
		add_insertions(sketch, &sentence, at, &companions, &trials);
		for (size_t end = at + 1; end <= last; end++)
			add_span_edits(sketch, &sentence, at, end, &trials);
	}
	try_all(syntax, &trials);
	free(trials.items);
	free(companions.items);
}

/* The tokens that the target does not reject after a prefix. */
static struct byte_set find_viable(struct syntax *syntax, const struct phrase *prefix)
{
	struct phrases trials = { 0 };
	for (size_t token = 0; token < syntax->sketch->token_count; token++) {
		phrases_add(&trials, *prefix);
		phrase_append_token(&trials.items[token], token);
	}
	const uint8_t *answers = lexicon_ask(syntax->lexicon, &trials);
	struct byte_set viable = { 0 };
	for (unsigned token = 0; token < trials.count; token++)
		if (answers[token] != ANSWER_NO)
			byte_set_add(&viable, token);
	free(trials.items);
	return viable;
}

static uint64_t state_key(const struct byte_set *next, uint64_t before)
{
	return bytes_hash((struct bytes){ (const uint8_t *)next, sizeof *next }, before);
}

/* A breadth-first search for a way to finish a prefix, in the end with some tail of `sentence`. Two
 * prefixes count as one if they end alike and the same tokens may follow them. Of the tokens that
 * fit the same holes, only one is tried. */
static bool finish_lead(struct syntax *syntax, struct phrase lead, const struct phrase *sentence,
                        size_t from)
{
	const struct sketch *sketch = syntax->sketch;
	struct phrases prefixes = { 0 }, trials = { 0 };
	struct hash_map seen = { 0 };
	phrases_add(&prefixes, lead);
	bool found = false;
	size_t states = 0;
	for (size_t i = 0; i < prefixes.count && states < MAX_LEAD_STATES && !found; i++) {
		struct phrase prefix = prefixes.items[i];
		struct byte_set viable = find_viable(syntax, &prefix);
		if (!hash_map_add(&seen, state_key(&viable, prefix.tokens[prefix.count - 1])))
			continue;
		states++;
		uint8_t tokens[BYTE_VALUES];
		for (size_t k = 0, count = byte_set_list(&viable, tokens); k < count; k++) {
			struct phrase longer = prefix;
			phrase_append_token(&longer, tokens[k]);
			for (size_t tail = from; tail <= sentence->count; tail++)
				phrases_add(&trials, phrase_replace(sentence, 0, tail, &longer));
			const struct hole_set *fits =
				&sketch->forms[sketch->token_forms[tokens[k]]].fits;
			bool is_known = memcmp(fits, &(struct hole_set){ 0 }, sizeof *fits) != 0;
			uint64_t kind = bytes_hash(
				(struct bytes){ (const uint8_t *)fits, sizeof *fits }, i);
			if (phrase_fits(&longer) && longer.count < lead.count + MAX_LEAD_TOKENS &&
			    (!is_known || hash_map_add(&seen, kind)))
				phrases_add(&prefixes, longer);
		}
		found = try_all(syntax, &trials);
	}
	hash_map_finish(&seen);
	free(prefixes.items);
	free(trials.items);
	return found;
}

/* Returns how many leads it followed; MAX_LEADS_PER_FORM once one has led to something. */
static size_t follow_leads_at(struct syntax *syntax, const struct phrase *sentence, size_t at,
                              const struct byte_set *predicted, size_t allowed)
{
	struct phrase prefix = phrase_slice(sentence, 0, at);
	struct byte_set viable = find_viable(syntax, &prefix);
	uint8_t leads[BYTE_VALUES], known[BYTE_VALUES];
	for (size_t i = 0; i < COUNT_OF(viable.words); i++)
		viable.words[i] &= ~predicted->words[i];
	size_t count = byte_set_list(&viable, leads), followed = 0;
	/* A target that lets nearly anything follow is not saying. */
	if (count > 3 &&
	    count * 4 > (syntax->sketch->token_count - byte_set_list(predicted, known)) * 3)
		return 0;
	for (size_t i = 0; i < count && followed < allowed; i++) {
		struct phrase lead = prefix;
		phrase_append_token(&lead, leads[i]);
		uint64_t before =
			(uint64_t)(at ? prefix.tokens[at - 1] : UINT8_MAX) << 8 | leads[i];
		if (!hash_map_add(&syntax->leads_tried, state_key(predicted, before)))
			continue;
		followed++;
		if (finish_lead(syntax, lead, sentence, at))
			return MAX_LEADS_PER_FORM;
	}
	return followed;
}

bool syntax_follow_leads(struct syntax *syntax, size_t number)
{
	const struct form *form = &syntax->sketch->forms[number];
	struct phrase sentence = phrase_at(&form->home, &form->phrase);
	if (!syntax_parses(syntax, &sentence))
		return true;
	struct byte_set predicted[PHRASE_MAX_TOKENS + 1];
	spans_predict(syntax->spans, predicted);
	size_t first = form->home.left.count, followed = 0;
	for (size_t at = first; at <= first + form->phrase.count && followed < MAX_LEADS_PER_FORM;
	     at++)
		followed += follow_leads_at(syntax, &sentence, at, &predicted[at],
		                            MAX_LEADS_PER_FORM - followed);
	return followed < MAX_LEADS_PER_FORM;
}

void syntax_try_spares(struct syntax *syntax)
{
	struct phrases trials = { 0 };
	for (size_t i = 0; i < syntax->spares.count; i++) {
		struct cell cell = syntax->spares.items[i];
		phrases_add(&trials, sketch_sentence(syntax->sketch, cell));
		for (size_t k = 0; k < SAMPLES_PER_SPARE; k++)
			phrases_add(&trials, sketch_sample_near(syntax->sketch, cell, syntax->rng));
	}
	/* Most of them parse, and parsing is the cheaper test. */
	size_t kept = 0;
	for (size_t i = 0; i < trials.count; i++)
		if (!syntax_parses(syntax, &trials.items[i]))
			trials.items[kept++] = trials.items[i];
	trials.count = kept;
	try_all(syntax, &trials);
	free(trials.items);
}

static struct phrase sample(struct syntax *syntax)
{
	const struct sketch *sketch = syntax->sketch;
	struct tree tree =
		tree_sample_around(sketch, rng_below(syntax->rng, sketch->form_count), syntax->rng);
	struct phrase sentence = tree_sentence(sketch, &tree);
	return phrase_fits(&sentence) ? sentence : phrase_of_token(0);
}

void syntax_try_splices(struct syntax *syntax, size_t count)
{
	struct rng *rng = syntax->rng;
	struct phrases trials = { 0 };
	while (trials.count < count && syntax->sketch->holes[SKETCH_ROOT].filler_count > 0) {
		struct phrase host = sample(syntax),
			      donor = rng_one_in(rng, 2) ? host : sample(syntax);
		size_t from = rng_below(rng, donor.count);
		struct phrase piece =
			rng_one_in(rng, 3)
				? phrase_of_token(rng_below(rng, syntax->sketch->token_count))
				: phrase_slice(&donor, from,
		                               size_min(from + rng_below(rng, 5), donor.count));
		size_t start = rng_below(rng, host.count + 1U);
		size_t end = size_min(start + rng_below(rng, 3), host.count);
		phrases_add(&trials, phrase_replace(&host, start, end, &piece));
	}
	try_all(syntax, &trials);
	free(trials.items);
}
