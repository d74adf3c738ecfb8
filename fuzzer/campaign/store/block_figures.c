#include "campaign/store/block_figures.h"

#include <inttypes.h>

#include "base/alloc.h"

struct block_counts block_figures_of(const struct stats *stats)
{
	return (struct block_counts){ .valid = stats->blocks_valid,
		                      .any = stats->blocks_any,
		                      .total = stats->blocks_total };
}

bool block_figures_combine(struct stats *stats, struct block_counts stored,
                           struct block_counts newer, bool may_lag)
{
	bool is_same_code = newer.total == stored.total;
	bool has_caught_up = newer.valid + newer.any >= stored.valid + stored.any;
	bool takes_newer = newer.any > 0 && (has_caught_up || (!is_same_code && !may_lag));
	struct block_counts shown = takes_newer ? newer : stored;
	if (is_same_code) {
		shown.valid = size_max(stored.valid, newer.valid);
		shown.any = size_max(stored.any, newer.any);
	}
	stats->blocks_valid = shown.valid;
	stats->blocks_any = shown.any;
	stats->blocks_total = shown.any ? shown.total : 0;
	return takes_newer;
}

void block_plot_print_header(struct buffer *text)
{
	buffer_append_format(text, "# relative_time, blocks_valid, blocks_any, blocks_total\n");
}

void block_plot_print_row(const struct stats *stats, struct buffer *text)
{
	buffer_append_format(text, "%" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 "\n",
	                     stats->run_time, stats->blocks_valid, stats->blocks_any,
	                     stats->blocks_total);
}

bool block_plot_parse_row(struct bytes line, struct block_plot_row *row)
{
	double columns[3];
	if (!plot_parse_columns(line, columns, COUNT_OF(columns)))
		return false;
	*row = (struct block_plot_row){ (uint64_t)columns[0], (uint64_t)columns[1],
		                        (uint64_t)columns[2] };
	return true;
}
