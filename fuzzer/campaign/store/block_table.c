#include "campaign/store/block_table.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/escape.h"
#include "base/text.h"

enum {
	SHOWN_UNENTERED = 20,
	SHOWN_NAME_BYTES = 1000,
};

static void print_heading(const char *heading, struct buffer *text)
{
	buffer_append_format(text, "# %-7s %8s %8s %8s  %s\n", "", "valid", "any", "total",
	                     heading);
}

static void print_counts(const char *kind, struct block_counts counts, struct buffer *text)
{
	buffer_append_format(text, "%-9s %8" PRIu64 " %8" PRIu64 " %8" PRIu64 "  ", kind,
	                     counts.valid, counts.any, counts.total);
}

/* Spaces are escaped too, since they part the columns. */
static void print_word(const char *word, struct buffer *text)
{
	struct buffer escaped = { 0 };
	escape_for_display(&escaped, bytes_of_string(word), SHOWN_NAME_BYTES);
	for (size_t i = 0; i < escaped.size; i++) {
		if (escaped.data[i] == ' ')
			buffer_append_format(text, "\\x20");
		else
			buffer_append_byte(text, escaped.data[i]);
	}
	buffer_finish(&escaped);
}

static void print_function(const char *kind, const struct function_coverage *function,
                           struct buffer *text)
{
	print_counts(kind, function->counts, text);
	print_word(basename(function->module), text);
	buffer_append_format(text, "+0x%" PRIx64, function->address);
	if (function->name) {
		buffer_append_format(text, "  ");
		print_word(function->name, text);
	}
	buffer_append_byte(text, '\n');
}

void block_table_print_functions(const struct coverage_summary *summary, struct buffer *text)
{
	print_heading("blocks in the functions entered", text);
	for (size_t i = 0; i < summary->module_count; i++) {
		const struct module_coverage *module = &summary->modules[i];
		for (size_t at = 0; at < module->function_count; at++)
			if (module->functions[at].counts.any)
				print_function(BLOCK_ROW_FUNCTION, &module->functions[at], text);
	}
	buffer_append_byte(text, '\n');
}

/* The largest first, and of equals the one seen first. The spare place takes what falls out. */
struct ranking {
	const struct function_coverage *functions[SHOWN_UNENTERED + 1];
	size_t count;
};

static void rank(struct ranking *ranking, const struct function_coverage *function)
{
	size_t at = ranking->count;
	for (; at > 0 && ranking->functions[at - 1]->counts.total < function->counts.total; at--)
		ranking->functions[at] = ranking->functions[at - 1];
	ranking->functions[at] = function;
	ranking->count = size_min(ranking->count + 1, SHOWN_UNENTERED);
}

static void print_unentered(const struct coverage_summary *summary, struct buffer *text)
{
	struct ranking ranking = { 0 };
	for (size_t i = 0; i < summary->module_count; i++) {
		const struct module_coverage *module = &summary->modules[i];
		for (size_t at = 0; at < module->function_count; at++)
			if (!module->functions[at].counts.any)
				rank(&ranking, &module->functions[at]);
	}
	print_heading("blocks in the largest functions not entered", text);
	for (size_t i = 0; i < ranking.count; i++)
		print_function(BLOCK_ROW_UNENTERED, ranking.functions[i], text);
	buffer_append_byte(text, '\n');
}

void block_table_print_figure(const char *key, uint64_t value, struct buffer *text)
{
	buffer_append_format(text, "%-18s : %" PRIu64 "\n", key, value);
}

void block_table_print_overview(const struct coverage_summary *summary, struct buffer *text)
{
	print_unentered(summary, text);
	print_heading("blocks by module", text);
	for (size_t i = 0; i < summary->module_count; i++) {
		print_counts(BLOCK_ROW_MODULE, summary->modules[i].counts, text);
		print_word(summary->modules[i].path, text);
		buffer_append_byte(text, '\n');
	}
	buffer_append_byte(text, '\n');
	block_table_print_figure("blocks_valid", summary->counts.valid, text);
	block_table_print_figure("blocks_any", summary->counts.any, text);
	block_table_print_figure("blocks_total", summary->counts.total, text);
	block_table_print_figure("valid_beyond_empty", summary->counts.valid_beyond_empty, text);
	block_table_print_figure("any_beyond_empty", summary->counts.any_beyond_empty, text);
}

static struct bytes take_word(struct bytes *line)
{
	size_t start = 0;
	while (start < line->size && line->data[start] == ' ')
		start++;
	size_t end = start;
	while (end < line->size && line->data[end] != ' ')
		end++;
	struct bytes word = bytes_slice(*line, start, end);
	*line = bytes_slice(*line, end, line->size);
	return word;
}

static bool take_count(struct bytes *line, uint64_t *count)
{
	struct bytes word = take_word(line);
	size_t at = 0;
	for (*count = 0; at < word.size && isdigit(word.data[at]); at++)
		*count = *count * 10 + word.data[at] - '0';
	return at > 0 && at == word.size;
}

bool block_table_next_row(struct bytes *rest, const char *kind, struct block_row *row)
{
	*row = (struct block_row){ 0 };
	for (struct bytes line; text_next_line(rest, &line);) {
		if (bytes_equal(take_word(&line), bytes_of_string(kind)) &&
		    take_count(&line, &row->counts.valid) && take_count(&line, &row->counts.any) &&
		    take_count(&line, &row->counts.total)) {
			row->place = take_word(&line);
			row->name = take_word(&line);
			return true;
		}
	}
	return false;
}
