#include "campaign/store/merge.h"

#include <bsd/string.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "campaign/store/block_figures.h"
#include "campaign/store/block_table.h"
#include "campaign/store/contents.h"

enum {
	FLUSH_BYTES = 64 * 1024,
	MAX_SMALL_FILE_BYTES = 16 << 20,
};

/* Lines of "instance id : runs", newest first: how many of each source's runs have been added. */
static const char tally_name[] = ".merged";

struct merger {
	struct store store;
	struct stats stats;
	struct buffer tally;
	struct buffer lines;
	size_t line_count;
};

static bool flush_lines(struct merger *merger, struct error *err)
{
	bool ok = valid_log_write(&merger->store.valid, buffer_view(&merger->lines),
	                          merger->line_count, err);
	merger->lines.size = 0;
	merger->line_count = 0;
	return ok;
}

static bool take_line(void *context, struct bytes line, struct bytes input, struct error *err)
{
	struct merger *merger = context;
	if (valid_log_admit(&merger->store.valid, bytes_hash(input, 0))) {
		buffer_append(&merger->lines, line);
		merger->line_count++;
	}
	return merger->lines.size < FLUSH_BYTES || flush_lines(merger, err);
}

static bool merge_valid(struct merger *merger, const char *source, struct error *err)
{
	struct path path = path_join(source, VALID_LOG_NAME);
	return (!path_exists(path.text) || valid_log_read(path.text, take_line, merger, err)) &&
	       flush_lines(merger, err) &&
	       valid_log_count_overflow_of(&merger->store.valid, source, err);
}

static bool merge_adapter(const struct merger *merger, const char *source, struct error *err)
{
	const char *folder = merger->store.instance.folder.text;
	struct path path = path_join(source, INSTANCE_ADAPTER_NAME);
	if (!path_holds_text(path.text) ||
	    path_holds_text(path_join(folder, INSTANCE_ADAPTER_NAME).text))
		return true;
	struct buffer text = { 0 };
	bool ok = file_read(path.text, MAX_SMALL_FILE_BYTES, &text, err) &&
	          folder_put(folder, INSTANCE_ADAPTER_NAME, buffer_view(&text), err);
	buffer_finish(&text);
	return ok;
}

static void merge_figures(struct merger *merger, const struct contents *source)
{
	struct stats *stats = &merger->stats;
	if (!stats->banner[0]) {
		strlcpy(stats->banner, source->stats.banner, sizeof stats->banner);
		strlcpy(stats->target_mode, source->stats.target_mode, sizeof stats->target_mode);
		strlcpy(stats->adapter, source->stats.adapter, sizeof stats->adapter);
		strlcpy(stats->strategy, source->stats.strategy, sizeof stats->strategy);
	}
	stats->run_time = size_max(stats->run_time, source->stats.run_time);
	stats->run_time_ms = size_max(stats->run_time_ms, source->stats.run_time_ms);
	stats->last_find = size_max(stats->last_find, source->stats.last_find);
	stats->last_crash = size_max(stats->last_crash, source->stats.last_crash);
	stats->last_hang = size_max(stats->last_hang, source->stats.last_hang);

	char id[24];
	snprintf(id, sizeof id, "%016" PRIx64, source->identity.instance_id);
	struct bytes earlier = bytes_of_string("0");
	stats_find_value(bytes_of_string(buffer_string(&merger->tally)), id, &earlier);
	uint64_t counted = strtoull((const char *)earlier.data, NULL, 10);
	if (source->stats.execs_done <= counted)
		return;
	stats->execs_done += source->stats.execs_done - counted;
	struct buffer tally = { 0 };
	buffer_append_format(&tally, "%s : %" PRIu64 "\n%s", id, source->stats.execs_done,
	                     buffer_string(&merger->tally));
	buffer_finish(&merger->tally);
	merger->tally = tally;
}

/* With no target to run, the union is unknown. The best source's counts are a lower bound on it. */
static bool merge_blocks(struct merger *merger, const struct contents *source, struct error *err)
{
	struct block_counts own = block_figures_of(&merger->stats);
	struct block_counts other = block_figures_of(&source->stats);
	if (memcmp(&own, &other, sizeof own) == 0 ||
	    !block_figures_combine(&merger->stats, own, other, true) ||
	    source->block_table.size == 0)
		return true;
	return folder_put(merger->store.instance.folder.text, BLOCK_TABLE_NAME,
	                  buffer_view(&source->block_table), err);
}

static bool merge_unexamined(struct merger *merger, const char *folder, struct error *err)
{
	bool ok = true;
	for (enum suspicion suspicion = 0; ok && suspicion < SUSPICIONS; suspicion++) {
		struct bytes_list inputs = { 0 };
		ok = unexamined_read(folder, suspicion, &inputs, err);
		for (size_t i = 0; ok && i < inputs.count; i++)
			ok = unexamined_add(&merger->store.unexamined, suspicion, inputs.items[i],
			                    err);
		bytes_list_finish(&inputs);
	}
	return ok;
}

static bool merge_differences(struct store *store, const char *source, struct error *err)
{
	return !path_is_folder(path_join(source, DIFFERENCES_NAME).text) ||
	       ((store->differences.instance ||
	         differences_init(&store->differences, store->instance.folder.text, err)) &&
	        differences_merge(&store->differences, source, err));
}

static bool merge_one(struct merger *merger, const struct contents *source, uint64_t own_id,
                      struct error *err)
{
	/* A copy of the output has the same runs in its count, but may have found more since. */
	if (source->identity.instance_id != own_id)
		merge_figures(merger, source);
	for (size_t i = 0; i < source->dictionary.tokens.count; i++)
		dictionary_add(&merger->store.dictionary, source->dictionary.tokens.items[i]);
	for (size_t i = 0; i < source->findings.count; i++)
		if (!findings_add(&merger->store.findings, &source->findings.items[i], err))
			return false;
	return merge_unexamined(merger, source->folder, err) &&
	       merge_differences(&merger->store, source->folder, err) &&
	       merge_adapter(merger, source->folder, err) && merge_blocks(merger, source, err) &&
	       merge_valid(merger, source->folder, err);
}

/* The sources take turns, so that each has its share if the queue fills. */
static bool merge_queues(struct queue *queue, const struct contents *sources, size_t count,
                         struct error *err)
{
	bool is_rejected = strcmp(queue->name, REJECTED_NAME) == 0;
	struct buffer input = { 0 };
	bool ok = true;
	for (size_t index = 0; ok && index < QUEUE_MAX_ENTRIES && !queue_is_full(queue); index++) {
		for (size_t i = 0; ok && i < count; i++) {
			const struct queue *from =
				is_rejected ? &sources[i].rejected : &sources[i].queue;
			ok = index >= from->names.count ||
			     (queue_read(from, index, &input, err) &&
			      queue_add(queue, buffer_view(&input), "op:merge", err));
		}
	}
	buffer_finish(&input);
	return ok;
}

static bool merge_all(struct merger *merger, const struct contents *sources, size_t count,
                      struct error *err)
{
	const char *folder = merger->store.instance.folder.text;
	struct path tally = path_join(folder, tally_name);
	struct identity own;
	bool ok = identity_load(&own, folder, err) &&
	          (!path_exists(tally.text) ||
	           file_read(tally.text, MAX_SMALL_FILE_BYTES, &merger->tally, err));
	for (size_t i = 0; ok && i < count; i++)
		ok = merge_one(merger, &sources[i], own.instance_id, err);
	return ok && merge_queues(&merger->store.queue, sources, count, err) &&
	       merge_queues(&merger->store.rejected, sources, count, err) &&
	       folder_put(folder, tally_name, buffer_view(&merger->tally), err);
}

static bool merge_into_store(const struct merge_request *request, const struct contents *sources,
                             struct merge_result *result, struct error *err)
{
	struct merger merger = { 0 };
	struct stats *stats = &merger.stats;
	bool ok = store_init(&merger.store, request->output, request->name, &sources[0].identity,
	                     request->caps, err);
	if (ok) {
		*stats = merger.store.earlier;
		store_count(&merger.store, stats);
		result->before = *stats;
		ok = merge_all(&merger, sources, request->sources->count, err);
	}
	if (ok) {
		store_count(&merger.store, stats);
		stats->start_time = stats->last_update = (uint64_t)time(NULL);
		stats->fuzzer_pid = (uint64_t)getpid();
		stats->execs_per_sec =
			(double)stats->execs_done * 1000 / (double)size_max(stats->run_time_ms, 1);
		result->after = *stats;
		result->capped = merger.store.valid.overflowed;
		ok = store_checkpoint(&merger.store, stats, request->command_line, err);
	}
	buffer_finish(&merger.lines);
	buffer_finish(&merger.tally);
	store_finish(&merger.store);
	return ok;
}

bool merge_instances(const struct merge_request *request, struct merge_result *result,
                     struct error *err)
{
	size_t count = request->sources->count;
	struct contents *sources = alloc_zeroed(count, sizeof *sources);
	bool ok = true;
	for (size_t i = 0; ok && i < count; i++) {
		ok = contents_init(&sources[i], (const char *)request->sources->items[i].data, err);
		if (ok && !identity_matches(&sources[i].identity, &sources[0].identity))
			ok = fail(
				err,
				"%s and %s are campaigns on different targets or builds (`%s` and "
				"`%s`). Merge them separately",
				sources[0].folder, sources[i].folder, sources[0].identity.command,
				sources[i].identity.command);
	}
	ok = ok && merge_into_store(request, sources, result, err);
	for (size_t i = 0; i < count; i++)
		contents_finish(&sources[i]);
	free(sources);
	return ok;
}
