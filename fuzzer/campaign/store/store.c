#include "campaign/store/store.h"

#include <unistd.h>

#include "campaign/store/block_figures.h"
#include "campaign/store/block_table.h"

static bool save_dictionary(struct store *store, struct error *err)
{
	struct buffer text = { 0 };
	dictionary_print(&store->dictionary, &text);
	bool ok = folder_put(store->instance.folder.text, DICTIONARY_NAME, buffer_view(&text), err);
	buffer_finish(&text);
	if (ok)
		store->saved_tokens = store->dictionary.tokens.count;
	return ok;
}

static bool open_dictionary(struct store *store, struct error *err)
{
	struct path path = path_join(store->instance.folder.text, DICTIONARY_NAME);
	if (!path_holds_text(path.text))
		return save_dictionary(store, err);
	bool ok = dictionary_load(&store->dictionary, path.text, err);
	store->saved_tokens = store->dictionary.tokens.count;
	return ok;
}

bool store_init(struct store *store, const char *output, const char *name,
                const struct identity *identity, struct valid_log_caps caps, struct error *err)
{
	*store = (struct store){ 0 };
	const char *folder = store->instance.folder.text;
	return instance_init(&store->instance, output, name, identity, err) &&
	       queue_init(&store->queue, folder, QUEUE_NAME, err) &&
	       queue_init(&store->rejected, folder, REJECTED_NAME, err) &&
	       findings_make_folders(folder, err) && findings_init(&store->findings, folder, err) &&
	       unexamined_init(&store->unexamined, folder, err) && open_dictionary(store, err) &&
	       stats_load(&store->earlier, folder, err) &&
	       valid_log_init(&store->valid, folder, caps, err);
}

void store_finish(struct store *store)
{
	valid_log_finish(&store->valid);
	dictionary_finish(&store->dictionary);
	findings_finish(&store->findings);
	differences_finish(&store->differences);
	queue_finish(&store->queue);
	queue_finish(&store->rejected);
	instance_finish(&store->instance);
}

void store_count(const struct store *store, struct stats *stats)
{
	/* An estimate can fall a little, which a count must not. */
	uint64_t least = store->valid.overflowed ? stats->valid_inputs : 0;
	stats->valid_inputs = size_max(least, valid_log_count(&store->valid));
	stats->corpus_count = store->queue.names.count;
	stats->rejected_count = store->rejected.names.count;
	stats->tokens = store->dictionary.tokens.count;
	stats->saved_crashes = store->findings.of_kind[FINDING_CRASH];
	stats->saved_differences = store->differences.names.count;
	stats->unexamined_crashes = store->unexamined.counts[SUSPECTED_CRASH];
	stats->unexamined_slow = store->unexamined.counts[SUSPECTED_SLOW];
	stats->saved_hangs = store->findings.of_kind[FINDING_HANG];
}

bool store_checkpoint(struct store *store, const struct stats *stats, const char *command_line,
                      struct error *err)
{
	if (store->dictionary.tokens.count > store->saved_tokens && !save_dictionary(store, err))
		return false;
	struct buffer text = { 0 };
	stats_print(stats, command_line, &text);
	bool ok = valid_log_checkpoint(&store->valid, err) &&
	          folder_put(store->instance.folder.text, STATS_NAME, buffer_view(&text), err);
	buffer_finish(&text);
	return ok;
}

static bool append_row(const struct store *store, const char *name,
                       void (*print_header)(struct buffer *),
                       void (*print_row)(const struct stats *, struct buffer *),
                       const struct stats *stats, struct error *err)
{
	struct path path = path_join(store->instance.folder.text, name);
	uint64_t size;
	int fd = file_open_lines(path.text, &size, err);
	if (fd < 0)
		return false;
	struct buffer text = { 0 };
	if (size == 0)
		print_header(&text);
	print_row(stats, &text);
	bool ok = file_append_lines(fd, path.text, &size, buffer_view(&text), err);
	buffer_finish(&text);
	close(fd);
	return ok;
}

bool store_plot(const struct store *store, const struct stats *stats, struct error *err)
{
	return append_row(store, PLOT_NAME, plot_print_header, plot_print_row, stats, err) &&
	       (!stats->blocks_any || append_row(store, BLOCK_PLOT_NAME, block_plot_print_header,
	                                         block_plot_print_row, stats, err));
}

bool store_responses(const struct store *store, const struct response_table *table,
                     struct error *err)
{
	struct buffer text = { 0 };
	response_table_print(table, &text);
	bool ok = table->count == 0 || folder_put(store->instance.folder.text, RESPONSE_TABLE_NAME,
	                                          buffer_view(&text), err);
	buffer_finish(&text);
	return ok;
}

bool store_summarise_blocks(const struct store *store, struct coverage *coverage, struct error *err)
{
	struct coverage_summary summary;
	struct buffer text = { 0 };
	coverage_summarise(coverage, &summary);
	block_table_print_overview(&summary, &text);
	bool ok =
		folder_put(store->instance.folder.text, BLOCK_TABLE_NAME, buffer_view(&text), err);
	buffer_finish(&text);
	coverage_summary_finish(&summary);
	return ok;
}
