#include "search/knowledge/corpus.h"

#include "base/alloc.h"
#include "search/strategy.h"
#include <stdlib.h>

#define FAVOURITE_PERCENT 50
#define MAX_BYTES ((size_t)16 << 20)

void corpus_finish(struct corpus *corpus)
{
	for (size_t i = 0; i < corpus->count; i++) {
		free((void *)corpus->samples[i].text.data);
		free(corpus->samples[i].tokens);
	}
	free(corpus->samples);
	free(corpus->favourites);
}

static void note_use(struct symbol_uses *uses, struct use use, struct rng *rng)
{
	size_t slot = uses->total < USES_PER_SYMBOL ? uses->total : rng_below(rng, uses->total + 1);
	uses->total++;
	if (slot < USES_PER_SYMBOL)
		uses->chosen[slot] = use;
}

void corpus_reread(struct corpus *corpus, size_t index, const struct token *tokens, size_t count,
                   struct rng *rng)
{
	struct sample *sample = &corpus->samples[index];
	corpus->bytes_used = corpus->bytes_used + (count - sample->count) * sizeof *tokens;
	sample->tokens = alloc_resize(sample->tokens, count + 1, sizeof *tokens);
	sample->count = count;
	for (size_t i = 0; i < count; i++)
		sample->tokens[i] = tokens[i];
	for (struct cut cut = { sample, 0 }; cut.at <= count; cut.at++) {
		size_t left = symbol_before(cut);
		size_t right = symbol_after(cut);
		corpus->neighbours[left][right / 8] |= (uint8_t)(1 << right % 8);
		note_use(&corpus->uses[left], (struct use){ (uint32_t)index, (uint32_t)cut.at },
		         rng);
	}
}

void corpus_add(struct corpus *corpus, const struct sample *sample, bool is_exemplary,
                struct rng *rng)
{
	if (corpus->bytes_used > MAX_BYTES || sample->text.size > SEARCH_SHORT_BYTES)
		return;
	if (is_exemplary && corpus->exemplar_count < MAX_SYMBOLS)
		corpus->exemplars[corpus->exemplar_count++] = (uint32_t)corpus->count;
	struct buffer copy = { .data = alloc_zeroed(sample->text.size + 1, 1),
		               .capacity = sample->text.size + 1 };
	buffer_append(&copy, sample->text);
	corpus->samples = alloc_reserve(corpus->samples, &corpus->capacity, corpus->count + 1,
	                                sizeof *corpus->samples);
	corpus->samples[corpus->count++] =
		(struct sample){ .text = buffer_view(&copy), .signature = sample->signature };
	corpus->bytes_used += 2 * sizeof *sample + copy.size;
	corpus_reread(corpus, corpus->count - 1, sample->tokens, sample->count, rng);
}

void corpus_add_favourite(struct corpus *corpus, const struct sample *sample, struct rng *rng)
{
	size_t index = corpus->count;
	corpus_add(corpus, sample, false, rng);
	corpus->favourites = alloc_reserve(corpus->favourites, &corpus->favourite_capacity,
	                                   corpus->favourite_count + 1, sizeof *corpus->favourites);
	corpus->favourites[corpus->favourite_count] = (uint32_t)index;
	corpus->favourite_count += corpus->count > index;
}

struct cut corpus_pick_after(const struct corpus *corpus, size_t symbol, struct rng *rng)
{
	const struct symbol_uses *uses = &corpus->uses[symbol];
	if (uses->total == 0)
		return (struct cut){ 0 };
	struct use use = uses->chosen[rng_below(rng, size_min(uses->total, USES_PER_SYMBOL))];
	const struct sample *sample = &corpus->samples[use.sample];
	/* The sample may have been read again since. */
	return (struct cut){ sample, size_min(use.at, sample->count) };
}

const struct sample *corpus_pick_exemplar(const struct corpus *corpus, struct rng *rng)
{
	return &corpus->samples[corpus->exemplars[rng_below(rng, corpus->exemplar_count)]];
}

static const struct sample *pick_any(const struct corpus *corpus,
                                     const struct vocabulary *vocabulary, struct rng *rng)
{
	size_t favourites = corpus->favourite_count;
	if (favourites > 0 && rng_below(rng, 100) < FAVOURITE_PERCENT)
		return &corpus->samples[corpus->favourites
		                                [favourites - 1 -
		                                 rng_below(rng, 1 + rng_below(rng, favourites))]];
	if (corpus->exemplar_count > 0 && rng_one_in(rng, 4))
		return corpus_pick_exemplar(corpus, rng);
	size_t symbol = rng_below(rng, 2 * vocabulary->count);
	if (symbol >= FIRST_WRITABLE_SYMBOL && symbol < vocabulary->count &&
	    corpus->uses[symbol].total > 0)
		return corpus_pick_after(corpus, symbol, rng).sample;
	/* The earliest samples are the simplest, and each brought more that was new. */
	return &corpus->samples[rng_below(rng, 1 + rng_below(rng, corpus->count))];
}

const struct sample *corpus_pick(const struct corpus *corpus, const struct vocabulary *vocabulary,
                                 struct rng *rng)
{
	static const struct sample empty = { 0 };
	if (corpus->count == 0)
		return &empty;
	const struct sample *first = pick_any(corpus, vocabulary, rng);
	if (first->text.size < 32)
		return first;
	const struct sample *second = pick_any(corpus, vocabulary, rng);
	return first->text.size < second->text.size ? first : second;
}

bool sample_is_balanced(const struct vocabulary *vocabulary, const struct sample *sample,
                        size_t start, size_t end)
{
	int balance = 0;
	for (size_t i = start; i < end; i++)
		balance += bracket_step(vocabulary, sample->tokens[i].symbol);
	return balance == 0;
}
