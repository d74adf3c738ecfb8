/* nest.c: put whole inputs inside one another. A gap in a valid input that has once held another is
 * kept as a frame, one for each construct, and frames are then stacked in every order. */
#include "search/moves/move.h"

#define MAX_FRAMES 256
#define LONGEST_GAP 4 /* tokens */
#define MAX_STACK 4

struct frame {
	uint64_t key; /* the context of its gap */
	struct snippet before;
	struct snippet after;
};

struct nesting {
	struct frame frames[MAX_FRAMES];
	size_t count;
	struct frame trials[SEARCH_BATCH]; /* for the slate under way; the key is 0 where there is
	                                      none */
};

static const struct sample *pick_sample(struct knowledge *knowledge)
{
	const struct corpus *corpus = &knowledge->corpus;
	if (corpus->exemplar_count > 0 && rng_one_in(&knowledge->rng, 2))
		return corpus_pick_exemplar(corpus, &knowledge->rng);
	return corpus_pick(corpus, &knowledge->vocabulary, &knowledge->rng);
}

static void try_frame(struct knowledge *knowledge, struct slate *slate, struct frame *trial)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	const struct sample *sample = pick_sample(knowledge);
	size_t start = 1 + rng_below(&knowledge->rng, size_max(sample->count, 1));
	size_t end = start + rng_below(&knowledge->rng, LONGEST_GAP + 1);
	start = size_min(start, sample->count);
	struct bytes before = sample_span(sample, 0, start);
	struct bytes after = sample_rest(sample, size_min(end, sample->count));
	const struct sample *core = pick_sample(knowledge);
	slate_write(slate, before);
	vocabulary_join(vocabulary, slate, core->text);
	vocabulary_join(vocabulary, slate, after);
	/* White space fits in any gap. */
	if (before.size > SNIPPET_MAX || after.size > SNIPPET_MAX || core->count < 2)
		return;
	/* That would only put one input after another. */
	if (is_valid(asker_recall(&knowledge->asker, before, NO_BYTES)))
		return;
	struct context context = { 0 };
	for (size_t i = 0; i < start; i++)
		context_advance(&context, vocabulary, sample->tokens[i].symbol);
	if (context.last == SYMBOL_FILLER || vocabulary->symbols[core->tokens[0].symbol].blank)
		return;
	uint64_t construct = (uint64_t)sample->tokens[0].symbol << 16 | context.brackets[0].symbol;
	*trial = (struct frame){ fact_key(1, construct, 0, symbol_kin(vocabulary, context.last)),
		                 snippet_of(before), snippet_of(after) };
}

static void learn_frame(struct nesting *nesting, const struct frame *trial, struct rng *rng)
{
	size_t slot = 0;
	while (slot < nesting->count && nesting->frames[slot].key != trial->key)
		slot++;
	if (slot == MAX_FRAMES)
		slot = rng_below(rng, MAX_FRAMES);
	struct frame *known = &nesting->frames[slot];
	if (known->key != trial->key || rng_one_in(rng, 8) ||
	    trial->before.size + trial->after.size < known->before.size + known->after.size)
		*known = *trial;
	nesting->count = size_max(nesting->count, slot + 1);
}

static void stack_frames(struct knowledge *knowledge, const struct nesting *nesting,
                         struct slate *slate)
{
	const struct frame *stack[MAX_STACK];
	size_t depth = 1 + rng_below(&knowledge->rng, MAX_STACK);
	for (size_t i = 0; i < depth; i++) {
		stack[i] = &nesting->frames[rng_below(&knowledge->rng, nesting->count)];
		vocabulary_join(&knowledge->vocabulary, slate, snippet_view(&stack[i]->before));
	}
	vocabulary_join(&knowledge->vocabulary, slate, pick_sample(knowledge)->text);
	while (depth-- > 0)
		vocabulary_join(&knowledge->vocabulary, slate, snippet_view(&stack[depth]->after));
}

static bool nest_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	struct nesting *nesting = state;
	if (knowledge->corpus.count == 0)
		return false;
	for (size_t i = 0; i < SEARCH_BATCH; i++) {
		nesting->trials[i].key = 0;
		if (nesting->count > 0 && i % 2)
			stack_frames(knowledge, nesting, slate);
		else
			try_frame(knowledge, slate, &nesting->trials[i]);
		slate_end(slate, 0);
	}
	asker_ask(&knowledge->asker, slate);
	for (size_t i = 0; i < SEARCH_BATCH; i++)
		if (nesting->trials[i].key && is_valid(slate_answer(slate, i)))
			learn_frame(nesting, &nesting->trials[i], &knowledge->rng);
	return true;
}

const struct move nest_move = {
	.name = "nest",
	.share = 7,
	.delay = 2000,
	.state_size = sizeof(struct nesting),
	.play = nest_play,
};
