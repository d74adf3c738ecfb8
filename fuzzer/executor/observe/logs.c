#include "executor/observe/logs.h"

#include <stdlib.h>

#include "base/alloc.h"

#define MAX_ENTRIES ((size_t)SHIM_MAX_TRACED_RUNS * SHIM_MAX_COMPARISONS)

_Static_assert(OBSERVER_MAX_TRACES == SHIM_MAX_TRACED_RUNS, "traces must fit the shared memory");
_Static_assert(OBSERVER_MAX_FOCUS == SHIM_MAX_FOCUS, "blocks must fit the shared memory");
_Static_assert(OPERAND_MAX_BYTES == SHIM_MAX_OPERAND_BYTES, "operands must fit a trace");

void hit_log_add(struct hit_log *log, struct planner *planner, const struct shim_shared *shared,
                 const struct shim_run *run, size_t input, bool retire)
{
	size_t start = log->block_count;
	size_t end = size_min((size_t)run->log.offset + run->log.size, SHIM_MAX_HITS);
	for (size_t i = run->log.offset; i < end; i++) {
		uint32_t block = shared->observer.hits[i];
		if (!planner_knows(planner, block) ||
		    (retire &&
		     !planner_retire(planner, shared->setup.watch % SHIM_BLOCK_WATCHES, block)))
			continue;
		log->blocks = alloc_reserve(log->blocks, &log->block_capacity, log->block_count + 1,
		                            sizeof *log->blocks);
		log->blocks[log->block_count++] = block;
	}
	if (log->block_count == start)
		return;
	log->items = alloc_reserve(log->items, &log->capacity, log->count + 1, sizeof *log->items);
	log->items[log->count++] = (struct hits){ input, start, log->block_count - start };
}

void hit_log_clear(struct hit_log *log)
{
	log->count = log->block_count = 0;
}

void hit_log_finish(struct hit_log *log)
{
	free(log->items);
	free(log->blocks);
	*log = (struct hit_log){ 0 };
}

static struct comparison take_strings(struct trace_log *log, const struct shim_comparison *entry)
{
	struct operand_text *texts = &log->texts[log->text_count];
	log->text_count += 2;
	for (size_t side = 0; side < 2; side++) {
		texts[side].size = (uint8_t)size_min(entry->sizes[side], OPERAND_MAX_BYTES);
		memcpy(texts[side].data, (const uint8_t *)(entry + 1) + side * OPERAND_MAX_BYTES,
		       texts[side].size);
	}
	return (struct comparison){
		entry->site,
		COMPARISON_STRINGS,
		.outcome = bytes_equal(operand_text_view(&texts[0]), operand_text_view(&texts[1])),
		.texts = texts,
	};
}

void trace_log_add(struct trace_log *log, const struct planner *planner,
                   const struct shim_shared *shared, const struct shim_run *run, size_t input)
{
	/* Only the pages that are used take memory. */
	if (!log->comparisons) {
		log->comparisons = alloc_zeroed(MAX_ENTRIES, sizeof *log->comparisons);
		log->texts = alloc_zeroed(2 * MAX_ENTRIES / SHIM_TEXT_ENTRIES, sizeof *log->texts);
	}
	struct shim_span span = run->log;
	if (span.size > SHIM_MAX_COMPARISONS || span.offset > MAX_ENTRIES - span.size)
		return;
	const struct shim_comparison *entries = &shared->observer.comparisons[span.offset];
	const struct trampolines *trampolines = &planner->trampolines;
	size_t quiet_entries =
		run->log_before_complaint ? run->log_before_complaint - 1 : span.size;
	struct comparison *comparisons = &log->comparisons[log->comparison_count];
	struct trace trace = { comparisons, .work = run->comparisons_made };
	for (size_t i = 0; i < span.size && entries[i].site < trampolines->site_count; i++) {
		const struct site *site = &trampolines->sites[entries[i].site];
		trace.before_complaint += i < quiet_entries;
		if (site->kind != COMPARISON_STRINGS) {
			site_compare(site, entries[i].site, entries[i].operands,
			             &comparisons[trace.count++]);
		} else if (i + SHIM_TEXT_ENTRIES < span.size) {
			comparisons[trace.count++] = take_strings(log, &entries[i]);
			i += SHIM_TEXT_ENTRIES;
		}
	}
	trace.before_complaint = size_min(trace.before_complaint, trace.count);
	log->traces[input] = trace;
	log->comparison_count += trace.count;
}

void trace_log_clear(struct trace_log *log)
{
	memset(log->traces, 0, sizeof log->traces);
	log->comparison_count = log->text_count = 0;
}

void trace_log_finish(struct trace_log *log)
{
	free(log->comparisons);
	free(log->texts);
	*log = (struct trace_log){ 0 };
}
