/* solve.c: take a seed, complete it if it is rejected, and make its comparisons go the other way.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "search/guided/complete.h"
#include "search/guided/records.h"
#include "search/guided/site_uses.h"
#include "search/guided/spell.h"
#include "search/guided/unfinished.h"
#include "search/moves/move.h"

#define MAX_CANDIDATES 512
#define CONTESTANTS 8
#define TAINTED_BYTES 192
#define JOINS 96
#define ODDS_OF_ANY_SEED 6
#define FEW_SEEDS 16
#define PLAIN_BYTES 32
#define MAX_SWEEPS 2
#define RUNS_PER_TURN 2000    /* roughly */
#define AFFORDABLE_RUNS 50000 /* at any time */
#define MAX_COUNTED_GOALS 200000
/* How often a goal is tried before its chance halves: if it has never been met, and if it has. */
#define PATIENCE_IF_UNMET 16
#define PATIENCE_IF_MET 2
#define PATIENCE_OF_SWEEPS 1

struct solving {
	struct taint taint;
	struct hash_map attempts; /* from a goal's key */
	struct slate sweeps;
	struct speller speller;
	struct site_uses uses;
	struct unfinished unfinished;
	struct knowledge *knowledge;
	/* Constants that the slate under way writes into the input, by rising place in the trace.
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
	return fact_key(comparison->site, is_fixed ? value : 0, comparison->outcome,
	                goal->taint->trace.end == TRACE_ACCEPTED);
}

static bool is_due(struct solving *solving, uint64_t key, size_t patience)
{
	if (solving->attempts.count == MAX_COUNTED_GOALS)
		hash_map_finish(&solving->attempts);
	uint64_t *attempts = hash_map_at(&solving->attempts, key);
	bool due = rng_one_in(&solving->knowledge->rng,
	                      1 + *attempts * *attempts / patience / patience);
	*attempts += due;
	return due;
}

static void note_constant(struct solving *solving, const struct goal *goal)
{
	struct snippet constant = solutions_constant(goal);
	if (constant.size == 0)
		return;
	feedback_add_constant(solving->knowledge, snippet_view(&constant));
	if (solving->constant_count < MAX_CANDIDATES)
		solving->constants[solving->constant_count++] =
			(struct written_constant){ goal->place, constant };
}

static void write_for_goal(struct solving *solving, const struct goal *goal, struct slate *slate)
{
	const struct taint *taint = goal->taint;
	const struct comparison *comparison = goal_comparison(goal);
	enum standing standing = taint->trace.end == TRACE_ACCEPTED            ? STANDING_VALID
	                         : goal->place < taint->trace.before_complaint ? STANDING_QUIET
	                                                                       : STANDING_ANY;
	bool is_met = features_know_another_way(&solving->knowledge->feedback.tracing.features,
	                                        comparison, standing);
	if (!is_due(solving, key_of(goal), is_met ? PATIENCE_IF_MET : PATIENCE_IF_UNMET))
		return;
	solutions_write(goal, false, slate);
	note_constant(solving, goal);
	size_t byte;
	if (solving->sweeps.count < MAX_SWEEPS * 256 && solutions_need_sweep(goal, &byte) &&
	    is_due(solving, fact_key(comparison->site, 1, 2, standing), PATIENCE_OF_SWEEPS))
		solutions_write_sweep(goal, byte, &solving->sweeps);
}

/* A constant is a token once it has made a comparison go another way. */
static void on_solution(void *context, const struct slate *slate, size_t index,
                        const struct trace *trace)
{
	struct solving *solving = context;
	size_t place = slate->items[index].tag;
	const struct comparison *before = &solving->taint.comparisons[place];
	if (place >= trace->count || trace->comparisons[place].site != before->site ||
	    trace->comparisons[place].outcome == before->outcome)
		return;
	struct bytes text = slate_text(slate, index), old = buffer_view(&solving->taint.text);
	size_t at = bytes_common_start(text, old);
	if (at < text.size && before->kind == COMPARISON_EQUALITY &&
	    trace->comparisons[place].operands[0] == text.data[at])
		speller_add(&solving->speller, text, at, trace, place);
	for (size_t i = 0; i < solving->constant_count; i++) {
		struct bytes constant = snippet_view(&solving->constants[i].text);
		if (solving->constants[i].place != place ||
		    !bytes_contain(slate_text(slate, index), constant))
			continue;
		feedback_add_token(solving->knowledge, constant);
	}
}

static void explore(struct solving *solving, struct slate *slate)
{
	struct knowledge *knowledge = solving->knowledge;
	struct tracing *tracing = &knowledge->feedback.tracing;
	const struct taint *taint = &solving->taint;
	struct bytes text = buffer_view(&taint->text);
	struct goal goals[MAX_LAST_GOALS];
	solving->constant_count = 0;
	slate_clear(&solving->sweeps);
	for (size_t i = 0, count = complete_last_goals(taint, goals);
	     i < count && taint->trace.end != TRACE_ACCEPTED; i++) {
		solutions_write(&goals[i], true, slate);
		note_constant(solving, &goals[i]);
	}
	solutions_write_sizes(taint, knowledge->asker.room, slate);
	for (size_t at = 0; at < taint->influence_count && slate->count < MAX_CANDIDATES;) {
		struct goal goal = { taint, .place = taint->influences[at].comparison };
		taint_next(taint, &at, goal.sides);
		write_for_goal(solving, &goal, slate);
	}
	tracing_run(tracing, slate, &text, (struct trace_listener){ on_solution, solving });
	speller_run(&solving->speller, tracing);
	feedback_add_words(knowledge, &solving->speller.words);
	/* Messages show too little to tell which candidates have got anywhere. */
	if (!feedback_sees_blocks(knowledge))
		asker_ask(&knowledge->asker, slate);
	if (tracing->checksums.count > 0)
		tracing_run(tracing, &solving->sweeps, &text, (struct trace_listener){ 0 });
	asker_ask(&knowledge->asker, &solving->sweeps);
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
static void join(struct knowledge *knowledge, const struct seed *seed, struct slate *slate)
{
	slate_clear(slate);
	for (size_t i = 0; i < JOINS; i++) {
		records_join(&knowledge->feedback.seeds, seed, &knowledge->rng, &slate->text);
		if (slate_open_text(slate).size > 0)
			slate_end(slate, 0);
	}
	tracing_run(&knowledge->feedback.tracing, slate, &NO_BYTES, (struct trace_listener){ 0 });
}

struct contest {
	const struct features *features;
	struct seed *seeds[CONTESTANTS];
	struct seed *best;
	double best_value;
};

static void on_contestant(void *context, const struct slate *slate, size_t index,
                          const struct trace *trace)
{
	(void)slate, (void)trace;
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
static struct seed *choose_seed(struct knowledge *knowledge, struct slate *slate)
{
	struct feedback *feedback = &knowledge->feedback;
	struct contest contest = { &feedback->tracing.features, .best = NULL };
	/* A long sample is in no contest, but only solving it may show a checksum. */
	const struct seed_list *samples = &feedback->seeds.samples;
	struct seed *sample =
		samples->count ? samples->items[rng_below(&knowledge->rng, samples->count)] : NULL;
	if (sample && !sample->is_solved && feedback_sees_blocks(knowledge) &&
	    rng_below(&knowledge->rng, sample->text.size + 1) < SEARCH_SHORT_BYTES)
		return sample;
	/* Promise is only a guess, so now and then any seed has its turn. */
	if (feedback_sees_blocks(knowledge) && rng_one_in(&knowledge->rng, ODDS_OF_ANY_SEED))
		return seeds_pick(&feedback->seeds, 50, &knowledge->rng);
	while (slate->count < CONTESTANTS) {
		struct seed *seed = seeds_pick_unsolved(&feedback->seeds, &knowledge->rng);
		if (!seed && feedback_sees_blocks(knowledge))
			seed = seeds_pick(&feedback->seeds, 50, &knowledge->rng);
		if (!seed)
			return NULL;
		contest.seeds[slate->count] = seed;
		slate_add(slate, buffer_view(&seed->text), NO_BYTES, NO_BYTES, 0);
	}
	tracing_run(&feedback->tracing, slate, NULL,
	            (struct trace_listener){ on_contestant, &contest });
	slate_clear(slate);
	return contest.best ? contest.best : contest.seeds[0];
}

/* A turn cannot be broken off, so a slow seed waits until it would at most double the work so far.
 */
static bool can_afford(const struct knowledge *knowledge, const struct seed *seed)
{
	return (double)seed->novelty.slowness * RUNS_PER_TURN <=
	       feedback_spent(knowledge) + AFFORDABLE_RUNS;
}

static bool solve_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	struct solving *solving = state;
	struct tracing *tracing = &knowledge->feedback.tracing;
	struct rng *rng = &knowledge->rng;
	struct seed *seed = choose_seed(knowledge, slate);
	if (!seed || !can_afford(knowledge, seed))
		return false;
	solving->knowledge = knowledge;
	/* Runs are better spent on a new seed than on a dead end. */
	bool has_time = feedback_sees_blocks(knowledge) &&
	                knowledge->feedback.seeds.unsolved[SEED_PROMISING].count <= FEW_SEEDS;
	if (has_time && seed->is_solved &&
	    unfinished_retry(&solving->unfinished, &knowledge->feedback, &solving->taint, rng))
		return true;
	if (!is_valid(seed->answer))
		complete(tracing, &solving->taint,
		         buffer_view(seed->untrimmed.size ? &seed->untrimmed : &seed->text),
		         !seed->is_solved || rng_one_in(rng, 2) ? &seed->novelty : NULL, has_time,
		         rng);
	seeds_note_solved(&knowledge->feedback.seeds, seed);

	struct buffer padded = { 0 };
	struct bytes text = buffer_view(&seed->text);
	/* No byte can be added to a valid input, so it cannot show its trailer itself. */
	if (!is_valid(seed->answer))
		solving->trailer_size = solving->taint.trailer_size;
	seed->trailer_size = (uint32_t)size_min(text.size, solving->trailer_size);
	size_t body_size = seed_body_size(seed);
	buffer_append(&padded, bytes_slice(text, 0, body_size));
	if (seed->answer.index >= text.size && body_size == text.size)
		complete_pad(tracing, &padded, rng);
	/* This shows what the target would make of one more byte. */
	if (padded.size == body_size && seed->answer.index >= text.size && !is_valid(seed->answer))
		buffer_append_byte(&padded, 0);
	buffer_append(&padded, bytes_slice(text, body_size, text.size));
	if (!asker_allows(&knowledge->asker, buffer_view(&padded)))
		padded.size = seed->text.size;
	if (taint_measure(&solving->taint, tracing, buffer_view(&padded), 0, TAINTED_BYTES, rng)) {
		features_read(&tracing->features, &solving->taint.trace);
		features_count_as_solved(&tracing->features);
		site_uses_review(&solving->uses, &solving->taint,
		                 &knowledge->setup->options.observer);
		assign_roles(seed, &solving->taint, &tracing->checksums);
		explore(solving, slate);
		if (!is_valid(seed->answer))
			join(knowledge, seed, slate);
	}
	buffer_finish(&padded);
	/* What lies behind a checksum has been hidden from every taint so far. */
	if (tracing->checksums.count > solving->checksum_count) {
		seeds_reopen(&knowledge->feedback.seeds);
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
	slate_finish(&solving->sweeps);
	speller_finish(&solving->speller);
	unfinished_finish(&solving->unfinished);
	site_uses_finish(&solving->uses);
}

const struct move solve_move = {
	.name = "solve",
	.share = 1,
	.share_when_observed = 50,
	.state_size = sizeof(struct solving),
	.play = solve_play,
	.finish = solve_finish,
};
