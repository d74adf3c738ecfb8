/* mutate.c: change seeds at random. Plain runs are the faster, and show new blocks; traced ones
 * also show new features, and get their checksums mended. */
#include "search/guided/operators.h"
#include "search/guided/spans.h"
#include "search/moves/move.h"

#define MUTANTS_PER_SEED 8
#define VALID_PERCENT 75 /* of the seeds that are picked */
#define TRACED_VALID_PERCENT 50
#define BYTES_PER_EXCERPT_TURN 16384
#define LONGEST_EXCERPT_BYTES 512
#define FRAME_BYTES 120 /* of a sample's start and end, around an excerpt */
#define PART_BYTES 32
#define MAX_STACKED 4
#define STACKING_ODDS 5
/* An operator is taken to have had one find in so many tries beside its real ones. */
#define PRIOR_TRIES 1000
#define REMEMBERED_TRIES 20000

/* What each operator has yielded, on rejected seeds and on valid ones. */
struct mutating {
	struct operator_yield {
		double tries;
		double finds;
	} yields[2][OPERATOR_COUNT];
	size_t turns; /* that samples have had */
};

static double weight_of(const struct operator_yield *yield)
{
	return (yield->finds + 1) / (yield->tries + PRIOR_TRIES);
}

static size_t pick_operator(const struct operator_yield *yields, double total_weight,
                            struct rng *rng)
{
	double draw = total_weight * (double)rng_below(rng, UINT16_MAX) / UINT16_MAX;
	size_t chosen = 0;
	while (chosen + 1 < OPERATOR_COUNT && (draw -= weight_of(&yields[chosen])) >= 0)
		chosen++;
	return chosen;
}

/* Each is tagged with the place of its first operator's yield. */
static void write_mutants(struct knowledge *knowledge, const struct mutating *state,
                          const struct seed *seed, size_t count, struct slate *slate)
{
	struct rng *rng = &knowledge->rng;
	struct mutation mutation = { knowledge, rng, seed, .is_aligned = true };
	size_t row = is_valid(seed->answer);
	double total_weight = 0;
	for (size_t i = 0; i < OPERATOR_COUNT; i++)
		total_weight += weight_of(&state->yields[row][i]);
	for (size_t i = 0; i < count; i++) {
		size_t first = pick_operator(state->yields[row], total_weight, rng);
		mutation.text.size = 0;
		mutation.is_aligned = true;
		buffer_append(&mutation.text, buffer_view(&seed->text));
		operators[first](&mutation);
		for (size_t stacked = 1; stacked < MAX_STACKED && rng_one_in(rng, STACKING_ODDS);
		     stacked++)
			operators[pick_operator(state->yields[row], total_weight, rng)](&mutation);
		if (!seeds_know(&knowledge->feedback.seeds, buffer_view(&mutation.text)))
			slate_add(slate, buffer_view(&mutation.text), NO_BYTES, NO_BYTES,
			          row * OPERATOR_COUNT + first);
	}
	buffer_finish(&mutation.text);
	buffer_finish(&mutation.piece);
}

static void credit_operators(struct knowledge *knowledge, struct mutating *state,
                             const struct slate *slate)
{
	feedback_review(knowledge);
	for (size_t i = 0; i < slate->count; i++) {
		size_t tag = slate->items[i].tag;
		struct operator_yield *yield =
			&state->yields[tag / OPERATOR_COUNT][tag % OPERATOR_COUNT];
		yield->finds +=
			seeds_know_as_best(&knowledge->feedback.seeds, slate_text(slate, i));
		if (++yield->tries >= REMEMBERED_TRIES)
			*yield = (struct operator_yield){ yield->tries / 2, yield->finds / 2 };
	}
}

static void run_traced(struct knowledge *knowledge, struct mutating *state, const struct seed *seed,
                       struct slate *slate)
{
	struct bytes original = buffer_view(&seed->text);
	write_mutants(knowledge, state, seed, OBSERVER_MAX_TRACES, slate);
	tracing_run(&knowledge->feedback.tracing, slate, &original, (struct trace_listener){ 0 });
}

static bool mutate_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	struct seeds *seeds = &knowledge->feedback.seeds;
	if (seeds->valid.count == 0)
		return false;
	const struct seed *seed = seeds_pick(seeds, VALID_PERCENT, &knowledge->rng);
	/* No plain mutant gets past a checksum. */
	if (seed->novelty.has_checksum) {
		run_traced(knowledge, state, seed, slate);
	} else {
		for (size_t i = 0; i < SEARCH_BATCH / MUTANTS_PER_SEED; i++)
			write_mutants(knowledge, state,
			              i ? seeds_pick(seeds, VALID_PERCENT, &knowledge->rng) : seed,
			              MUTANTS_PER_SEED, slate);
		asker_ask(&knowledge->asker, slate);
	}
	credit_operators(knowledge, state, slate);
	return true;
}

static bool evolve_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	const struct seed *seed =
		seeds_pick(&knowledge->feedback.seeds, TRACED_VALID_PERCENT, &knowledge->rng);
	if (!seed)
		return false;
	run_traced(knowledge, state, seed, slate);
	credit_operators(knowledge, state, slate);
	return true;
}

/* A few lines of a sample may be a whole input, or be one between the sample's start and end. */
static void write_excerpts(struct bytes text, struct slate *slate, struct rng *rng)
{
	for (size_t i = 0; i < OBSERVER_MAX_TRACES; i++) {
		size_t size = 1 + rng_below(rng, LONGEST_EXCERPT_BYTES >> rng_below(rng, 8));
		struct span part = span_of_lines(text, rng_below(rng, text.size), size);
		size_t head = 0, tail = text.size;
		if (rng_one_in(rng, 3)) {
			head = span_of_lines(text, rng_below(rng, FRAME_BYTES), 0).start;
			tail -= rng_below(rng, size_min(text.size, FRAME_BYTES));
			while (tail < text.size && text.data[tail - 1] != '\n')
				tail++;
		}
		slate_add(slate, bytes_slice(text, 0, size_min(head, part.start)),
		          span_text(text, part),
		          bytes_slice(text, size_max(tail, part.end), text.size), 0);
	}
}

/* Some operators drop all that is before or after a place, so each gets a few lines only. */
static void write_mutants_of_parts(struct knowledge *knowledge, const struct mutating *state,
                                   const struct seed *sample, struct slate *slate)
{
	struct bytes text = buffer_view(&sample->text);
	struct seed part = { .answer = sample->answer };
	struct slate mutant = { 0 };
	for (size_t i = 0; i < MUTANTS_PER_SEED; i++) {
		struct span span =
			span_of_lines(text, rng_below(&knowledge->rng, text.size), PART_BYTES);
		part.text.size = 0;
		buffer_append(&part.text, span_text(text, span));
		slate_clear(&mutant);
		write_mutants(knowledge, state, &part, 1, &mutant);
		if (mutant.count > 0)
			slate_add(slate, bytes_slice(text, 0, span.start), slate_text(&mutant, 0),
			          bytes_slice(text, span.end, text.size), mutant.items[0].tag);
	}
	buffer_finish(&part.text);
	slate_finish(&mutant);
}

/* A sample is far longer than other seeds, so it would hardly ever be picked among them. */
static bool vary_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	struct tracing *tracing = &knowledge->feedback.tracing;
	const struct seed_list *samples = &knowledge->feedback.seeds.samples;
	if (samples->count == 0)
		return false;
	size_t turn = ((struct mutating *)state)->turns++;
	const struct seed *sample = samples->items[turn % samples->count];
	struct bytes text = buffer_view(&sample->text);
	/* The longer it is, the more its mutants cost, and the more parts it has. */
	if (turn / samples->count % (2 + text.size / BYTES_PER_EXCERPT_TURN) > 0) {
		write_excerpts(text, slate, &knowledge->rng);
		if (feedback_sees_blocks(knowledge))
			tracing_run(tracing, slate, &NO_BYTES, (struct trace_listener){ 0 });
		asker_ask(&knowledge->asker, slate);
		return true;
	}
	if (text.size > SEARCH_SHORT_BYTES && (!sample->roles || rng_one_in(&knowledge->rng, 2)))
		write_mutants_of_parts(knowledge, state, sample, slate);
	else
		write_mutants(knowledge, state, sample, MUTANTS_PER_SEED, slate);
	if (tracing->checksums.count > 0)
		tracing_run(tracing, slate, &text, (struct trace_listener){ 0 });
	asker_ask(&knowledge->asker, slate);
	credit_operators(knowledge, state, slate);
	return true;
}

const struct move vary_move = {
	.name = "vary",
	.share = 15,
	.share_when_observed = 30,
	.state_size = sizeof(struct mutating),
	.play = vary_play,
};

const struct move mutate_move = {
	.name = "mutate",
	.share_when_observed = 80,
	.state_size = sizeof(struct mutating),
	.play = mutate_play,
};

const struct move evolve_move = {
	.name = "evolve",
	.share_when_observed = 20,
	.state_size = sizeof(struct mutating),
	.play = evolve_play,
};
