#include "search/solver/tracing.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/word.h"

#define MAX_FOUND_BYTES ((size_t)4 << 20) /* between reviews */
#define MAX_HEARD_WORDS 2048
#define MAX_MENDING_ROUNDS 10
/* What any run costs beside its comparisons, in comparisons. */
#define BASE_WORK 1000
/* Logging so many costs as much as the smallest run, and logging one as much as making so many. */
#define LOGGED_PER_RUN 500
#define WORK_PER_LOGGED 8
#define COST_OF_CUT_SHORT 200.0

struct job {
	size_t index; /* in the batch */
	struct mending mending;
	size_t rounds;
};

void traced_finds_finish(struct traced_finds *finds)
{
	for (size_t i = 0; i < finds->count; i++)
		buffer_finish(&finds->items[i].text);
	free(finds->items);
	*finds = (struct traced_finds){ 0 };
}

void tracing_finish(struct tracing *tracing)
{
	traced_finds_finish(&tracing->finds);
	features_finish(&tracing->features);
	buffer_finish(&tracing->prefixed);
	batch_finish(&tracing->overheard);
	hash_map_finish(&tracing->heard);
}

bool tracing_sees_blocks(const struct tracing *tracing)
{
	const struct observer *observer = &tracing->observer;
	return observer->sees_blocks && observer->sees_blocks(observer->context);
}

double tracing_spent(const struct tracing *tracing)
{
	const struct observer *observer = &tracing->observer;
	uint64_t overhead = observer->overhead ? observer->overhead(observer->context) : 0;
	return (double)(tracing->query->runs + overhead) + tracing->cost +
	       (double)tracing->query->long_bytes / BYTES_PER_RUN;
}

static float slowness_of(const struct tracing *tracing, const struct trace *trace)
{
	if (trace->end == TRACE_CUT_SHORT)
		return COST_OF_CUT_SHORT;
	return (float)(BASE_WORK + trace->work) / (float)tracing->least_work +
	       (trace->was_deferred ? (float)COST_OF_DEFERRAL : 0);
}

/* Any trace may show a table of keywords, which on a slow target is worth many runs. */
static void overhear_words(struct tracing *tracing, struct bytes text, const struct trace *trace)
{
	for (const struct comparison *seen = trace->comparisons;
	     seen < trace->comparisons + trace->count; seen++) {
		for (size_t side = 0; side < 2 && seen->kind == COMPARISON_STRINGS; side++) {
			struct bytes own = operand_text_view(&seen->texts[side]);
			struct bytes rival = operand_text_view(&seen->texts[!side]);
			if (own.size == 0 || rival.size < 2 || !is_letter(own.data[0]) ||
			    !is_letter(rival.data[0]) || tracing->heard.count == MAX_HEARD_WORDS ||
			    hash_map_find(&tracing->heard, bytes_hash(rival, 0)))
				continue;
			size_t place = find_word(text, own);
			if (!place || bytes_contain(text, rival))
				continue;
			hash_map_add(&tracing->heard, bytes_hash(rival, 0));
			batch_add_text(&tracing->overheard, bytes_slice(text, 0, place - 1),
			               seen->site);
			batch_add_text(&tracing->overheard, rival, seen->site);
			batch_add_text(&tracing->overheard, bytes_from(text, place - 1 + own.size),
			               seen->site);
		}
	}
}

static bool trace_texts(struct tracing *tracing, struct bytes *texts, size_t count,
                        struct trace *traces)
{
	struct query *query = tracing->query;
	const struct observer *observer = &tracing->observer;
	query_add_prefix(query, texts, count, &tracing->prefixed);
	query->stopped =
		query->stopped || !observer->trace(observer->context, texts, count, traces);
	if (query->stopped)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (traces[i].end == TRACE_CUT_SHORT) {
			tracing->cost += COST_OF_CUT_SHORT;
			continue;
		}
		if (texts[i].size <= SHORT_INPUT_BYTES)
			overhear_words(tracing, bytes_from(texts[i], query->prefix.size),
			               &traces[i]);
		if (!tracing->least_work || BASE_WORK + traces[i].work < tracing->least_work)
			tracing->least_work = BASE_WORK + traces[i].work;
		size_t logged_per_run = LOGGED_PER_RUN + tracing->least_work / WORK_PER_LOGGED;
		tracing->cost += slowness_of(tracing, &traces[i]) +
		                 (double)traces[i].count / (double)logged_per_run;
	}
	return true;
}

static struct novelty with_costs(const struct tracing *tracing, const struct trace *trace,
                                 struct novelty novelty)
{
	novelty.slowness = slowness_of(tracing, trace);
	novelty.has_checksum = checksums_are_in(&tracing->checksums, trace);
	return novelty;
}

void tracing_set_aside(struct tracing *tracing, struct bytes text, const struct trace *trace,
                       struct novelty novelty)
{
	struct traced_finds *finds = &tracing->finds;
	if (finds->bytes_used > MAX_FOUND_BYTES && trace->end != TRACE_CUT_SHORT)
		return;
	finds->bytes_used += text.size;
	finds->items = alloc_reserve(finds->items, &finds->capacity, finds->count + 1,
	                             sizeof *finds->items);
	finds->items[finds->count] =
		(struct traced_find){ .novelty = with_costs(tracing, trace, novelty) };
	buffer_append(&finds->items[finds->count++].text, text);
}

/* A run that was cut short is set aside too: only the validator can say whether it is a finding.
 * So is any accepted run of a black box, whose messages cannot show what is new in it. And an entry
 * of a table that matches may lead to code which no plain run has reached, where a trace sees
 * nothing. */
static void review(struct tracing *tracing, struct bytes text, const struct trace *trace)
{
	features_read(&tracing->features, trace);
	struct novelty novelty = { .count = 0 };
	if (trace->end != TRACE_CUT_SHORT)
		novelty = features_record(&tracing->features, text.size);
	bool needs_verdict = trace->end == TRACE_CUT_SHORT || tracing->features.has_new_match ||
	                     (trace->end == TRACE_ACCEPTED && !tracing_sees_blocks(tracing));
	if (needs_verdict || novelty.rank != NOVELTY_NONE)
		tracing_set_aside(tracing, text, trace, novelty);
}

static bool mend(struct tracing *tracing, struct batch *batch, struct job *job,
                 const struct trace *trace)
{
	const struct candidate *candidate = &batch->items[job->index];
	return job->rounds++ < MAX_MENDING_ROUNDS && candidate->end > candidate->start &&
	       checksums_mend(&tracing->checksums, trace, batch->text.data + candidate->start,
	                      candidate->end - candidate->start, &job->mending);
}

void tracing_run(struct tracing *tracing, struct batch *batch, const struct bytes *original,
                 struct trace_listener listener)
{
	struct job jobs[OBSERVER_MAX_TRACES];
	struct bytes texts[OBSERVER_MAX_TRACES];
	struct trace traces[OBSERVER_MAX_TRACES];
	size_t count = 0;
	for (size_t next = 0; count > 0 || next < batch->count;) {
		for (; count < OBSERVER_MAX_TRACES && next < batch->count; next++) {
			struct bytes text = batch_text(batch, next);
			if (query_would_run(tracing->query, text))
				jobs[count++] = (struct job){
					next,
					.mending.near =
						original ? bytes_common_start(text, *original) : 0
				};
		}
		for (size_t i = 0; i < count; i++)
			texts[i] = batch_text(batch, jobs[i].index);
		if (count == 0 ||
		    (tracing->allowance > 0 && tracing_spent(tracing) > tracing->allowance) ||
		    !trace_texts(tracing, texts, count, traces))
			return;
		size_t unfinished = 0;
		for (size_t i = 0; i < count; i++) {
			if (original && mend(tracing, batch, &jobs[i], &traces[i])) {
				jobs[unfinished++] = jobs[i];
				continue;
			}
			review(tracing, batch_text(batch, jobs[i].index), &traces[i]);
			if (listener.traced)
				listener.traced(listener.context, batch, jobs[i].index, &traces[i]);
		}
		count = unfinished;
	}
}

struct novelty tracing_record(struct tracing *tracing, struct bytes text)
{
	struct trace trace;
	if (!trace_texts(tracing, &(struct bytes){ text.data, text.size }, 1, &trace) ||
	    trace.end == TRACE_CUT_SHORT)
		return (struct novelty){ .slowness = COST_OF_CUT_SHORT };
	features_read(&tracing->features, &trace);
	return with_costs(tracing, &trace, features_record(&tracing->features, text.size));
}

float tracing_slowness(struct tracing *tracing, struct bytes text)
{
	struct trace trace;
	return trace_texts(tracing, &text, 1, &trace) ? slowness_of(tracing, &trace)
	                                              : (float)COST_OF_CUT_SHORT;
}
