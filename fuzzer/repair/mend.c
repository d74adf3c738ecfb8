#include "repair/mend.h"

#include "base/ascii.h"
#include "repair/locate.h"
#include "repair/pieces.h"
#include "repair/proposals.h"

/* For each unit of effort. */
#define LEAST_TRIED 96
#define MOST_TRIED 768
#define CONVINCING_BYTES 64 /* an edit that gets so much further is taken to be right */

#define WORTHWHILE_BYTES 12 /* in garbage, an edit gets less far */
#define MAX_NAMED_CLOSERS 8
#define LEAST_LISTED 1024

struct mend_contest {
	struct prober *prober;
	struct bytes text;
	size_t error_end;
	size_t convincing;
	struct buffer edited;

	bool has_winner;
	struct edit winner;
	struct diagnosis outcome; /* of the winner's text */
	size_t progress;          /* in bytes that it keeps and that are now passed */
};

struct diagnosis mend_diagnose(struct prober *prober, struct bytes text)
{
	/* These show whether the target has an answer for "cut short". They also come first because
	 * an adapter may change a response's signature once it has seen a second one like it. */
	for (size_t size = text.size; size > 0; size /= 2)
		prober_ask_one(prober, bytes_slice(text, 0, locate_cut(text, size)));
	struct verdict whole = prober_ask_one(prober, text);
	return (struct diagnosis){ whole.kind, verdict_is_viable(whole)
		                                       ? text.size
		                                       : locate_error(prober, text, whole, 0) };
}

static bool is_won(const struct mend_contest *contest)
{
	return contest->has_winner && contest->outcome.kind == VERDICT_COMPLETE;
}

static bool is_convinced(const struct mend_contest *contest)
{
	return is_won(contest) || contest->progress >= contest->convincing ||
	       (contest->has_winner && contest->outcome.kind == VERDICT_INCOMPLETE);
}

/* Where an edit's progress is counted from, in the text as it is. */
static size_t baseline_of(const struct mend_contest *contest, struct edit edit)
{
	size_t removed = edit.end - edit.start;
	return size_max(contest->error_end, edit.end) + (removed > 1 ? removed / 4 : 0);
}

/* A prefix that must be free of errors if the edit is to beat the winner. */
static size_t bar_of(const struct mend_contest *contest, struct edit edit)
{
	return locate_cut(contest->text, baseline_of(contest, edit) + contest->progress);
}

static size_t after_edit(size_t at, struct edit edit)
{
	return at - (edit.end - edit.start) + edit.text.size;
}

static void consider(struct mend_contest *contest, struct probe passed, struct verdict whole)
{
	struct edit edit = passed.edit;
	/* An edit that opens a string or a comment gets to the end too, by hiding the rest. */
	if (whole.kind == VERDICT_INCOMPLETE && is_convinced(contest))
		return;
	contest->edited.size = 0;
	probe_write((struct probe){ edit, contest->text.size }, contest->text, &contest->edited);
	struct bytes edited = buffer_view(&contest->edited);
	struct diagnosis outcome = { whole.kind, edited.size };
	if (!verdict_is_viable(whole))
		outcome.end = locate_error(contest->prober, edited, whole,
		                           after_edit(passed.limit, edit));
	size_t baseline = after_edit(baseline_of(contest, edit), edit);
	size_t progress = outcome.end - size_min(outcome.end, baseline);
	if (progress <= contest->progress && !verdict_is_viable(whole))
		return;
	contest->has_winner = true;
	contest->winner = edit;
	contest->outcome = outcome;
	contest->progress = progress;
}

static bool passes_bar(const struct mend_contest *contest, struct probe probe,
                       struct verdict prefix, struct verdict whole)
{
	return verdict_is_viable(whole) ||
	       !locate_shows_error(contest->prober, prefix, after_edit(probe.limit, probe.edit),
	                           whole);
}

static void try_batch(struct mend_contest *contest, const struct proposal *proposals, size_t count)
{
	struct probe probes[PROBER_BATCH] = { 0 };
	struct verdict wholes[PROBER_BATCH], prefixes[PROBER_BATCH];
	for (size_t i = 0; i < count; i++)
		probes[i] = (struct probe){ proposals[i].edit, contest->text.size };
	prober_ask(contest->prober, contest->text, probes, count, wholes);
	size_t hopeful = 0;
	for (size_t i = 0; i < count; i++) {
		struct probe probe = { probes[i].edit, bar_of(contest, probes[i].edit) };
		if (wholes[i].kind == VERDICT_COMPLETE) {
			consider(contest, probe, wholes[i]);
			return;
		}
		/* An index is often a little early. */
		bool falls_short = wholes[i].index != VERDICT_NO_INDEX &&
		                   wholes[i].index + CONVINCING_BYTES / 2 <
		                           after_edit(probe.limit, probe.edit);
		if (!verdict_is_viable(wholes[i]) &&
		    (falls_short || probe.limit == contest->text.size))
			continue;
		wholes[hopeful] = wholes[i];
		probes[hopeful++] = probe;
	}
	prober_ask(contest->prober, contest->text, probes, hopeful, prefixes);
	for (size_t i = 0; i < hopeful; i++) {
		/* The bar may have risen since. */
		struct probe raised = { probes[i].edit, bar_of(contest, probes[i].edit) };
		bool passes = passes_bar(contest, probes[i], prefixes[i], wholes[i]);
		if (passes && raised.limit != probes[i].limit) {
			prober_ask(contest->prober, contest->text, &raised, 1, &prefixes[i]);
			passes = passes_bar(contest, raised, prefixes[i], wholes[i]);
		}
		if (passes)
			consider(contest, raised, wholes[i]);
	}
}

static void try_all(struct mend_contest *contest, const struct proposals *proposals, size_t least)
{
	for (size_t at = 0; at < proposals->count && !contest->prober->stopped &&
	                    !(at < least ? is_won : is_convinced)(contest);
	     at += PROBER_BATCH)
		try_batch(contest, proposals->items + at,
		          size_min(PROBER_BATCH, proposals->count - at));
}

/* A word gets a space on each side, to keep it apart from its neighbours. */
static void list_tokens(struct bytes_list *tokens, struct prober *prober, struct bytes text,
                        size_t error_end)
{
	struct bytes_list bare = { 0 };
	struct buffer token = { 0 };
	pieces_add_expected(&bare, prober_ask_one(prober, text));
	pieces_add_closing_words(&bare, text);
	for (size_t i = 0; i < bare.count; i++) {
		struct bytes expected = bare.items[i];
		bool is_word = is_word_byte(expected.data[0]);
		struct bytes margin = bytes_of_string(is_word ? " " : "");
		token.size = 0;
		buffer_append(&token, margin);
		buffer_append(&token, expected);
		buffer_append(&token, margin);
		pieces_add(tokens, buffer_view(&token));
	}
	buffer_finish(&token);
	bytes_list_finish(&bare);
	pieces_add_named_closers(tokens, bytes_slice(text, 0, error_end), NULL, MAX_NAMED_CLOSERS);
}

bool mend_error(struct prober *prober, const struct grams *grams, struct draft *draft,
                struct diagnosis *diagnosis, size_t effort)
{
	struct bytes text = draft_view(draft);
	struct mend_contest contest = { prober, text, diagnosis->end,
		                        .convincing = CONVINCING_BYTES * effort };
	struct bytes_list tokens = { 0 };
	struct proposals proposals = { 0 };
	const struct fault fault = { text, diagnosis->end, &tokens };
	list_tokens(&tokens, prober, text, diagnosis->end);
	proposals_list_small(&proposals, grams, &fault, MOST_TRIED * effort);
	try_all(&contest, &proposals, LEAST_TRIED * effort);
	/* Bytes are given up only where no small edit helps, however much effort is allowed. */
	contest.convincing = WORTHWHILE_BYTES;
	if (!is_convinced(&contest)) {
		contest.convincing = CONVINCING_BYTES;
		proposals_list_removals(&proposals, &fault, MOST_TRIED * effort);
		try_all(&contest, &proposals, 0);
	}
	if (contest.has_winner) {
		draft_apply(draft, contest.winner);
		*diagnosis = contest.outcome;
	}
	proposals_finish(&proposals);
	bytes_list_finish(&tokens);
	buffer_finish(&contest.edited);
	return contest.has_winner;
}

bool mend_blindly(struct prober *prober, const struct grams *grams, struct draft *draft,
                  size_t most)
{
	struct bytes text = draft_view(draft);
	const struct fault fault = { text, text.size, &(struct bytes_list){ 0 } };
	struct proposals proposals = { 0 };
	proposals_list_small(&proposals, grams, &fault, size_max(most, LEAST_LISTED));
	size_t total = size_min(proposals.count, most);
	bool is_mended = false;
	for (size_t at = 0; at < total && !is_mended && !prober->stopped; at += PROBER_BATCH) {
		struct probe probes[PROBER_BATCH] = { 0 };
		struct verdict verdicts[PROBER_BATCH];
		size_t count = size_min(PROBER_BATCH, total - at);
		for (size_t i = 0; i < count; i++)
			probes[i] = (struct probe){ proposals.items[at + i].edit, text.size };
		prober_ask(prober, text, probes, count, verdicts);
		for (size_t i = 0; i < count && !is_mended; i++) {
			is_mended = verdicts[i].kind == VERDICT_COMPLETE;
			if (is_mended)
				draft_apply(draft, probes[i].edit);
		}
	}
	proposals_finish(&proposals);
	return is_mended;
}
