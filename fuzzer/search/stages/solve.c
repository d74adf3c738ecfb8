/* solve.c: take a seed, complete it if it is rejected, and make its comparisons go the other way.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/word.h"
#include "search/solver/advance.h"
#include "search/solver/records.h"
#include "search/solver/site_uses.h"
#include "search/solver/spell.h"
#include "search/solver/unfinished.h"
#include "search/stage.h"

#define MAX_CANDIDATES 512
#define CONTESTANTS 8
#define TAINTED_BYTES 192
#define JOINS 96
#define ODDS_OF_ANY_SEED 6
#define ODDS_OF_NEXT_RANK 6
#define FEW_SEEDS 16
#define PLAIN_BYTES 32
#define MAX_SWEEPS 2
#define RUNS_PER_TURN 2000    /* roughly */
#define AFFORDABLE_RUNS 50000 /* at any time */
#define SHARE_IN_TEXT 0.1
#define MAX_COUNTED_GOALS 200000
/* How often a goal is tried before its chance halves: if it has never been met, and if it has. */
#define PATIENCE_IF_UNMET 16
#define PATIENCE_IF_MET 2
#define PATIENCE_OF_SWEEPS 1

struct solving {
	struct taint taint;
	struct hash_map attempts; /* from a goal's key */
	struct batch sweeps;
	struct speller speller;
	struct site_uses uses;
	struct unfinished unfinished;
	struct seed_list unsolved[SEED_RANKS];
	size_t seeds_listed;
	struct batch batch;
	const struct stage_context *context; /* these two are of the turn under way */
	struct stage_results *results;
	/* Constants that the batch under way writes into the input, by rising place in the trace.
	 */
	struct written_constant {
		size_t place;
		struct snippet text;
	} constants[MAX_CANDIDATES];
	size_t constant_count;
	size_t trailer_size;   /* of the last rejected seed */
	size_t checksum_count; /* as the last turn left it */
};

/* One site may compare with many things, as a loop over a table does. */
static uint64_t key_of(const struct goal *goal)
{
	const struct comparison *comparison = goal_comparison(goal);
	size_t other = goal->sides[0].count > 0;
	uint64_t value = comparison->kind == COMPARISON_STRINGS
	                         ? bytes_hash(operand_text_view(&comparison->texts[other]), 0)
	                         : comparison->operands[other];
	bool is_fixed = goal->sides[other].count == 0 && !comparison_is_order(comparison);
	return hash_of_four(comparison->site, is_fixed ? value : 0, comparison->outcome,
	                    goal->taint->trace.end == TRACE_ACCEPTED);
}

static bool is_due(struct solving *solving, uint64_t key, size_t patience)
{
	if (solving->attempts.count == MAX_COUNTED_GOALS)
		hash_map_finish(&solving->attempts);
	uint64_t *attempts = hash_map_at(&solving->attempts, key);
	bool due =
		rng_one_in(solving->context->rng, 1 + *attempts * *attempts / patience / patience);
	*attempts += due;
	return due;
}

static void note_constant(struct solving *solving, const struct goal *goal)
{
	struct snippet constant = solutions_constant(goal);
	if (constant.size == 0)
		return;
	ADD_RESULT(solving->results, RESULT_CONSTANT, .text = snippet_view(&constant));
	if (solving->constant_count < MAX_CANDIDATES)
		solving->constants[solving->constant_count++] =
			(struct written_constant){ goal->place, constant };
}

static void write_for_goal(struct solving *solving, const struct goal *goal, struct batch *batch)
{
	const struct taint *taint = goal->taint;
	const struct comparison *comparison = goal_comparison(goal);
	enum standing standing = taint->trace.end == TRACE_ACCEPTED            ? STANDING_VALID
	                         : goal->place < taint->trace.before_complaint ? STANDING_QUIET
	                                                                       : STANDING_ANY;
	bool is_met = features_know_another_way(&solving->context->tracing->features, comparison,
	                                        standing);
	if (!is_due(solving, key_of(goal), is_met ? PATIENCE_IF_MET : PATIENCE_IF_UNMET))
		return;
	solutions_write(goal, false, batch);
	note_constant(solving, goal);
	size_t byte;
	if (solving->sweeps.count < MAX_SWEEPS * 256 && solutions_need_sweep(goal, &byte) &&
	    is_due(solving, hash_of_four(comparison->site, 1, 2, standing), PATIENCE_OF_SWEEPS))
		solutions_write_sweep(goal, byte, &solving->sweeps);
}

/* A constant is a token once it has made a comparison go another way. */
static void on_solution(void *context, const struct batch *batch, size_t index,
                        const struct trace *trace)
{
	struct solving *solving = context;
	size_t place = batch->items[index].tag;
	const struct comparison *before = &solving->taint.comparisons[place];
	if (place >= trace->count || trace->comparisons[place].site != before->site ||
	    trace->comparisons[place].outcome == before->outcome)
		return;
	struct bytes text = batch_text(batch, index), old = buffer_view(&solving->taint.text);
	size_t at = bytes_common_start(text, old);
	if (at < text.size && before->kind == COMPARISON_EQUALITY &&
	    trace->comparisons[place].operands[0] == text.data[at])
		speller_add(&solving->speller, text, at, trace, place);
	for (size_t i = 0; i < solving->constant_count; i++) {
		struct bytes constant = snippet_view(&solving->constants[i].text);
		if (solving->constants[i].place != place ||
		    !bytes_contain(batch_text(batch, index), constant))
			continue;
		ADD_RESULT(solving->results, RESULT_MATCH, constant,
		           bytes_slice(text, 0, word_boundary(text, size_min(at, text.size))),
		           .is_strong = is_binary(text));
	}
}

static void explore(struct solving *solving, struct batch *batch)
{
	const struct stage_context *context = solving->context;
	struct tracing *tracing = context->tracing;
	const struct taint *taint = &solving->taint;
	struct bytes text = buffer_view(&taint->text);
	struct goal goals[MAX_LAST_GOALS];
	solving->constant_count = 0;
	batch_clear(&solving->sweeps);
	for (size_t i = 0, count = advance_last_goals(taint, goals);
	     i < count && taint->trace.end != TRACE_ACCEPTED; i++) {
		solutions_write(&goals[i], true, batch);
		note_constant(solving, &goals[i]);
	}
	solutions_write_sizes(taint, context->query->room, batch);
	for (size_t at = 0; at < taint->influence_count && batch->count < MAX_CANDIDATES;) {
		struct goal goal = { taint, .place = taint->influences[at].comparison };
		taint_next(taint, &at, goal.sides);
		write_for_goal(solving, &goal, batch);
	}
	tracing_run(tracing, batch, &text, (struct trace_listener){ on_solution, solving });
	speller_run(&solving->speller, tracing, solving->results);
	/* Messages show too little to tell which candidates have got anywhere. */
	if (!tracing_sees_blocks(context->tracing))
		query_explore(context->query, batch);
	if (tracing->checksums.count > 0)
		tracing_run(tracing, &solving->sweeps, &text, (struct trace_listener){ 0 });
	query_seek_valid(context->query, &solving->sweeps);
}

/* A checksum covers records of every kind alike, so it tells nothing of a byte. */
static void assign_roles(struct seed *seed, const struct taint *taint,
                         const struct checksums *checksums)
{
	free(seed->roles);
	seed->roles = alloc_zeroed(seed->text.size + 1, sizeof *seed->roles);
	for (size_t i = 0; i < taint->influence_count; i++) {
		const struct influence *influence = &taint->influences[i];
		const struct comparison *comparison = &taint->comparisons[influence->comparison];
		if (influence->byte > seed->text.size ||
		    checksums_know(checksums, comparison->site))
			continue;
		struct byte_role *role = &seed->roles[influence->byte];
		role->site = role->site ? role->site : comparison->site + 1;
		role->is_number |= comparison->kind != COMPARISON_STRINGS &&
		                   !comparison->is_constant &&
		                   labs(influence->move) == labs(influence->step);
	}
}

/* What one rejected seed lacks, such as a table or an end mark, another may have. */
static void join(const struct stage_context *context, const struct seed *seed, struct batch *batch)
{
	batch_clear(batch);
	for (size_t i = 0; i < JOINS; i++) {
		records_join(context->corpus, seed, context->rng, &batch->text);
		if (batch_open_text(batch).size > 0)
			batch_end(batch, 0);
	}
	tracing_run(context->tracing, batch, &NO_BYTES, (struct trace_listener){ 0 });
}

static void list_unsolved(struct solving *solving, struct seed *seed)
{
	seed->is_solved = false;
	if (seed->text.size <= SHORT_INPUT_BYTES && !seed->is_for_text)
		seed_list_add(&solving->unsolved[seed->rank], seed);
}

/* Favours the better ranks. NULL if none is left. */
static struct seed *pick_unsolved(struct solving *solving, struct rng *rng)
{
	for (;;) {
		struct seed_list *list = NULL;
		for (size_t rank = 0;
		     rank < SEED_RANKS && (!list || rng_one_in(rng, ODDS_OF_NEXT_RANK)); rank++)
			list = solving->unsolved[rank].count > 0 ? &solving->unsolved[rank] : list;
		if (!list)
			return NULL;
		size_t index = rng_below(rng, list->count);
		if (!list->items[index]->is_solved)
			return list->items[index];
		list->items[index] = list->items[--list->count];
	}
}

struct contest {
	const struct features *features;
	struct seed *seeds[CONTESTANTS];
	struct seed *best;
	double best_value;
};

static void on_contestant(void *context, const struct batch *batch, size_t index,
                          const struct trace *trace)
{
	(void)batch, (void)trace;
	struct contest *contest = context;
	struct seed *seed = contest->seeds[index];
	double value = features_promise(contest->features) /
	               ((double)(seed->text.size + PLAIN_BYTES) * (1 + seed->novelty.slowness));
	if (!contest->best || value > contest->best_value) {
		contest->best = seed;
		contest->best_value = value;
	}
}

/* Solving takes hundreds of runs, so it pays to trace a few seeds and take the most promising. */
static struct seed *choose_seed(struct solving *solving, struct batch *batch)
{
	const struct stage_context *context = solving->context;
	struct contest contest = { &context->tracing->features, .best = NULL };
	/* A long sample is in no contest, but only solving it may show a checksum. */
	const struct seed_list *samples = &context->corpus->samples;
	struct seed *sample =
		samples->count ? samples->items[rng_below(context->rng, samples->count)] : NULL;
	if (sample && !sample->is_solved && tracing_sees_blocks(context->tracing) &&
	    rng_below(context->rng, sample->text.size + 1) < SHORT_INPUT_BYTES)
		return sample;
	/* Promise is only a guess, so now and then any seed has its turn. */
	if (tracing_sees_blocks(context->tracing) && rng_one_in(context->rng, ODDS_OF_ANY_SEED))
		return corpus_pick(context->corpus, 50, context->rng);
	while (batch->count < CONTESTANTS) {
		struct seed *seed = pick_unsolved(solving, context->rng);
		if (!seed && tracing_sees_blocks(context->tracing))
			seed = corpus_pick(context->corpus, 50, context->rng);
		if (!seed)
			return NULL;
		contest.seeds[batch->count] = seed;
		batch_add_text(batch, buffer_view(&seed->text), 0);
	}
	tracing_run(context->tracing, batch, NULL,
	            (struct trace_listener){ on_contestant, &contest });
	batch_clear(batch);
	return contest.best ? contest.best : contest.seeds[0];
}

/* A turn cannot be broken off, so a slow seed waits until it would at most double the work so far.
 * In a text format, the other stages get more from the first runs. */
static bool can_afford(const struct stage_context *context, const struct seed *seed)
{
	double spent = tracing_spent(context->tracing);
	return (double)seed->novelty.slowness * RUNS_PER_TURN <=
	       (corpus_has_text(context->corpus) ? spent * SHARE_IN_TEXT : spent + AFFORDABLE_RUNS);
}

static bool solve_run(void *opaque, const struct stage_context *context,
                      struct stage_results *results)
{
	struct solving *solving = opaque;
	struct batch *batch = &solving->batch;
	solving->context = context;
	solving->results = results;
	batch_clear(batch);
	for (; solving->seeds_listed < context->corpus->all.count; solving->seeds_listed++)
		list_unsolved(solving, context->corpus->all.items[solving->seeds_listed]);
	struct tracing *tracing = context->tracing;
	struct rng *rng = context->rng;
	struct seed *seed = choose_seed(solving, batch);
	if (!seed || !can_afford(context, seed))
		return false;
	/* Runs are better spent on a new seed than on a dead end. */
	bool has_time = tracing_sees_blocks(context->tracing) &&
	                solving->unsolved[SEED_MAJOR].count <= FEW_SEEDS;
	if (has_time && seed->is_solved &&
	    unfinished_retry(&solving->unfinished, tracing, context->corpus, &solving->taint, rng))
		return true;
	if (!is_valid(seed->answer))
		advance(tracing, &solving->taint,
		        buffer_view(seed->untrimmed.size && !seed->is_solved ? &seed->untrimmed
		                                                             : &seed->text),
		        !seed->is_solved || rng_one_in(rng, 2) ? &seed->novelty : NULL, has_time,
		        rng);
	seed->is_solved = true;

	struct buffer padded = { 0 };
	struct bytes text = buffer_view(&seed->text);
	/* No byte can be added to a valid input, so it cannot show its trailer itself. */
	if (!is_valid(seed->answer))
		solving->trailer_size = solving->taint.trailer_size;
	seed->trailer_size = (uint32_t)size_min(text.size, solving->trailer_size);
	size_t body_size = seed_body_size(seed);
	buffer_append(&padded, bytes_slice(text, 0, body_size));
	if (seed->answer.index >= text.size && body_size == text.size)
		advance_pad(tracing, &padded, rng);
	/* This shows what the target would make of one more byte. */
	if (padded.size == body_size && seed->answer.index >= text.size && !is_valid(seed->answer))
		buffer_append_byte(&padded, 0);
	buffer_append(&padded, bytes_from(text, body_size));
	if (!query_allows(context->query, buffer_view(&padded)))
		padded.size = seed->text.size;
	if (taint_measure(&solving->taint, tracing, buffer_view(&padded), 0, TAINTED_BYTES, rng)) {
		features_read(&tracing->features, &solving->taint.trace);
		features_count_as_solved(&tracing->features);
		site_uses_review(&solving->uses, &solving->taint, &context->tracing->observer);
		if (!seed->roles)
			ADD_RESULT(results, RESULT_ROLES, .key = seed->number);
		assign_roles(seed, &solving->taint, &tracing->checksums);
		explore(solving, batch);
		if (!is_valid(seed->answer))
			join(context, seed, batch);
	}
	buffer_finish(&padded);
	/* What lies behind a checksum has been hidden from every taint so far. */
	if (tracing->checksums.count > solving->checksum_count) {
		for (size_t i = 0; i < context->corpus->all.count; i++)
			if (context->corpus->all.items[i]->is_solved)
				list_unsolved(solving, context->corpus->all.items[i]);
		features_forget_solving(&tracing->features);
		hash_map_finish(&solving->attempts);
	}
	solving->checksum_count = tracing->checksums.count;
	return true;
}

static void solve_finish(void *state)
{
	struct solving *solving = state;
	taint_finish(&solving->taint);
	hash_map_finish(&solving->attempts);
	batch_finish(&solving->sweeps);
	batch_finish(&solving->batch);
	for (size_t rank = 0; rank < SEED_RANKS; rank++)
		free(solving->unsolved[rank].items);
	speller_finish(&solving->speller);
	unfinished_finish(&solving->unfinished);
	site_uses_finish(&solving->uses);
}

const struct stage solve_stage = {
	.name = "solve",
	.shares = { 1, 50 },
	.state_size = sizeof(struct solving),
	.run = solve_run,
	.finish = solve_finish,
};
