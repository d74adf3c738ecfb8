/* stress.c: long repeats and deep nesting of valid inputs, up to the length limit. */
#include "base/bits.h"
#include "search/moves/move.h"

#define CANDIDATES 32  /* few, as each is long */
#define LONGEST_UNIT 8 /* tokens */

/* How often to repeat `size` bytes: near a power of two, or all that fits. */
static size_t pick_repeats(struct knowledge *knowledge, const struct sample *sample, size_t size)
{
	struct rng *rng = &knowledge->rng;
	size_t room = knowledge->asker.room - size_min(sample->text.size, knowledge->asker.room);
	size_t most = room / (size + 1) + (size == 1 ? room / 2 : 0);
	size_t repeats =
		((size_t)2 << rng_below(rng, bit_length(most) + 1)) + rng_below(rng, 3) - 1;
	return size_min(repeats, most);
}

static void write_repeats(struct knowledge *knowledge, struct slate *slate, struct bytes unit,
                          size_t repeats)
{
	for (size_t i = 0; i < repeats; i++)
		vocabulary_join(&knowledge->vocabulary, slate, unit);
}

static void lengthen_token(struct knowledge *knowledge, struct slate *slate,
                           const struct sample *sample)
{
	size_t at = rng_below(&knowledge->rng, sample->text.size);
	slate_write(slate, bytes_slice(sample->text, 0, at));
	for (size_t left = pick_repeats(knowledge, sample, 1); left > 0; left--)
		buffer_append_byte(&slate->text, sample->text.data[at]);
	slate_write(slate, bytes_slice(sample->text, at, sample->text.size));
}

/* Repeats two spans equally often, which nests whatever lies between. Either may be empty. */
static void pump(struct knowledge *knowledge, struct slate *slate, const struct sample *sample)
{
	struct rng *rng = &knowledge->rng;
	size_t cuts[4] = { rng_one_in(rng, 3) ? 0 : rng_below(rng, sample->count) };
	for (size_t i = 1; i < 4; i++) {
		size_t left = sample->count - cuts[i - 1];
		cuts[i] =
			cuts[i - 1] +
			size_min(left, (i == 1) + rng_below(rng, size_min(left, LONGEST_UNIT) + 1));
	}
	struct bytes opening = sample_span(sample, cuts[0], cuts[1]);
	struct bytes closing = sample_span(sample, cuts[2], cuts[3]);
	size_t repeats = 1 + pick_repeats(knowledge, sample, opening.size + closing.size + 1);
	write_repeats(knowledge, slate, sample_span(sample, 0, cuts[0]), 1);
	write_repeats(knowledge, slate, opening, repeats);
	write_repeats(knowledge, slate, sample_span(sample, cuts[1], cuts[2]), 1);
	write_repeats(knowledge, slate, closing, repeats);
	write_repeats(knowledge, slate, sample_rest(sample, cuts[3]), 1);
}

/* A long list or chain: the sample, and then a symbol and a name many times over. */
static void chain(struct knowledge *knowledge, struct slate *slate, const struct sample *sample)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct bytes link = symbol_text(vocabulary, vocabulary_pick(vocabulary, &knowledge->rng));
	slate_write(slate, sample->text);
	for (size_t left = pick_repeats(knowledge, sample, link.size + 1); left > 0; left--) {
		vocabulary_join(vocabulary, slate, link);
		vocabulary_join(vocabulary, slate, symbol_text(vocabulary, SYMBOL_NAME));
	}
}

static bool stress_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	(void)state;
	for (size_t i = 0; i < CANDIDATES; i++) {
		const struct sample *sample =
			corpus_pick(&knowledge->corpus, &knowledge->vocabulary, &knowledge->rng);
		if (sample->count == 0)
			continue;
		if (rng_one_in(&knowledge->rng, 4))
			lengthen_token(knowledge, slate, sample);
		else if (rng_one_in(&knowledge->rng, 4))
			chain(knowledge, slate, sample);
		else
			pump(knowledge, slate, sample);
		if (rng_one_in(&knowledge->rng, 4)) {
			slate_write(slate, bytes_of_string("\n"));
			slate_write(slate, corpus_pick(&knowledge->corpus, &knowledge->vocabulary,
			                               &knowledge->rng)
			                           ->text);
		}
		slate_end(slate, 0);
	}
	asker_ask(&knowledge->asker, slate);
	return slate->count > 0;
}

const struct move stress_move = {
	.name = "stress",
	.share = 2,
	.delay = 5000,
	.play = stress_play,
};
