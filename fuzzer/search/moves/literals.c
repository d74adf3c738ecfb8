/* literals.c: respell the numbers, strings and names of a valid input. */
#include "base/alloc.h"
#include "search/moves/move.h"
#include "search/moves/values.h"

/* Another name of the same input, a second plain one, or one that the target may know. */
static struct bytes pick_name(struct knowledge *knowledge, const struct sample *sample)
{
	static const char *const plain[] = { "a", "b", "c", "ab", "_", "a1" };
	struct rng *rng = &knowledge->rng;
	struct token other = sample->tokens[rng_below(rng, sample->count)];
	if (is_name(other.symbol) && rng_one_in(rng, 4))
		return token_text(sample->text, other);
	return rng_one_in(rng, 6) ? bytes_of_string(plain[rng_below(rng, COUNT_OF(plain))])
	                          : values_pick_word(knowledge);
}

static bool is_literal(const struct vocabulary *vocabulary, size_t symbol)
{
	return symbol == SYMBOL_NUMBER || is_name(symbol) || vocabulary->symbols[symbol].region;
}

static void write_literal(struct knowledge *knowledge, struct slate *slate,
                          const struct sample *sample, size_t symbol)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct rng *rng = &knowledge->rng;
	if (rng_one_in(rng, 6))
		symbol = vocabulary->region_count > 0 && rng_one_in(rng, 2)
		                 ? vocabulary->regions[rng_below(rng, vocabulary->region_count)]
		                           .symbol
		                 : SYMBOL_NAME + 2 * rng_below(rng, 2);
	if (vocabulary->symbols[symbol].region)
		values_write_region(knowledge, slate, vocabulary->symbols[symbol].region);
	else if (symbol == SYMBOL_NUMBER)
		values_write_number(rng, slate);
	else
		slate_write(slate, pick_name(knowledge, sample));
}

static void propose(struct knowledge *knowledge, struct slate *slate)
{
	struct rng *rng = &knowledge->rng;
	const struct sample *sample = corpus_pick(&knowledge->corpus, &knowledge->vocabulary, rng);
	size_t written = 0;
	for (size_t at = rng_below(rng, sample->count + 1); at < sample->count; at++) {
		struct token token = sample->tokens[at];
		if (!is_literal(&knowledge->vocabulary, token.symbol))
			continue;
		slate_write(slate, bytes_slice(sample->text, written, token.start));
		write_literal(knowledge, slate, sample, token.symbol);
		written = token.end;
		if (!rng_one_in(rng, 3))
			break;
	}
	if (written > 0)
		slate_add(slate, bytes_slice(sample->text, written, sample->text.size), NO_BYTES,
		          NO_BYTES, 0);
}

static bool literals_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	(void)state;
	for (size_t draw = 0; draw < 3 * SEARCH_BATCH && slate->count < SEARCH_BATCH; draw++)
		propose(knowledge, slate);
	asker_ask(&knowledge->asker, slate);
	return slate->count > 0;
}

const struct move literals_move = {
	.name = "literals",
	.share = 8,
	.delay = 1000,
	.play = literals_play,
};
