/* block_figures.h: a campaign's block counts across resumes and merges, and over time. The blocks
 * themselves are not saved, so each run counts from nothing as it replays the saved inputs. */
#pragma once
#include "campaign/store/stats.h"
#include "executor/observe/coverage.h"

/* Apart from plot_data, whose columns are those of AFL++. */
#define BLOCK_PLOT_NAME "plot_blocks"

struct block_counts block_figures_of(const struct stats *stats);

/* Sets the figures from counts that were stored and newer ones. Of the same code, each is the
 * higher of the two. Otherwise the newer are taken if there are any, unless they are lower and
 * may_lag. True if the newer have caught up or were taken, and so are the ones to describe. */
bool block_figures_combine(struct stats *stats, struct block_counts stored,
                           struct block_counts newer, bool may_lag);

struct block_plot_row {
	uint64_t seconds;
	uint64_t valid;
	uint64_t any;
};

void block_plot_print_header(struct buffer *text);
void block_plot_print_row(const struct stats *stats, struct buffer *text);

/* False for the header, and for anything else that is not a row. */
bool block_plot_parse_row(struct bytes line, struct block_plot_row *row);
