/* paper.c: the algorithm of "Fuzzing with Fast Failure Feedback", section 3.
 *
 * A walk appends one untried symbol at a time. To fill batches, a walk asks about several symbols
 * for one position at once, and each walk that ends makes room for one more beside it. The first
 * walk runs alone and tries no symbol twice on its way forward, so where feedback is immediate it
 * keeps the paper's bound of |alphabet| x length runs.
 *
 * The paper's algorithm ends at a valid input. A walk here first sweeps the symbols left at that
 * position, where more valid inputs are likeliest, and then goes on from the first or starts again.
 */
#include "base/alloc.h"
#include "search/baseline.h"
#include <stdlib.h>

#define LONE_WALK_WIDTH 32 /* symbols asked at once; shared out as walks are added */
#define RESTART_AFTER_VALID_ONE_IN 8

/* The symbols tried at one position are the first `tried` of a random order, which visits
 * first, first + stride, ... and then, if widened, pairs of symbols, triples and so on. */
struct position {
	size_t offset; /* of the symbol in the text */
	uint64_t tried;
	uint32_t symbol_count;
	uint32_t first;
	uint32_t stride;
	bool widened;
};

struct walk {
	struct buffer text;
	struct position *positions; /* the last one is being filled */
	size_t depth;
	size_t capacity;
	bool is_sweeping; /* the last position's latest try was valid */
	uint64_t swept;   /* tries beyond that one, which stay untried for backtracking */
	bool ignores_indexes;
	bool skipped_some; /* so running out of symbols does not prove that nothing is left */
	size_t asked;      /* in the batch under way */
};

struct paper_search {
	struct baseline baseline;
	struct walk walks[SEARCH_BATCH];
	size_t walk_count;
	size_t ended_walks;
	bool exhausted;
	struct buffer texts[SEARCH_BATCH];
};

static size_t greatest_common_divisor(size_t a, size_t b)
{
	while (b) {
		size_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

static void open_position(struct baseline *baseline, struct walk *walk)
{
	size_t count = baseline->symbols.count;
	size_t stride = 1 + rng_below(&baseline->rng, count);
	while (greatest_common_divisor(stride, count) != 1)
		stride++;
	walk->positions = alloc_reserve(walk->positions, &walk->capacity, walk->depth + 1,
	                                sizeof *walk->positions);
	walk->positions[walk->depth++] = (struct position){
		.offset = walk->text.size,
		.symbol_count = (uint32_t)count,
		.first = (uint32_t)rng_below(&baseline->rng, count),
		.stride = (uint32_t)stride,
	};
}

static void start_walk(struct baseline *baseline, struct walk *walk)
{
	walk->text.size = 0;
	walk->depth = 0;
	walk->skipped_some = false;
	buffer_append(&walk->text, baseline->setup->options.prefix);
	open_position(baseline, walk);
}

static void restart_walk(struct paper_search *search, struct walk *walk)
{
	search->ended_walks++;
	start_walk(&search->baseline, walk);
}

static uint64_t choices_left(const struct baseline *baseline, const struct position *position)
{
	uint64_t sequences = position->symbol_count;
	uint64_t total = sequences;
	for (unsigned n = 2; position->widened && n <= baseline->setup->options.overapprox; n++) {
		sequences *= position->symbol_count;
		total += sequences;
	}
	return total - position->tried;
}

/* Appends the position's choice of that rank: a number in bijective base symbol_count. */
static void append_choice(const struct baseline *baseline, const struct position *position,
                          uint64_t rank, struct buffer *text)
{
	uint64_t count = position->symbol_count;
	for (uint64_t rest = rank + 1; rest > 0; rest = (rest - 1) / count) {
		uint64_t symbol = (position->first + (rest - 1) * position->stride) % count;
		buffer_append(text, baseline->symbols.items[symbol]);
	}
}

/* Drops symbols until a position has something left to try. */
static void backtrack(struct paper_search *search, struct walk *walk)
{
	while (walk->depth > 0 &&
	       choices_left(&search->baseline, &walk->positions[walk->depth - 1]) == 0)
		walk->depth--;
	if (walk->depth > 0) {
		walk->text.size = walk->positions[walk->depth - 1].offset;
		return;
	}
	/* The paper gives up here. If indexes led past some symbols, they may have been too early.
	 */
	search->exhausted |= !walk->skipped_some;
	walk->ignores_indexes = true;
	restart_walk(search, walk);
}

/* Writes the walk's next candidates, up to `width`, and stops before one that is too long. */
static void propose(struct paper_search *search, struct walk *walk, size_t width,
                    struct buffer *texts)
{
	const struct baseline *baseline = &search->baseline;
	struct position *position = &walk->positions[walk->depth - 1];
	for (walk->asked = 0; walk->asked < size_min(width, choices_left(baseline, position));) {
		struct buffer *text = &texts[walk->asked];
		buffer_set(text, buffer_view(&walk->text));
		append_choice(baseline, position, position->tried + walk->asked, text);
		if (text->size <= baseline->setup->options.max_len)
			walk->asked++;
		else if (walk->asked == 0)
			position->tried++;
		else
			break;
	}
}

static uint64_t left_to_sweep(const struct walk *walk)
{
	const struct position *position = &walk->positions[walk->depth - 1];
	uint64_t done = position->tried + walk->swept;
	return done < position->symbol_count ? position->symbol_count - done : 0;
}

static void propose_sweep(const struct baseline *baseline, struct walk *walk, size_t width,
                          struct buffer *texts)
{
	const struct position *position = &walk->positions[walk->depth - 1];
	for (walk->asked = 0; walk->asked < width && left_to_sweep(walk) > 0; walk->swept++) {
		struct buffer *text = &texts[walk->asked];
		buffer_set(text, buffer_view(&walk->text));
		append_choice(baseline, position, position->tried + walk->swept, text);
		walk->asked += text->size <= baseline->setup->options.max_len;
	}
}

/* Goes back to the symbol that holds the reported index. Returns whether that dropped any. */
static bool cut_to_index(struct walk *walk, size_t index)
{
	size_t depth = walk->depth;
	while (walk->depth > 1 && walk->positions[walk->depth - 1].offset > index)
		walk->depth--;
	walk->positions[walk->depth - 1].widened = true;
	walk->skipped_some |= walk->depth < depth;
	return walk->depth < depth;
}

/* Keeps the symbol that was tried last. */
static void advance(struct paper_search *search, struct walk *walk)
{
	struct baseline *baseline = &search->baseline;
	const struct position *position = &walk->positions[walk->depth - 1];
	append_choice(baseline, position, position->tried - 1, &walk->text);
	if (walk->text.size >= baseline->setup->options.max_len)
		restart_walk(search, walk);
	else
		open_position(baseline, walk);
}

static void end_sweep_if_done(struct paper_search *search, struct walk *walk)
{
	if (left_to_sweep(walk) > 0)
		return;
	walk->is_sweeping = false;
	if (rng_one_in(&search->baseline.rng, RESTART_AFTER_VALID_ONE_IN))
		restart_walk(search, walk);
	else
		advance(search, walk);
}

/* Takes the verdicts in order, as if asked one by one. Those after a move stay untried. */
static void follow_verdicts(struct paper_search *search, struct walk *walk,
                            const struct verdict *verdicts)
{
	if (walk->is_sweeping) {
		end_sweep_if_done(search, walk);
		return;
	}
	for (size_t i = 0; i < walk->asked; i++) {
		enum verdict_kind kind = verdicts[i].kind;
		walk->positions[walk->depth - 1].tried++;
		if (kind == VERDICT_COMPLETE) {
			walk->is_sweeping = true;
			walk->swept = walk->asked - i - 1;
			end_sweep_if_done(search, walk);
			return;
		}
		if (kind == VERDICT_INCOMPLETE) {
			advance(search, walk);
			return;
		}
		if (kind == VERDICT_INCORRECT && !walk->ignores_indexes &&
		    verdicts[i].index != VERDICT_NO_INDEX && cut_to_index(walk, verdicts[i].index))
			break;
	}
	backtrack(search, walk);
}

static enum search_state paper_step(void *state)
{
	struct paper_search *search = state;
	if (!baseline_validate_offered(&search->baseline))
		return SEARCH_STOPPED;
	while (search->walk_count < size_min(search->ended_walks + 1, SEARCH_BATCH))
		start_walk(&search->baseline, &search->walks[search->walk_count++]);

	size_t width = size_max(1, LONE_WALK_WIDTH / search->walk_count);
	size_t count = 0;
	for (size_t i = 0; i < search->walk_count; i++) {
		if (search->walks[i].is_sweeping)
			propose_sweep(&search->baseline, &search->walks[i], width,
			              search->texts + count);
		else
			propose(search, &search->walks[i], width, search->texts + count);
		count += search->walks[i].asked;
	}
	struct bytes inputs[SEARCH_BATCH];
	struct verdict verdicts[SEARCH_BATCH];
	for (size_t i = 0; i < count; i++)
		inputs[i] = buffer_view(&search->texts[i]);
	if (!baseline_validate(&search->baseline, inputs, count, verdicts))
		return SEARCH_STOPPED;

	for (size_t i = 0, done = 0; i < search->walk_count; done += search->walks[i++].asked)
		follow_verdicts(search, &search->walks[i], verdicts + done);
	return search->exhausted ? SEARCH_EXHAUSTED : SEARCH_GOING;
}

static void *paper_create(const struct search_setup *setup, struct error *err)
{
	(void)err;
	struct paper_search *search = alloc_zeroed(1, sizeof *search);
	baseline_init(&search->baseline, setup);
	return search;
}

static void paper_destroy(void *state)
{
	struct paper_search *search = state;
	for (size_t i = 0; i < SEARCH_BATCH; i++) {
		buffer_finish(&search->walks[i].text);
		free(search->walks[i].positions);
		buffer_finish(&search->texts[i]);
	}
	baseline_finish(&search->baseline);
	free(search);
}

const struct strategy_type paper_strategy = {
	paper_create, paper_destroy, paper_step, baseline_offer_input, baseline_offer_token,
};
