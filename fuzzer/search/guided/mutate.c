/* mutate.c: change seeds at random. Plain runs are the faster, and show new blocks; traced ones
 * also show new features, and get their checksums mended. */
#include "search/guided/operators.h"
#include "search/moves/move.h"

#define MUTANTS_PER_SEED 8
#define VALID_PERCENT 75 /* of the seeds that are picked */
#define TRACED_VALID_PERCENT 50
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
