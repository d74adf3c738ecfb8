#include "repair/repair.h"

#include "base/ascii.h"
#include "repair/compare.h"
#include "repair/ending.h"
#include "repair/mend.h"
#include "repair/polish.h"

#define EFFORT_GROWTH 4
#define MAX_EFFORT 64
#define MAX_EFFORT_TO_IMPROVE 16
#define BLIND_QUESTIONS 48        /* before an ending is looked for, for each unit of effort */
#define LAST_BLIND_QUESTIONS 2048 /* when all else has failed, likewise */
#define LAST_TOKEN_BYTES 8        /* an error so near the end may be half a token */
#define SLIGHT_LOSS_BYTES 8
#define BYTES_PER_CONTROL 32 /* a file with more control bytes than one in so many is binary */
#define LOSS_WEIGHT 4        /* a lost byte is as bad as so many added ones */

struct repair {
	const struct repair_options *options;
	struct bytes file;
	struct prober prober;
	struct grams *grams;
	struct rng rng;
	struct observer observer;
	bool has_asked_to_observe;
	struct draft *best;
	bool has_best;
};

static bool is_binary(struct bytes file)
{
	size_t controls = 0;
	for (size_t i = 0; i < file.size; i++)
		controls += file.data[i] < ' ' && !is_space(file.data[i]);
	return controls * BYTES_PER_CONTROL > file.size;
}

static size_t distance_of(const struct draft *draft)
{
	return LOSS_WEIGHT * draft_lost(draft) + draft_added(draft);
}

/* The most that a result may lose and still be of use. */
static size_t bearable_loss(const struct repair *repair)
{
	return repair->has_best
	               ? size_min(distance_of(repair->best) / LOSS_WEIGHT, repair->file.size / 2)
	               : repair->file.size / 2;
}

static void offer(struct repair *repair, struct draft *draft)
{
	const struct repair_options *options = repair->options;
	if (draft_lost(draft) > repair->file.size / 2 ||
	    (repair->has_best && distance_of(draft) >= distance_of(repair->best)) ||
	    !options->confirm(options->context, draft_view(draft)))
		return;
	draft_copy(repair->best, draft);
	repair->has_best = true;
}

/* It is offered twice, since the time may run out in between. */
static void polish_and_offer(struct repair *repair, struct draft *draft)
{
	offer(repair, draft);
	polish(&repair->prober, draft);
	offer(repair, draft);
}

/* The more has been tried, the more loss is put up with: at first 1%, then 4%, then 16%. */
static bool is_done(const struct repair *repair, size_t effort)
{
	return repair->prober.stopped ||
	       (repair->has_best &&
	        draft_lost(repair->best) <= SLIGHT_LOSS_BYTES + repair->file.size * effort / 100);
}

static bool finish_text(struct repair *repair, struct draft *draft, size_t size, size_t effort)
{
	size_t lost = draft_lost(draft), bearable = bearable_loss(repair);
	if (lost > bearable)
		return false;
	size_t least_size = draft->text.size - size_min(draft->text.size, bearable - lost);
	return mend_blindly(&repair->prober, repair->grams, draft, BLIND_QUESTIONS * effort) ||
	       ending_supply(&repair->prober, draft, size, least_size, effort);
}

static void try_edits(struct repair *repair, size_t effort)
{
	struct prober *prober = &repair->prober;
	struct draft draft;
	draft_init(&draft, repair->file);
	struct diagnosis diagnosis = mend_diagnose(prober, repair->file);
	while (diagnosis.end + LAST_TOKEN_BYTES < draft.text.size && !prober->stopped &&
	       draft_lost(&draft) <= bearable_loss(repair) &&
	       mend_error(prober, repair->grams, &draft, &diagnosis, effort))
		;
	/* What lies past an error that nothing mends has to go. */
	size_t size = diagnosis.end + LAST_TOKEN_BYTES < draft.text.size ? diagnosis.end
	                                                                 : draft.text.size;
	if (diagnosis.kind == VERDICT_COMPLETE || finish_text(repair, &draft, size, effort))
		polish_and_offer(repair, &draft);
	draft_finish(&draft);
}

static void try_comparisons(struct repair *repair, size_t effort)
{
	const struct repair_options *options = repair->options;
	if (!repair->has_asked_to_observe && options->observe &&
	    !options->observe(options->context, &repair->observer))
		repair->observer.trace = NULL;
	repair->has_asked_to_observe = true;
	if (!repair->observer.trace)
		return;
	struct draft draft;
	draft_init(&draft, repair->file);
	/* A valid result ends the steps, so the last round's must not come up again. */
	size_t max_loss = repair->has_best
	                          ? draft_lost(repair->best) - size_min(draft_lost(repair->best), 1)
	                          : bearable_loss(repair);
	if (compare_and_mend(&repair->prober, repair->observer, &draft, effort, max_loss,
	                     &repair->rng))
		polish_and_offer(repair, &draft);
	draft_finish(&draft);
}

static void try_blindly(struct repair *repair, size_t effort)
{
	struct draft draft;
	draft_init(&draft, repair->file);
	if (mend_blindly(&repair->prober, repair->grams, &draft, LAST_BLIND_QUESTIONS * effort))
		offer(repair, &draft);
	draft_finish(&draft);
}

static void try_round(struct repair *repair, size_t effort, bool is_for_binary)
{
	(is_for_binary ? try_comparisons : try_edits)(repair, effort);
	if (!is_done(repair, effort))
		try_blindly(repair, effort);
	/* Comparisons seldom better a text that edits have made valid. */
	if (!is_done(repair, effort) && (is_for_binary || !repair->has_best))
		(is_for_binary ? try_edits : try_comparisons)(repair, effort);
}

enum repair_end repair_file(struct bytes file, const struct repair_options *options,
                            struct draft *result)
{
	struct repair repair = {
		options,
		file,
		.prober.validator = options->validator,
		.grams = grams_create(file),
		.rng.state = options->seed,
		.best = result,
	};
	draft_init(result, file);
	repair.has_best = prober_ask_one(&repair.prober, file).kind == VERDICT_COMPLETE &&
	                  options->confirm(options->context, file);
	for (size_t effort = 1; effort <= (repair.has_best ? MAX_EFFORT_TO_IMPROVE : MAX_EFFORT) &&
	                        !is_done(&repair, effort / EFFORT_GROWTH);
	     effort *= EFFORT_GROWTH)
		try_round(&repair, effort, is_binary(file));
	grams_destroy(repair.grams);
	prober_finish(&repair.prober);
	if (repair.has_best)
		return REPAIR_FOUND;
	return repair.prober.stopped ? REPAIR_STOPPED : REPAIR_EXHAUSTED;
}
