/* splice.c: recombine valid inputs. A span that has once stood in for a single token, as an
 * expression does for a number, is kept as a phrase to stand in for it elsewhere. */
#include "search/moves/move.h"

#define PHRASE_POOLS 16
#define PHRASES_PER_POOL 512
#define DRAWS 8
#define NO_PHRASE 0

struct splicing {
	struct phrase_pool {
		size_t symbol; /* that the phrases stand in for */
		size_t count;
		struct snippet phrases[PHRASES_PER_POOL];
	} pools[PHRASE_POOLS];
	/* For the slate under way, by tag less one. */
	struct trial_phrase {
		size_t symbol;
		struct bytes text;
	} trials[SEARCH_BATCH];
};

struct splicer {
	struct knowledge *knowledge;
	struct splicing *splicing;
	struct slate *slate;
	struct rng *rng;
};

static const struct sample *pick_sample(struct splicer *splicer)
{
	return corpus_pick(&splicer->knowledge->corpus, &splicer->knowledge->vocabulary,
	                   splicer->rng);
}

static struct cut pick_cut(struct splicer *splicer)
{
	const struct sample *sample = pick_sample(splicer);
	return (struct cut){ sample, rng_below(splicer->rng, sample->count + 1) };
}

static void join(struct splicer *splicer, struct bytes piece)
{
	vocabulary_join(&splicer->knowledge->vocabulary, splicer->slate, piece);
}

static bool fits(const struct splicer *splicer, struct cut left, struct cut right)
{
	return corpus_has_pair(&splicer->knowledge->corpus, symbol_before(left),
	                       symbol_after(right));
}

/* A later cut, chosen evenly among those with balanced brackets between; or the same cut. */
static struct cut pick_span_end(struct splicer *splicer, struct cut start)
{
	struct cut end = start;
	size_t choices = 0;
	int depth = 0;
	for (size_t at = start.at; at < start.sample->count && depth >= 0; at++) {
		depth += bracket_step(&splicer->knowledge->vocabulary,
		                      start.sample->tokens[at].symbol);
		if (depth == 0 && rng_one_in(splicer->rng, ++choices))
			end.at = at + 1;
	}
	return end;
}

/* A span of any sample that may well follow `left` and precede `right`. */
static struct bytes pick_span_between(struct splicer *splicer, struct cut left, struct cut right)
{
	struct cut start = left;
	struct cut end = left;
	for (size_t draw = 0; draw < DRAWS; draw++) {
		start = rng_one_in(splicer->rng, 2)
		                ? pick_cut(splicer)
		                : corpus_pick_after(&splicer->knowledge->corpus,
		                                    symbol_before(left), splicer->rng);
		if (!start.sample || rng_one_in(splicer->rng, 4))
			start = (struct cut){ pick_sample(splicer), 0 };
		end = pick_span_end(splicer, start);
		if (end.at > start.at && fits(splicer, left, start) && fits(splicer, end, right))
			break;
	}
	return sample_span(start.sample, start.at, end.at);
}

static struct phrase_pool *pool_for(struct splicing *splicing, size_t symbol)
{
	for (struct phrase_pool *pool = splicing->pools; pool < splicing->pools + PHRASE_POOLS;
	     pool++)
		if (pool->symbol == symbol || pool->count == 0)
			return pool;
	return NULL;
}

static size_t graft(struct splicer *splicer)
{
	struct cut start = pick_cut(splicer);
	struct cut end = start;
	size_t way = rng_below(splicer->rng, 4);
	if (way == 1)
		end = pick_span_end(splicer, start);
	else if (way > 1)
		end.at = size_min(start.at + 1, start.sample->count);
	struct bytes span = pick_span_between(splicer, start, end);
	join(splicer, sample_span(start.sample, 0, start.at));
	join(splicer, span);
	join(splicer, sample_rest(start.sample, end.at));
	if (end.at != start.at + 1 || span.size > SNIPPET_MAX)
		return NO_PHRASE;
	splicer->splicing->trials[splicer->slate->count] =
		(struct trial_phrase){ symbol_after(start), span };
	return splicer->slate->count + 1;
}

/* The head of one input and the tail of another, joined where they have a symbol in common. */
static size_t cross(struct splicer *splicer)
{
	struct cut head = pick_cut(splicer);
	struct cut tail =
		corpus_pick_after(&splicer->knowledge->corpus, symbol_before(head), splicer->rng);
	join(splicer, sample_span(head.sample, 0, head.at));
	if (tail.sample)
		join(splicer, sample_rest(tail.sample, tail.at));
	return NO_PHRASE;
}

static size_t concatenate(struct splicer *splicer)
{
	static const char *const separators[] = { "", "\n", ";", ";", ",", " " };
	struct bytes separator = bytes_of_string(separators[rng_below(splicer->rng, 6)]);
	join(splicer, pick_sample(splicer)->text);
	do {
		join(splicer, separator);
		join(splicer, pick_sample(splicer)->text);
	} while (rng_one_in(splicer->rng, 3));
	return NO_PHRASE;
}

static size_t substitute_phrases(struct splicer *splicer)
{
	const struct sample *sample = pick_sample(splicer);
	size_t written = 0;
	for (size_t at = rng_below(splicer->rng, sample->count + 1) / 2; at < sample->count; at++) {
		const struct phrase_pool *pool =
			pool_for(splicer->splicing, sample->tokens[at].symbol);
		if (!pool || pool->count == 0 || rng_below(splicer->rng, 8) >= (written ? 2U : 5U))
			continue;
		join(splicer, sample_span(sample, written, at));
		size_t choice = rng_below(splicer->rng, size_min(pool->count, PHRASES_PER_POOL));
		join(splicer, snippet_view(&pool->phrases[choice]));
		written = at + 1;
	}
	if (written == 0)
		return graft(splicer);
	join(splicer, sample_rest(sample, written));
	return NO_PHRASE;
}

static void learn_phrase(struct splicer *splicer, struct trial_phrase phrase)
{
	const struct symbol *symbol = &splicer->knowledge->vocabulary.symbols[phrase.symbol];
	bool is_operand = phrase.symbol >= FIRST_WRITABLE_SYMBOL && !symbol->blank &&
	                  (symbol->kind == KIND_CLASS || symbol->kind == KIND_REGION ||
	                   bytes_equal(snippet_view(&symbol->text), bytes_of_string(";")));
	struct phrase_pool *pool = pool_for(splicer->splicing, phrase.symbol);
	if (!is_operand || !pool)
		return;
	pool->symbol = phrase.symbol;
	size_t slot = pool->count < PHRASES_PER_POOL ? pool->count
	                                             : rng_below(splicer->rng, PHRASES_PER_POOL);
	pool->phrases[slot] = snippet_of(phrase.text);
	pool->count++;
}

static bool splice_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	static size_t (*const ways[])(struct splicer *) = {
		graft, graft, graft, cross, concatenate, substitute_phrases, substitute_phrases,
	};
	if (knowledge->corpus.count == 0)
		return false;
	struct splicer splicer = { knowledge, state, slate, &knowledge->rng };
	while (slate->count < SEARCH_BATCH)
		slate_end(slate,
		          ways[rng_below(splicer.rng, sizeof ways / sizeof *ways)](&splicer));
	asker_ask(&knowledge->asker, slate);
	for (size_t i = 0; i < slate->count; i++)
		if (slate->items[i].tag != NO_PHRASE && is_valid(slate_answer(slate, i)))
			learn_phrase(&splicer, splicer.splicing->trials[slate->items[i].tag - 1]);
	return true;
}

const struct move splice_move = {
	.name = "splice",
	.share = 7,
	.delay = 2000,
	.state_size = sizeof(struct splicing),
	.play = splice_play,
};
