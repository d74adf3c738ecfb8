/* branch.c: put one symbol where it has not been, in the middle of a valid input. This reaches
 * what is allowed only deep inside something else, such as a `break` in a loop. */
#include "search/moves/move.h"

#define DRAWS 12

/* Favours the symbols that no valid input has used yet. */
static size_t pick_symbol(struct knowledge *knowledge, size_t left)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct rng *rng = &knowledge->rng;
	size_t goal = rng_below(rng, 3);
	size_t symbol = SYMBOL_NAME;
	for (size_t draw = 0; draw < DRAWS; draw++) {
		symbol = FIRST_WRITABLE_SYMBOL +
		         rng_below(rng, vocabulary->count - FIRST_WRITABLE_SYMBOL);
		const struct symbol *entry = &vocabulary->symbols[symbol];
		if (goal == 0 ? !entry->proven && entry->kind != KIND_BYTE &&
		                        (!entry->seen || rng_one_in(rng, 3))
		              : entry->seen && !entry->blank &&
		                        (goal == 1) ==
		                                corpus_has_pair(&knowledge->corpus, left, symbol))
			break;
	}
	return symbol;
}

static void add_branch(struct knowledge *knowledge, struct slate *slate, struct cut cut,
                       size_t symbol, struct bytes rest)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	slate_write(slate, sample_span(cut.sample, 0, cut.at));
	vocabulary_join(vocabulary, slate, symbol_text(vocabulary, symbol));
	vocabulary_join(vocabulary, slate, rest);
	slate_end(slate, rest.size == 0 ? symbol : SYMBOL_EDGE);
}

static void propose(struct knowledge *knowledge, struct slate *slate)
{
	struct rng *rng = &knowledge->rng;
	const struct sample *sample = corpus_pick(&knowledge->corpus, &knowledge->vocabulary, rng);
	struct cut cut = { sample, rng_below(rng, sample->count + 1) };
	if (symbol_before(cut) == SYMBOL_FILLER)
		cut.at = 0;
	size_t symbol = pick_symbol(knowledge, symbol_before(cut));
	struct cut donor = corpus_pick_after(&knowledge->corpus, symbol, rng);
	size_t way = rng_below(rng, 5);
	if (way < 2)
		add_branch(knowledge, slate, cut, symbol, NO_BYTES);
	else if (way == 2 && donor.sample)
		add_branch(knowledge, slate, cut, symbol, sample_rest(donor.sample, donor.at));
	else
		add_branch(
			knowledge, slate, cut, symbol,
			sample_rest(sample, size_min(cut.at + !rng_one_in(rng, 3), sample->count)));
}

static bool branch_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	(void)state;
	if (knowledge->corpus.count == 0)
		return false;
	while (slate->count < SEARCH_BATCH)
		propose(knowledge, slate);
	asker_ask(&knowledge->asker, slate);
	knowledge_confirm_viable(knowledge, slate);
	for (size_t i = 0; i < slate->count; i++)
		if (slate->items[i].tag != SYMBOL_EDGE && slate_answer(slate, i).fresh)
			knowledge_offer_stray_prefix(knowledge, slate_text(slate, i),
			                             slate_answer(slate, i));
	return true;
}

const struct move branch_move = { "branch", 10, 3000, 0, branch_play, NULL };
