/* mutate.c: change seeds at random. Plain runs are the faster, and show new blocks; traced ones
 * also show new features, and get their checksums mended. */
#include "base/spans.h"
#include "search/stage.h"
#include "search/stages/operators.h"

#define MUTANTS_PER_SEED 8
#define VALID_PERCENT 75 /* of the seeds that are picked */
#define TRACED_VALID_PERCENT 50
#define BYTES_PER_EXCERPT_TURN 16384
#define LONGEST_EXCERPT_BYTES 512
#define FRAME_BYTES 120 /* of a sample's start and end, around an excerpt */
#define PART_BYTES 32
#define ODDS_OF_NOTHING 64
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
	struct batch batch; /* of the last turn, whose finds are known only at the next */
	bool is_credited;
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
static void write_mutants(const struct stage_context *context, const struct mutating *state,
                          const struct seed *seed, size_t count, struct batch *batch)
{
	struct rng *rng = context->rng;
	struct mutation mutation = { context, rng, seed, .is_aligned = true };
	size_t row = is_valid(seed->answer);
	double total_weight = 0;
	for (size_t i = 0; i < OPERATOR_COUNT; i++)
		total_weight += weight_of(&state->yields[row][i]);
	for (size_t i = 0; i < count; i++) {
		size_t first = pick_operator(state->yields[row], total_weight, rng);
		mutation.text.size = 0;
		mutation.is_aligned = true;
		buffer_append(&mutation.text, buffer_view(&seed->text));
		operator_apply(first, &mutation);
		for (size_t stacked = 1;
		     stacked < MAX_STACKED && mutation.text.size <= context->query->room &&
		     rng_one_in(rng, STACKING_ODDS);
		     stacked++)
			operator_apply(pick_operator(state->yields[row], total_weight, rng),
			               &mutation);
		if (!corpus_has(context->corpus, buffer_view(&mutation.text)))
			batch_add_text(batch, buffer_view(&mutation.text),
			               row * OPERATOR_COUNT + first);
	}
	buffer_finish(&mutation.text);
	buffer_finish(&mutation.piece);
}

/* Credits the operators of the last turn, and returns the batch for this one. */
static struct batch *start_turn(const struct stage_context *context, struct mutating *state)
{
	struct batch *batch = &state->batch;
	for (size_t i = 0; state->is_credited && i < batch->count; i++) {
		size_t tag = batch->items[i].tag;
		struct operator_yield *yield =
			&state->yields[tag / OPERATOR_COUNT][tag % OPERATOR_COUNT];
		yield->finds += corpus_has_as_major(context->corpus, batch_text(batch, i));
		if (++yield->tries >= REMEMBERED_TRIES)
			*yield = (struct operator_yield){ yield->tries / 2, yield->finds / 2 };
	}
	state->is_credited = true;
	batch_clear(batch);
	return batch;
}

static void run_traced(const struct stage_context *context, struct mutating *state,
                       const struct seed *seed, struct batch *batch)
{
	struct bytes original = buffer_view(&seed->text);
	write_mutants(context, state, seed, OBSERVER_MAX_TRACES, batch);
	tracing_run(context->tracing, batch, &original, (struct trace_listener){ 0 });
}

/* Now and then it starts from nothing, as it must while there is no seed. */
static const struct seed *pick_seed(const struct stage_context *context)
{
	static const struct seed nothing = { .answer = { .kind = VERDICT_INCORRECT,
		                                         .index = NO_INDEX } };
	const struct seed *seed = corpus_pick(context->corpus, VALID_PERCENT, context->rng);
	return seed && !rng_one_in(context->rng, ODDS_OF_NOTHING) ? seed : &nothing;
}

static bool mutate_run(void *opaque, const struct stage_context *context,
                       struct stage_results *results)
{
	(void)results;
	struct mutating *state = opaque;
	struct batch *batch = start_turn(context, state);
	const struct seed *seed = pick_seed(context);
	/* No plain mutant gets past a checksum. */
	if (seed->novelty.has_checksum) {
		run_traced(context, state, seed, batch);
	} else {
		for (size_t i = 0; i < QUERY_ROUND / MUTANTS_PER_SEED; i++)
			write_mutants(context, state, i ? pick_seed(context) : seed,
			              MUTANTS_PER_SEED, batch);
		query_seek_valid(context->query, batch);
	}
	return true;
}

static bool evolve_run(void *opaque, const struct stage_context *context,
                       struct stage_results *results)
{
	(void)results;
	struct mutating *state = opaque;
	struct batch *batch = start_turn(context, state);
	const struct seed *seed = corpus_pick(context->corpus, TRACED_VALID_PERCENT, context->rng);
	if (!seed)
		return false;
	run_traced(context, state, seed, batch);
	return true;
}

/* A few lines of a sample may be a whole input, or be one between the sample's start and end. */
static void write_excerpts(struct bytes text, struct batch *batch, struct rng *rng)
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
		batch_add(batch, bytes_slice(text, 0, size_min(head, part.start)),
		          span_text(text, part), bytes_from(text, size_max(tail, part.end)), 0);
	}
}

/* Some operators drop all that is before or after a place, so each gets a few lines only. */
static void write_mutants_of_parts(const struct stage_context *context,
                                   const struct mutating *state, const struct seed *sample,
                                   struct batch *batch)
{
	struct bytes text = buffer_view(&sample->text);
	struct seed part = { .answer = sample->answer };
	struct batch mutant = { 0 };
	for (size_t i = 0; i < MUTANTS_PER_SEED; i++) {
		struct span span =
			span_of_lines(text, rng_below(context->rng, text.size), PART_BYTES);
		buffer_set(&part.text, span_text(text, span));
		batch_clear(&mutant);
		write_mutants(context, state, &part, 1, &mutant);
		if (mutant.count > 0)
			batch_add(batch, bytes_slice(text, 0, span.start), batch_text(&mutant, 0),
			          bytes_from(text, span.end), mutant.items[0].tag);
	}
	buffer_finish(&part.text);
	batch_finish(&mutant);
}

/* A sample is far longer than other seeds, so it would hardly ever be picked among them. */
static bool vary_run(void *opaque, const struct stage_context *context,
                     struct stage_results *results)
{
	(void)results;
	struct mutating *state = opaque;
	struct batch *batch = start_turn(context, state);
	struct tracing *tracing = context->tracing;
	const struct seed_list *samples = &context->corpus->samples;
	if (samples->count == 0)
		return false;
	size_t turn = state->turns++;
	const struct seed *sample = samples->items[turn % samples->count];
	struct bytes text = buffer_view(&sample->text);
	/* The longer it is, the more its mutants cost, and the more parts it has. */
	if (turn / samples->count % (2 + text.size / BYTES_PER_EXCERPT_TURN) > 0) {
		state->is_credited = false;
		write_excerpts(text, batch, context->rng);
		if (tracing_sees_blocks(context->tracing))
			tracing_run(tracing, batch, &NO_BYTES, (struct trace_listener){ 0 });
		query_seek_valid(context->query, batch);
		return true;
	}
	if (text.size > SHORT_INPUT_BYTES && (!sample->roles || rng_one_in(context->rng, 2)))
		write_mutants_of_parts(context, state, sample, batch);
	else
		write_mutants(context, state, sample, MUTANTS_PER_SEED, batch);
	if (tracing->checksums.count > 0)
		tracing_run(tracing, batch, &text, (struct trace_listener){ 0 });
	query_seek_valid(context->query, batch);
	return true;
}

static void mutate_finish(void *state)
{
	batch_finish(&((struct mutating *)state)->batch);
}

const struct stage vary_stage = {
	.name = "vary",
	.shares = { 15, 30 },
	.state_size = sizeof(struct mutating),
	.run = vary_run,
	.finish = mutate_finish,
};

const struct stage mutate_stage = {
	.name = "mutate",
	.shares = { 35, 80 },
	.state_size = sizeof(struct mutating),
	.run = mutate_run,
	.finish = mutate_finish,
};

const struct stage evolve_stage = {
	.name = "evolve",
	.shares = { 0, 20 },
	.state_size = sizeof(struct mutating),
	.run = evolve_run,
	.finish = mutate_finish,
};
