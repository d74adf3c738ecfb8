#include "campaign/responses.h"

#include <bsd/string.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/complaint.h"
#include "base/escape.h"
#include "base/rng.h"

#define GARBAGE ")\x01]@ }\n"

enum {
	/* Past the first, there is room only for kinds that may come from beyond the parser. */
	MAX_PLACED_KINDS = 200,
	MAX_KINDS = 400,
	MAX_FRESH_RUNS = 24,
	MAX_SPLIT_KINDS = 32,
	FREE_SECOND_LOOKS = 64,
	JUDGED_PER_SECOND_LOOK = 16,
	SHOWN_EXAMPLE_BYTES = 60,
	FILE_LIMIT_TRIAL_MS = 500,
};

struct response_kind {
	uint64_t key;
	uint64_t count;            /* in a total, 0 for a kind that was only foreseen */
	enum verdict_kind verdict; /* these three are the example's */
	bool has_index;
	size_t good_bytes;     /* that the target is known to have had no quarrel with */
	size_t example_size;   /* without the adapter's prefix and suffix */
	struct buffer example; /* with them */
	struct quote quote;
	bool is_syntax_error;
	bool is_new; /* the example is not in the total yet */
};

void responses_finish(struct responses *responses)
{
	for (size_t i = 0; i < responses->count; i++) {
		buffer_finish(&responses->kinds[i].example);
		quote_finish(&responses->kinds[i].quote);
	}
	free(responses->kinds);
	hash_map_finish(&responses->places);
	hash_map_finish(&responses->banners.lines);
	*responses = (struct responses){ 0 };
}

static bool is_rejection(enum verdict_kind verdict)
{
	return verdict == VERDICT_INCOMPLETE || verdict == VERDICT_INCORRECT;
}

static struct response_kind *add_kind(struct responses *responses, uint64_t key)
{
	responses->kinds = alloc_reserve(responses->kinds, &responses->capacity,
	                                 responses->count + 1, sizeof *responses->kinds);
	responses->kinds[responses->count++] =
		(struct response_kind){ .key = key, .example_size = SIZE_MAX };
	*hash_map_at(&responses->places, key) = responses->count;
	return &responses->kinds[responses->count - 1];
}

static struct response_kind *find_kind(const struct responses *responses, uint64_t key)
{
	const uint64_t *place = hash_map_find(&responses->places, key);
	return place ? &responses->kinds[*place - 1] : NULL;
}

static bool run_fresh(struct oracle *oracle, struct bytes whole, struct observation *seen)
{
	return budgeted_runner_run_fresh(oracle->runner, whole, oracle->options.executor.timeout_ms,
	                                 NULL, seen);
}

/* Only a fresh process shows what confinement refuses. Much of that is no cause of a rejection,
 * since a program tries it at each start. */
static bool find_refusal(struct responses *responses, struct oracle *oracle,
                         struct response_kind *kind)
{
	struct observation seen;
	if (responses->fresh_runs++ == 0) {
		if (!run_fresh(oracle, bytes_of_string(GARBAGE), &seen))
			return false;
		responses->usual = *executor_refusals(oracle->executor);
	}
	if (!run_fresh(oracle, buffer_view(&kind->example), &seen))
		return false;
	quote_take(&kind->quote, oracle->executor, &seen);
	quote_add_refusal(&kind->quote, oracle->executor, &responses->usual);
	return true;
}

/* A run that meets the limit on file size is cut off, and so looks like a hang. */
static bool find_file_limit(struct oracle *oracle, struct response_kind *kind)
{
	struct observation seen;
	uint32_t limit_ms =
		(uint32_t)size_min(oracle->options.executor.timeout_ms, FILE_LIMIT_TRIAL_MS);
	if (!budgeted_runner_run_fresh(oracle->runner, buffer_view(&kind->example), limit_ms, NULL,
	                               &seen))
		return false;
	if (refusals_have(executor_refusals(oracle->executor),
	                  &(struct refusal){ .kind = REFUSED_FILE_SIZE }))
		quote_add_refusal(&kind->quote, oracle->executor, NULL);
	return true;
}

static bool ask_again(struct responses *responses, struct oracle *oracle,
                      struct response_kind *kind)
{
	struct observation seen;
	if (!budgeted_runner_run_aside(oracle->runner, buffer_view(&kind->example), &seen))
		return false;
	quote_take(&kind->quote, oracle->executor, &seen);
	struct bytes output = buffer_view(&kind->quote.output);
	bool is_denied = text_tells_of_denial(output);
	kind->is_syntax_error =
		is_rejection(kind->verdict) && !is_denied &&
		(kind->has_index || text_blames_syntax(output) || text_names_a_place(output));
	if (kind->verdict == VERDICT_COMPLETE || kind->is_syntax_error ||
	    (kind->quote.status == 0 && !is_denied))
		return true;
	/* A fresh process may take long to start. */
	return (responses->has_accepted && !is_denied) ||
	       responses->fresh_runs >= (is_denied ? 2U : 1U) * MAX_FRESH_RUNS ||
	       find_refusal(responses, oracle, kind);
}

void responses_foresee(struct responses *responses, struct oracle *oracle)
{
	static const char *const inputs[] = { GARBAGE, "" };
	for (size_t i = 0; i < COUNT_OF(inputs); i++) {
		struct response_kind *kind = add_kind(responses, mix_bits(~i));
		kind->verdict = VERDICT_INCORRECT;
		kind->example_size = strlen(inputs[i]);
		buffer_append(&kind->example, bytes_of_string(inputs[i]));
		kind->is_new = ask_again(responses, oracle, kind) && kind->quote.status > 0 &&
		               quote_has_words(&kind->quote);
		responses->is_empty_promising = kind->example_size == 0 &&
		                                kind->quote.ending.text[0] &&
		                                kind->quote.status == 0;
		if (!kind->is_new || !kind->is_syntax_error)
			return;
	}
}

static bool take_example(struct responses *responses, struct oracle *oracle,
                         struct response_kind *kind, struct bytes input,
                         const struct verdict *verdict)
{
	kind->verdict = verdict->kind;
	kind->has_index = verdict->kind == VERDICT_INCORRECT && verdict->index < input.size;
	kind->good_bytes = kind->has_index                       ? verdict->index
	                   : verdict->kind == VERDICT_INCOMPLETE ? input.size
	                                                         : 0;
	kind->example_size = input.size;
	kind->is_new = true;
	oracle_wrap(oracle, input, &kind->example);
	responses->has_accepted |= verdict->kind == VERDICT_COMPLETE;
	if (verdict->kind == VERDICT_COMPLETE || is_rejection(verdict->kind))
		return ask_again(responses, oracle, kind);
	/* Findings tell the rest. */
	strlcpy(kind->quote.ending.text, verdict->kind == VERDICT_CRASH ? "a crash" : "a time-out",
	        sizeof kind->quote.ending.text);
	kind->quote.status = -1;
	return verdict->kind != VERDICT_HANG || responses->has_accepted || kind->count > 1 ||
	       find_file_limit(oracle, kind);
}

/* Whether inputs of the kind seem to parse, while none has been accepted. A target that rejects in
 * silence does not show that. */
static bool is_near_miss(const struct responses *responses, const struct response_kind *kind)
{
	return kind && !responses->has_accepted && is_rejection(kind->verdict) &&
	       !kind->is_syntax_error && quote_has_words(&kind->quote);
}

/* A signature covers one line of the output. If that says only that the input has parsed, what went
 * wrong next is on another, and may differ. */
static bool refine_key(struct responses *responses, struct oracle *oracle, struct bytes input,
                       uint64_t *key)
{
	const struct response_kind *kind = find_kind(responses, *key);
	if (!is_near_miss(responses, kind) ||
	    responses->second_looks >
	            FREE_SECOND_LOOKS + responses->judged / JUDGED_PER_SECOND_LOOK)
		return true;
	responses->second_looks++;
	struct buffer whole = { 0 };
	struct observation seen;
	bool going = budgeted_runner_run_aside(oracle->runner, oracle_wrap(oracle, input, &whole),
	                                       &seen);
	buffer_finish(&whole);
	if (!going)
		return false;
	struct quote quote = { 0 };
	quote_take(&quote, oracle->executor, &seen);
	uint64_t finer = mix_bits(*key + quote_hash(&quote));
	if (quote_hash(&quote) != quote_hash(&kind->quote) &&
	    (find_kind(responses, finer) || responses->split_kinds++ < MAX_SPLIT_KINDS))
		*key = finer;
	quote_finish(&quote);
	return true;
}

static bool count_one(struct responses *responses, struct oracle *oracle, struct bytes input,
                      const struct verdict *verdict)
{
	bool is_rejected = is_rejection(verdict->kind);
	uint64_t key = is_rejected ? verdict->signature : mix_bits(verdict->kind + 1);
	if (!responses->has_accepted && !refine_key(responses, oracle, input, &key))
		return false;
	struct response_kind *kind = find_kind(responses, key);
	bool is_placed = verdict->kind == VERDICT_INCORRECT && verdict->index != VERDICT_NO_INDEX;
	if (!kind && is_rejected &&
	    responses->count >= (is_placed ? MAX_PLACED_KINDS : MAX_KINDS)) {
		responses->unsorted++;
		return true;
	}
	kind = kind ? kind : add_kind(responses, key);
	kind->count++;
	/* A short example shows the cause, and halving keeps the runs few. */
	bool is_example = input.size < kind->example_size / 2;
	if (is_example && !take_example(responses, oracle, kind, input, verdict))
		return false;
	if (responses->has_accepted || !responses->misses)
		return true;
	if (is_example)
		near_misses_add_named(responses->misses, input, buffer_view(&kind->quote.output));
	if (is_near_miss(responses, kind))
		near_misses_omit_words(responses->misses, input, responses->judged);
	return true;
}

bool responses_count(struct responses *responses, struct oracle *oracle, const struct bytes *inputs,
                     const struct verdict *verdicts, size_t count)
{
	responses->judged += count;
	for (size_t i = 0; i < count; i++)
		if (!count_one(responses, oracle, inputs[i], &verdicts[i]))
			return false;
	return true;
}

static void adopt_example(struct response_kind *sum, const struct response_kind *kind)
{
	sum->verdict = kind->verdict;
	sum->good_bytes = kind->good_bytes;
	sum->is_syntax_error = kind->is_syntax_error;
	sum->example_size = kind->example_size;
	sum->example.size = 0;
	buffer_append(&sum->example, buffer_view(&kind->example));
	quote_copy(&sum->quote, &kind->quote);
}

void responses_add_to(struct responses *total, struct responses *part)
{
	for (struct response_kind *kind = part->kinds; kind < part->kinds + part->count; kind++) {
		/* The work may have ended before the example could be run. */
		if ((kind->count == 0 && !kind->is_new) || !kind->quote.ending.text[0])
			continue;
		struct response_kind *sum = find_kind(total, kind->key);
		if (!sum) {
			sum = add_kind(total, kind->key);
			banners_learn(&total->banners, &kind->quote);
		}
		if (kind->is_new && kind->example_size < sum->example_size)
			adopt_example(sum, kind);
		sum->count += kind->count;
		kind->count = 0;
		kind->is_new = false;
	}
	total->unsorted += part->unsorted;
	part->unsorted = 0;
}

/* The status of the commonest syntax error that the target puts into words, or -1. */
static int find_syntax_status(const struct responses *total)
{
	const struct response_kind *best = NULL;
	for (const struct response_kind *kind = total->kinds; kind < total->kinds + total->count;
	     kind++)
		if (kind->is_syntax_error && quote_has_words(&kind->quote) &&
		    (!best || kind->count > best->count))
			best = kind;
	return best ? best->quote.status : -1;
}

/* How far an input must get to draw a response. No run shows that, so it is judged by signs. */
enum response_stage {
	STAGE_NONE,
	STAGE_PARSING,
	STAGE_AFTER_PARSING, /* it has no position, and does not read as a syntax error */
	STAGE_OWN_STATUS,    /* nor has it their status */
	STAGE_REFUSED,       /* it went on to do something */
	STAGE_ACCEPTED,
};

static enum response_stage stage_of(const struct response_kind *kind, int syntax_status)
{
	if (kind->verdict == VERDICT_COMPLETE)
		return STAGE_ACCEPTED;
	if (kind->verdict == VERDICT_HANG && kind->quote.remedy.size)
		return STAGE_REFUSED;
	if (!is_rejection(kind->verdict) || kind->quote.status < 0)
		return STAGE_NONE;
	if (kind->is_syntax_error)
		return STAGE_PARSING;
	if (kind->quote.remedy.size)
		return STAGE_REFUSED;
	if (syntax_status < 0)
		return STAGE_PARSING;
	return kind->quote.status != syntax_status ? STAGE_OWN_STATUS : STAGE_AFTER_PARSING;
}

/* Within a stage, the furthest kind is the one that no short input draws. */
static size_t depth_of(const struct response_kind *kind, enum response_stage stage)
{
	return stage == STAGE_PARSING ? kind->good_bytes : kind->example_size;
}

static const struct response_kind *find_furthest(const struct responses *total, int syntax_status)
{
	const struct response_kind *best = NULL;
	enum response_stage best_stage = STAGE_NONE;
	for (const struct response_kind *kind = total->kinds; kind < total->kinds + total->count;
	     kind++) {
		enum response_stage stage = stage_of(kind, syntax_status);
		if (kind->count == 0 && stage <= STAGE_PARSING)
			continue;
		if (stage > best_stage ||
		    (best && stage == best_stage &&
		     (best->count == 0 || depth_of(kind, stage) > depth_of(best, stage)))) {
			best = kind;
			best_stage = stage;
		}
	}
	return best;
}

static void add_row(struct response_table *table, const struct responses *total,
                    const struct response_kind *kind, bool is_furthest)
{
	struct response_row *row = &table->rows[table->count++];
	struct buffer text = { 0 };
	*row = (struct response_row){ .count = size_max(kind->count, 1),
		                      .is_furthest = is_furthest };
	strlcpy(row->verdict,
	        is_rejection(kind->verdict)         ? "rejected"
	        : kind->verdict == VERDICT_COMPLETE ? "accepted"
	                                            : verdict_name(kind->verdict),
	        sizeof row->verdict);
	strlcpy(row->ending, kind->quote.ending.text, sizeof row->ending);
	escape_for_display(&text, buffer_view(&kind->example), SHOWN_EXAMPLE_BYTES);
	strlcpy(row->example, buffer_string(&text), sizeof row->example);
	text.size = 0;
	quote_print_words(&kind->quote, &total->banners, is_furthest, &text);
	strlcpy(row->words, buffer_string(&text), sizeof row->words);
	buffer_finish(&text);
}

static void advise(struct response_table *table, const struct responses *total,
                   const struct response_kind *furthest, int syntax_status)
{
	struct buffer text = { 0 };
	enum response_stage stage = stage_of(furthest, syntax_status);
	if (stage == STAGE_REFUSED)
		buffer_append(&text, buffer_view(&furthest->quote.remedy));
	else if (stage == STAGE_OWN_STATUS && furthest->quote.status)
		buffer_append_format(
			&text,
			"Syntax errors get status %d. If status %d means that the input has "
			"parsed, add --ok-status %d",
			syntax_status, furthest->quote.status, furthest->quote.status);
	else if (stage == STAGE_AFTER_PARSING)
		buffer_append_format(&text,
		                     "That does not read as a syntax error. If the input lacks "
		                     "something, give a valid file with -i or a fixed start with "
		                     "--prefix; if not, check the target's command");
	for (size_t i = 0; stage == STAGE_ACCEPTED && !text.size && i < total->count; i++) {
		const struct response_kind *kind = &total->kinds[i];
		if (stage_of(kind, syntax_status) != STAGE_REFUSED)
			continue;
		buffer_append_format(&text, "The input `");
		escape_for_display(&text, buffer_view(&kind->example), SHOWN_EXAMPLE_BYTES);
		buffer_append_format(&text, "` was rejected. ");
		buffer_append(&text, buffer_view(&kind->quote.remedy));
	}
	table->is_advice_firm = stage == STAGE_REFUSED || stage == STAGE_OWN_STATUS;
	strlcpy(table->advice, buffer_string(&text), sizeof table->advice);
	buffer_finish(&text);
}

void responses_tabulate(const struct responses *total, struct response_table *table)
{
	int syntax_status = find_syntax_status(total);
	const struct response_kind *furthest = find_furthest(total, syntax_status);
	bool *is_shown = alloc_zeroed(total->count + 1, sizeof *is_shown);
	table->count = 0;
	table->advice[0] = '\0';
	table->is_advice_firm = false;
	table->inputs = total->unsorted;
	for (size_t i = 0; i < total->count; i++)
		table->inputs += total->kinds[i].count;
	if (furthest) {
		add_row(table, total, furthest, true);
		advise(table, total, furthest, syntax_status);
		table->inputs += furthest->count == 0;
		is_shown[furthest - total->kinds] = true;
	}
	while (table->count < RESPONSE_TABLE_ROWS) {
		size_t best = total->count;
		for (size_t i = 0; i < total->count; i++)
			if (!is_shown[i] && total->kinds[i].count &&
			    (best == total->count ||
			     total->kinds[i].count > total->kinds[best].count))
				best = i;
		if (best == total->count)
			break;
		add_row(table, total, &total->kinds[best], false);
		is_shown[best] = true;
	}
	free(is_shown);
}
