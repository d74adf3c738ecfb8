#include "campaign/store/stats.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "campaign/store/folder.h"

enum {
	MAX_STATS_BYTES = 1 << 20,
	NAME_BYTES = sizeof((struct stats){ 0 }).banner,
	PLOT_COLUMNS = 13,
};

struct stats_field {
	const char *key;
	size_t offset;
};

#define FIELD(name)                                 \
	{                                           \
#name, offsetof(struct stats, name) \
	}

/* afl-fuzz needs the first two in this order. */
static const struct stats_field counts[] = {
	FIELD(start_time),
	FIELD(last_update),
	FIELD(run_time),
	FIELD(run_time_ms),
	FIELD(fuzzer_pid),
	FIELD(execs_done),
	FIELD(valid_inputs),
	FIELD(corpus_count),
	FIELD(corpus_imported),
	FIELD(tokens),
	FIELD(saved_crashes),
	FIELD(saved_hangs),
	FIELD(total_crashes),
	FIELD(total_timeouts),
	FIELD(last_find),
	FIELD(last_crash),
	FIELD(last_hang),
	FIELD(exec_timeout),
	FIELD(samples),
	FIELD(stable_samples),
	FIELD(step_downs),
	FIELD(execs_cut),
	FIELD(workers),
	FIELD(seed),
	FIELD(rejected_count),
	FIELD(blocks_valid),
	FIELD(blocks_any),
	FIELD(blocks_total),
	FIELD(unexamined_crashes),
	FIELD(unexamined_slow),
	FIELD(saved_differences),
};

static const struct stats_field names[] = {
	{ "afl_banner", offsetof(struct stats, banner) },
	FIELD(target_mode),
	FIELD(adapter),
	FIELD(strategy),
};

/* afl-whatsup reads these, and would take a missing one from the instance before. */
static const char *const unused_keys[] = {
	"cycles_done", "cycles_wo_finds", "cur_item", "pending_favs", "pending_total",
};

double stats_stability(const struct stats *stats)
{
	return stats->samples ? 100.0 * (double)stats->stable_samples / (double)stats->samples
	                      : 100;
}

double stats_block_share(const struct stats *stats)
{
	return stats->blocks_total ? 100.0 * (double)stats->blocks_any / (double)stats->blocks_total
	                           : 0;
}

/* Later versions of afl-whatsup drop the command line, but it is cleaned like the rest. */
static void print_text(struct buffer *text, const char *key, const char *value)
{
	buffer_append_format(text, "%-17s : ", key);
	for (; *value; value++) {
		uint8_t byte = (uint8_t)*value;
		bool harmless = text_is_printable(byte) && !strchr("\"$`\\<>&'", byte);
		buffer_append_byte(text, harmless ? byte : '_');
	}
	buffer_append_byte(text, '\n');
}

void stats_print(const struct stats *stats, const char *command_line, struct buffer *text)
{
	/* afl-whatsup divides by both of these. */
	struct stats shown = *stats;
	shown.corpus_count = size_max(shown.corpus_count, 1);
	shown.execs_done = size_max(shown.execs_done, 1);

	const char *base = (const char *)&shown;
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		buffer_append_format(text, "%-17s : %" PRIu64 "\n", counts[i].key,
		                     *(const uint64_t *)(base + counts[i].offset));
	buffer_append_format(text, "%-17s : %.2f\n", "execs_per_sec", stats->execs_per_sec);
	buffer_append_format(text, "%-17s : %.2f\n", "execs_ps_last_min",
	                     stats->recent_execs_per_sec);
	buffer_append_format(text, "%-17s : %.2f%%\n", "stability", stats_stability(stats));
	for (size_t i = 0; i < COUNT_OF(unused_keys); i++)
		print_text(text, unused_keys[i], "0");
	buffer_append_format(text, "%-17s : %.2f%%\n", "bitmap_cvg", stats_block_share(stats));
	print_text(text, "afl_version", "bfuzz-" BFUZZ_VERSION);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		print_text(text, names[i].key, base + names[i].offset);
	print_text(text, "command_line", command_line);
}

bool stats_find_value(struct bytes text, const char *key, struct bytes *value)
{
	size_t key_size = strlen(key);
	for (struct bytes line; text_next_line(&text, &line);) {
		if (line.size <= key_size || memcmp(line.data, key, key_size) != 0)
			continue;
		size_t at = key_size;
		while (at < line.size && line.data[at] == ' ')
			at++;
		if (at < line.size && line.data[at] == ':') {
			*value = bytes_slice(line, size_min(at + 2, line.size), line.size);
			return true;
		}
	}
	return false;
}

static void copy_value(struct bytes text, const char *key, char copy[NAME_BYTES])
{
	struct bytes value = bytes_of_string("");
	stats_find_value(text, key, &value);
	snprintf(copy, NAME_BYTES, "%.*s", (int)value.size, (const char *)value.data);
}

void stats_parse(struct stats *stats, struct bytes text)
{
	*stats = (struct stats){ 0 };
	char *base = (char *)stats;
	char number[NAME_BYTES];
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		copy_value(text, counts[i].key, number);
		*(uint64_t *)(base + counts[i].offset) = strtoull(number, NULL, 10);
	}
	copy_value(text, "execs_per_sec", number);
	stats->execs_per_sec = strtod(number, NULL);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		copy_value(text, names[i].key, base + names[i].offset);
}

bool stats_load(struct stats *stats, const char *instance, struct error *err)
{
	struct path path = path_join(instance, STATS_NAME);
	struct buffer text = { 0 };
	bool ok = !path_exists(path.text) || file_read(path.text, MAX_STATS_BYTES, &text, err);
	stats_parse(stats, buffer_view(&text));
	buffer_finish(&text);
	return ok;
}

/* The last column, AFL++'s edges_found, holds valid inputs, which a black box has too. */
void plot_print_header(struct buffer *text)
{
	buffer_append_format(text, "# relative_time, cycles_done, cur_item, corpus_count, "
	                           "pending_total, pending_favs, map_size, saved_crashes, "
	                           "saved_hangs, max_depth, execs_per_sec, total_execs, "
	                           "edges_found\n");
}

void plot_print_row(const struct stats *stats, struct buffer *text)
{
	buffer_append_format(text,
	                     "%" PRIu64 ", 0, 0, %" PRIu64 ", 0, 0, %.2f%%, %" PRIu64 ", %" PRIu64
	                     ", 0, %.2f, %" PRIu64 ", %" PRIu64 "\n",
	                     stats->run_time, stats->corpus_count, stats_block_share(stats),
	                     stats->saved_crashes, stats->saved_hangs, stats->recent_execs_per_sec,
	                     stats->execs_done, stats->valid_inputs);
}

bool plot_parse_columns(struct bytes line, double *columns, size_t count)
{
	char text[512];
	if (line.size == 0 || line.size >= sizeof text)
		return false;
	memcpy(text, line.data, line.size);
	text[line.size] = '\0';

	char *rest = text;
	for (size_t i = 0; i < count; i++) {
		char *end;
		const char *column = strsep(&rest, ",");
		if (!column)
			return false;
		columns[i] = strtod(column, &end);
		if (end == column || !(columns[i] >= 0 && columns[i] < 1e18))
			return false;
	}
	return true;
}

bool plot_parse_row(struct bytes line, struct plot_row *row)
{
	double columns[PLOT_COLUMNS];
	if (!plot_parse_columns(line, columns, PLOT_COLUMNS))
		return false;
	*row = (struct plot_row){
		.seconds = (uint64_t)columns[0],
		.corpus_count = (uint64_t)columns[3],
		.saved_crashes = (uint64_t)columns[7],
		.saved_hangs = (uint64_t)columns[8],
		.execs_per_sec = columns[10],
		.execs_done = (uint64_t)columns[11],
		.valid_inputs = (uint64_t)columns[12],
	};
	return true;
}
