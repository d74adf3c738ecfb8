/* branch.c: put one symbol where it has not been, in the middle of a valid input. This reaches
 * what is allowed only deep inside something else, such as a `break` in a loop. */
#include "search/moves/confirm.h"
#include "search/moves/move.h"

#define DRAWS 12
#define PLACE_DRAWS 2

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
		if (goal == 0 ? !entry->proven && ((entry->kind != KIND_BYTE && !entry->seen) ||
		                                   rng_one_in(rng, 4))
		              : entry->seen && !entry->blank &&
		                        (goal == 1) ==
		                                corpus_has_pair(&knowledge->corpus, left, symbol))
			break;
	}
	return symbol;
}

static void add_branch(struct knowledge *knowledge, struct slate *slate, struct cut cut,
                       size_t symbol, const char *operand, struct bytes rest)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	slate_write(slate, sample_span(cut.sample, 0, cut.at));
	vocabulary_join(vocabulary, slate, symbol_text(vocabulary, symbol));
	vocabulary_join(vocabulary, slate, bytes_of_string(operand));
	vocabulary_join(vocabulary, slate, rest);
	slate_end(slate, rest.size == 0 && !*operand ? symbol : SYMBOL_EDGE);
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
	size_t way = rng_below(rng, 6);
	if (way < 2)
		add_branch(knowledge, slate, cut, symbol, "", NO_BYTES);
	else if (way == 2 && donor.sample)
		add_branch(knowledge, slate, cut, symbol, "", sample_rest(donor.sample, donor.at));
	else if (way == 3)
		add_branch(
			knowledge, slate, cut, symbol, rng_one_in(rng, 2) ? "1" : "a",
			sample_rest(sample, size_min(cut.at + rng_one_in(rng, 3), sample->count)));
	else
		add_branch(
			knowledge, slate, cut, symbol, "",
			sample_rest(sample, size_min(cut.at + !rng_one_in(rng, 3), sample->count)));
}

/* A keyword that has been viable nowhere, such as `else`, waits for some particular prefix. Asking
 * for it alone covers far more of the frontier than surveys can. */
static void propose_orphans(struct knowledge *knowledge, struct slate *slate)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	const struct frontier *frontier = &knowledge->frontier;
	struct rng *rng = &knowledge->rng;
	uint16_t orphans[MAX_SYMBOLS];
	size_t count = 0;
	for (size_t symbol = 0; symbol < vocabulary->count; symbol++)
		if (vocabulary->symbols[symbol].is_orphan && !vocabulary->symbols[symbol].seen)
			orphans[count++] = (uint16_t)symbol;
	for (size_t i = 0; count > 0 && i < SEARCH_BATCH / 2; i++) {
		const struct place *place = frontier->places[rng_below(rng, frontier->count)];
		for (size_t draw = 0; draw < PLACE_DRAWS; draw++) {
			const struct place *other =
				frontier->places[rng_below(rng, frontier->count)];
			if (other->rank + (other->keyword ? 0 : RANK_CONSTRUCT) <
			    place->rank + (place->keyword ? 0 : RANK_CONSTRUCT))
				place = other;
		}
		size_t symbol = orphans[rng_below(rng, count)];
		slate_write(slate, place_text(place));
		vocabulary_join(vocabulary, slate, symbol_text(vocabulary, symbol));
		slate_end(slate, symbol);
	}
}

static bool branch_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	(void)state;
	if (knowledge->corpus.count == 0)
		return false;
	propose_orphans(knowledge, slate);
	size_t orphan_trials = slate->count;
	while (slate->count < SEARCH_BATCH)
		propose(knowledge, slate);
	asker_ask(&knowledge->asker, slate);
	confirm_answers(knowledge, slate, false);
	for (size_t i = 0; i < slate->count; i++)
		if (slate->items[i].tag != SYMBOL_EDGE && slate_answer(slate, i).fresh)
			knowledge_offer_stray_prefix(knowledge, slate_text(slate, i),
			                             slate_answer(slate, i), i >= orphan_trials);
	return true;
}

const struct move branch_move = {
	.name = "branch",
	.share = 10,
	.delay = 3000,
	.play = branch_play,
};
