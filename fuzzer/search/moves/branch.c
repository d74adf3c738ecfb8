/* branch.c: put one symbol where it has not been, in the middle of a valid input. This reaches
 * what is allowed only deep inside something else, such as a `break` in a loop. */
#include "search/moves/confirm.h"
#include "search/moves/move.h"

#define DRAWS 12
#define PLACE_DRAWS 2
#define CUTS_PER_SLATE 16

struct sweep {
	size_t exemplar;
	size_t at;
};

/* Favours the symbols that no valid input has used yet. */
static size_t pick_symbol(struct knowledge *knowledge, size_t left)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct rng *rng = &knowledge->rng;
	size_t goal = rng_below(rng, 3);
	size_t symbol = SYMBOL_NAME;
	for (size_t draw = 0; draw < DRAWS; draw++) {
		symbol = vocabulary_pick(vocabulary, rng);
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

/* What goes in at the cut: the symbol, with operands beside it or not, and then the rest. */
struct branch {
	const char *left;
	size_t symbol;
	const char *right;
	struct bytes rest;
};

static struct branch pick_branch(struct knowledge *knowledge, struct cut cut)
{
	struct rng *rng = &knowledge->rng;
	struct branch branch = { "", pick_symbol(knowledge, symbol_before(cut)), "", NO_BYTES };
	struct cut donor = corpus_pick_after(&knowledge->corpus, branch.symbol, rng);
	size_t way = rng_below(rng, 7);
	if (way < 2)
		return branch;
	size_t replaced = rng_one_in(rng, 2);
	branch.rest =
		way == 2 && donor.sample
			? sample_rest(donor.sample, donor.at)
			: sample_rest(cut.sample, size_min(cut.at + replaced, cut.sample->count));
	if (way >= 5)
		branch.right = rng_one_in(rng, 2) ? "1" : "a";
	if (way == 6)
		branch.left = "a";
	return branch;
}

static void propose(struct knowledge *knowledge, struct slate *slate)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	const struct sample *sample = corpus_pick(&knowledge->corpus, vocabulary, &knowledge->rng);
	struct cut cut = { sample, rng_below(&knowledge->rng, sample->count + 1) };
	if (symbol_before(cut) == SYMBOL_FILLER)
		cut.at = 0;
	struct branch branch = pick_branch(knowledge, cut);
	slate_write(slate, sample_span(sample, 0, cut.at));
	vocabulary_join(vocabulary, slate, bytes_of_string(branch.left));
	vocabulary_join(vocabulary, slate, symbol_text(vocabulary, branch.symbol));
	vocabulary_join(vocabulary, slate, bytes_of_string(branch.right));
	vocabulary_join(vocabulary, slate, branch.rest);
	bool ends_in_symbol = branch.rest.size == 0 && !*branch.right;
	slate_end(slate, ends_in_symbol ? branch.symbol : SYMBOL_EDGE);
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
		if (is_orphan(&vocabulary->symbols[symbol]))
			orphans[count++] = (uint16_t)symbol;
	for (size_t i = 0; count > 0 && i < SEARCH_BATCH / 4; i++) {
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

/* Tries each keyword that is still unproven at one cut of an exemplar, and moves on to the next. */
static void propose_sweep(struct knowledge *knowledge, struct sweep *sweep, struct slate *slate)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	const struct corpus *corpus = &knowledge->corpus;
	sweep->exemplar %= corpus->exemplar_count;
	struct cut cut = { &corpus->samples[corpus->exemplars[sweep->exemplar]], ++sweep->at };
	if (cut.at > cut.sample->count) {
		*sweep = (struct sweep){ .exemplar = sweep->exemplar + 1 };
		return;
	}
	size_t resume = cut.at + is_name(symbol_after(cut));
	for (size_t symbol = 0; symbol < vocabulary->count; symbol++) {
		const struct symbol *entry = &vocabulary->symbols[symbol];
		if (!entry->is_reserved || entry->proven || entry->is_operand)
			continue;
		for (int with_rest = 0; with_rest <= (resume < cut.sample->count); with_rest++) {
			slate_write(slate, sample_span(cut.sample, 0, cut.at));
			vocabulary_join(vocabulary, slate, symbol_text(vocabulary, symbol));
			vocabulary_join(vocabulary, slate,
			                with_rest ? sample_rest(cut.sample, resume) : NO_BYTES);
			slate_end(slate, with_rest ? SYMBOL_EDGE : symbol);
		}
	}
}

static bool branch_play(struct knowledge *knowledge, void *state, struct slate *slate)
{

	if (knowledge->corpus.count == 0)
		return false;
	propose_orphans(knowledge, slate);
	size_t orphan_trials = slate->count;
	for (size_t i = 0; i < CUTS_PER_SLATE && slate->count < SEARCH_BATCH &&
	                   knowledge->corpus.exemplar_count > 0;
	     i++)
		propose_sweep(knowledge, state, slate);
	for (size_t i = 0; i < SEARCH_BATCH / 4 || slate->count < SEARCH_BATCH; i++)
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
	.state_size = sizeof(struct sweep),
	.play = branch_play,
};
