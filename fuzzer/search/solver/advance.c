#include "search/solver/advance.h"

#include "base/alloc.h"
#include "base/observation.h"
#include "search/solver/stretch.h"

#define MAX_STEPS 24
#define BYTES_PER_REPEAT 16
#define DETOURS 2
#define SWEPT_GOALS 2
#define MAX_LEFT_OVER_BYTES 8
#define TAINTED_BYTES 64
/* A step mostly concerns what was read last, so the bytes far before that are tried only when it
 * gets nowhere without them. */
#define NEAR_BYTES 24

/* Finds the candidate that gets furthest; of equals, any of the shortest. */
struct race {
	const struct tracing *tracing;
	const struct novelty *novelty; /* that it must have; may be NULL */
	struct rng *rng;
	size_t progress; /* to beat */
	size_t winner;   /* SIZE_MAX if there is none */
	size_t ties;
	uint32_t site;  /* that it must reach, plus one */
	size_t detours; /* how often it may yet leave a dead end by a step that is no progress */
	bool takes_any;
	bool stretches;
	const struct goal *last_goal; /* of the text that they are variants of; may be NULL */
	struct batch sequels;
};

/* A candidate may end at the same check with another value wanted of the same field, as when its
 * records are whole at last and only their count is wrong. That shows as no progress, so the field
 * is set at once. */
static void write_sequel(struct race *race, struct bytes text, const struct trace *trace)
{
	const struct goal *goal = race->last_goal;
	const struct comparison *old = goal_comparison(goal);
	size_t side = goal->sides[0].count == 0, place = trace->before_complaint;
	struct influences field = goal->sides[side];
	while (place > 0 && trace->comparisons[place - 1].site != old->site)
		place--;
	if (place == 0 || old->kind != COMPARISON_EQUALITY || old->is_constant ||
	    bytes_common_start(text, buffer_view(&goal->taint->text)) <=
	            field.items[field.count - 1].byte)
		return;
	struct comparison now = trace->comparisons[place - 1];
	struct taint variant = { { .data = (uint8_t *)text.data, .size = text.size },
		                 .comparisons = &now };
	struct goal sequel = { &variant, .place = 0 };
	sequel.sides[side] = field;
	if (now.operands[side] == old->operands[side] &&
	    now.operands[!side] != old->operands[!side] && now.outcome == old->outcome)
		solutions_write(&sequel, false, &race->sequels);
}

/* Length counts against an input, or any loop that skips junk would lead it on. */
static size_t net_progress(size_t progress, size_t size)
{
	return progress * BYTES_PER_REPEAT + RUN_MAX_INPUT_BYTES - size;
}

static void on_runner(void *context, const struct batch *batch, size_t index,
                      const struct trace *trace)
{
	struct race *race = context;
	const struct features *features = &race->tracing->features;
	if (trace->end == TRACE_CUT_SHORT ||
	    (race->site && !features_reach(features, race->site - 1)) ||
	    (race->novelty && features_count_of(features, race->novelty) == 0))
		return;
	size_t size = batch_text(batch, index).size;
	if (race->last_goal)
		write_sequel(race, batch_text(batch, index), trace);
	size_t progress = trace->end == TRACE_ACCEPTED ? SIZE_MAX
	                  : race->takes_any            ? 1 + rng_below(race->rng, UINT16_MAX)
	                                    : net_progress(features_progress(features), size);
	bool is_tie = progress == race->progress && race->winner != SIZE_MAX;
	size_t best_size = is_tie ? batch_text(batch, race->winner).size : 0;
	if (progress > race->progress || size < best_size)
		race->ties = 0;
	else if (!is_tie || size > best_size)
		return;
	race->progress = progress;
	if (rng_one_in(race->rng, ++race->ties))
		race->winner = index;
}

static void run_race(struct tracing *tracing, struct race *race, struct batch *batch,
                     struct buffer *text)
{
	struct bytes original = buffer_view(text);
	race->winner = SIZE_MAX;
	tracing_run(tracing, batch, &original, (struct trace_listener){ on_runner, race });
	if (race->winner == SIZE_MAX)
		return;
	buffer_set(text, batch_text(batch, race->winner));
}

/* Zeros make the least of most binary fields, ones pass where zero is refused, and letters pass
 * for text. */
static void write_padded(struct batch *batch, struct bytes text, struct bytes trailer, size_t room,
                         struct rng *rng)
{
	static const uint8_t fillers[] = { 0, 1, 'L' };
	const size_t sizes[] = { 4, 16 + rng_below(rng, 16), 64 + rng_below(rng, 64),
		                 256 + rng_below(rng, 256) };
	batch_add(batch, text, trailer, NO_BYTES, 0);
	for (size_t i = 0; i < COUNT_OF(fillers) * COUNT_OF(sizes) && text.size < room; i++) {
		size_t size = size_min(sizes[i / COUNT_OF(fillers)], room - text.size);
		batch_write(batch, text);
		buffer_reserve(&batch->text, size);
		memset(batch->text.data + batch->text.size, fillers[i % COUNT_OF(fillers)], size);
		batch->text.size += size;
		batch_add_text(batch, trailer, 0);
	}
}

void advance_pad(struct tracing *tracing, struct buffer *text, struct rng *rng)
{
	struct batch batch = { 0 };
	struct race race = { tracing, NULL, rng, .progress = 0 };
	write_padded(&batch, buffer_view(text), NO_BYTES, tracing->query->room, rng);
	run_race(tracing, &race, &batch, text);
	batch_finish(&batch);
}

size_t advance_last_goals(const struct taint *taint, struct goal goals[MAX_LAST_GOALS])
{
	const struct influence *influences = taint->influences;
	size_t count = 0;
	for (size_t end = taint->influence_count; end > 0 && count < MAX_LAST_GOALS;) {
		uint32_t place = influences[end - 1].comparison;
		while (end > 0 && influences[end - 1].comparison == place)
			end--;
		if (place >= taint->trace.before_complaint)
			continue;
		goals[count] = (struct goal){ taint, .place = place };
		taint_next(taint, &(size_t){ end }, goals[count++].sides);
	}
	return count;
}

static struct influences bytes_of(const struct goal *goal)
{
	return goal->sides[goal->sides[0].count == 0];
}

/* What the target objects to may be that the input goes on at all. */
static void write_cut(struct batch *batch, const struct goal *goal)
{
	struct influences influences = bytes_of(goal);
	struct bytes body = taint_body(goal->taint), trailer = taint_trailer(goal->taint);
	const size_t ends[] = { influences.items[0].byte,
		                influences.items[influences.count - 1].byte + 1 };
	for (size_t i = 0; i < COUNT_OF(ends) && ends[i] < body.size; i++)
		batch_add(batch, bytes_slice(body, 0, ends[i]), trailer, NO_BYTES, 0);
}

/* Replaces the batch by every case of a table of jumps that the run has ended in, if there is one.
 */
static bool write_sweep(struct batch *batch, const struct goal *goals, size_t count)
{
	size_t byte;
	batch_clear(batch);
	for (size_t i = 0; i < size_min(count, SWEPT_GOALS) && batch->count == 0; i++)
		if (goal_comparison(&goals[i])->kind == COMPARISON_INDEX &&
		    solutions_need_sweep(&goals[i], &byte))
			solutions_write_sweep(&goals[i], byte, batch);
	return batch->count > 0;
}

static void complete_for(struct tracing *tracing, struct taint *taint, struct bytes start,
                         struct race race)
{
	struct rng *rng = race.rng;
	struct buffer text = { 0 };
	struct batch batch = { 0 };
	buffer_append(&text, start);
	for (size_t step = 0, from = 0; step < MAX_STEPS && race.progress != SIZE_MAX; step++) {
		if (!taint_measure(taint, tracing, buffer_view(&text), from, TAINTED_BYTES, rng) ||
		    taint->trace.end == TRACE_ACCEPTED)
			break;
		struct goal goals[MAX_LAST_GOALS];
		batch_clear(&batch);
		size_t count = advance_last_goals(taint, goals);
		for (size_t i = 0; i < count; i++) {
			solutions_write(&goals[i], true, &batch);
			write_cut(&batch, &goals[i]);
		}
		solutions_write_sizes(taint, tracing->query->room, &batch);
		struct bytes body = taint_body(taint), trailer = taint_trailer(taint);
		write_padded(&batch, body, trailer, tracing->query->room, rng);
		/* What is left over after the last record may be too short to be compared. */
		for (size_t left = 1; left < size_min(body.size, MAX_LEFT_OVER_BYTES); left++)
			batch_add(&batch, bytes_slice(body, 0, body.size - left), trailer, NO_BYTES,
			          0);
		if (count > 0) {
			const struct goal *goal = &goals[rng_below(rng, 1 + rng_below(rng, count))];
			body.size = size_min(body.size, bytes_of(goal).items[0].byte);
			write_padded(&batch, body, trailer, tracing->query->room, rng);
		}
		race.progress = net_progress(taint->progress, taint->text.size);
		race.last_goal = count > 0 ? goals : NULL;
		run_race(tracing, &race, &batch, &text);
		/* What they are worth, their features will show. */
		tracing_run(tracing, &race.sequels, &NO_BYTES, (struct trace_listener){ 0 });
		batch_clear(&race.sequels);
		race.last_goal = NULL;
		if (race.winner == SIZE_MAX && write_sweep(&batch, goals, count))
			run_race(tracing, &race, &batch, &text);
		if (race.winner == SIZE_MAX && from == 0 && count > 0 && race.stretches) {
			batch_clear(&batch);
			stretch_write(goals, tracing, rng, &batch);
			/* Merely to be a little shorter is not worth these runs. */
			race.progress += BYTES_PER_REPEAT / 2;
			run_race(tracing, &race, &batch, &text);
		}
		if (race.winner == SIZE_MAX && from == 0 && race.detours > 0) {
			race.detours--;
			race.progress = 0;
			race.takes_any = true;
			run_race(tracing, &race, &batch, &text);
			race.takes_any = false;
		}
		if (race.winner == SIZE_MAX && from == 0)
			break;
		size_t changed = bytes_common_start(buffer_view(&text), buffer_view(&taint->text));
		from = race.winner == SIZE_MAX ? 0 : changed - size_min(changed, NEAR_BYTES);
	}
	batch_finish(&batch);
	batch_finish(&race.sequels);
	buffer_finish(&text);
}

void advance(struct tracing *tracing, struct taint *taint, struct bytes start,
             const struct novelty *novelty, bool stretches, struct rng *rng)
{
	complete_for(tracing, taint, start,
	             (struct race){ tracing, novelty && novelty->count ? novelty : NULL, rng,
	                            .stretches = stretches });
}

void advance_through(struct tracing *tracing, struct taint *taint, struct bytes start,
                     uint32_t site, struct rng *rng)
{
	complete_for(tracing, taint, start,
	             (struct race){ tracing, NULL, rng, .site = site + 1, .detours = DETOURS,
	                            .stretches = true });
}
