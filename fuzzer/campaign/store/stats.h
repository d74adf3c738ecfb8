/* stats.h: a campaign's figures, and their files in the formats of AFL++. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

#define STATS_NAME "fuzzer_stats"
#define PLOT_NAME "plot_data"

/* Counts cover every run of the campaign so far. Times are Unix seconds, and 0 for never. */
struct stats {
	uint64_t start_time;
	uint64_t last_update;
	uint64_t run_time; /* in seconds */
	uint64_t fuzzer_pid;
	uint64_t execs_done;
	uint64_t valid_inputs;
	uint64_t corpus_count;
	uint64_t corpus_imported; /* offered to the search from peers */
	uint64_t rejected_count;
	uint64_t blocks_valid; /* these three are 0 unless blocks have been observed */
	uint64_t blocks_any;
	uint64_t blocks_total;
	uint64_t tokens;
	uint64_t saved_crashes;
	uint64_t saved_hangs;
	uint64_t saved_differences;
	uint64_t unexamined_crashes;
	uint64_t unexamined_slow;
	uint64_t total_crashes;
	uint64_t total_timeouts;
	uint64_t last_find;
	uint64_t last_crash;
	uint64_t last_hang;
	uint64_t exec_timeout; /* the working limit, in milliseconds */
	uint64_t samples;      /* runs replayed in a fresh process */
	uint64_t stable_samples;
	uint64_t step_downs;
	uint64_t execs_cut; /* of execs_done, ended once their verdict was known */
	uint64_t workers;
	uint64_t seed;
	uint64_t run_time_ms;
	double execs_per_sec; /* over the whole campaign */
	double recent_execs_per_sec;
	char banner[64];
	char target_mode[64];
	char adapter[64];
	char strategy[64];
};

/* The percentage of samples that gave the very same response. */
double stats_stability(const struct stats *stats);

/* The percentage of blocks that any input has reached; 0 if there are none. */
double stats_block_share(const struct stats *stats);

/* Appends the text of fuzzer_stats. It is safe for a shell to run, as afl-whatsup does. */
void stats_print(const struct stats *stats, const char *command_line, struct buffer *text);

/* Reads back what stats_print wrote, skipping keys that it does not know. */
void stats_parse(struct stats *stats, struct bytes text);

/* Likewise from an instance's folder. With no file, gives all zeros. */
bool stats_load(struct stats *stats, const char *instance, struct error *err);

/* Finds "key : value" among the lines of text. */
bool stats_find_value(struct bytes text, const char *key, struct bytes *value);

/* The columns of plot_data that bfuzz fills. */
struct plot_row {
	uint64_t seconds;
	uint64_t corpus_count;
	uint64_t saved_crashes;
	uint64_t saved_hangs;
	double execs_per_sec;
	uint64_t execs_done;
	uint64_t valid_inputs;
};

void plot_print_header(struct buffer *text);
void plot_print_row(const struct stats *stats, struct buffer *text);

/* Reads the first numbers of a row, with commas between them. None may be negative. */
bool plot_parse_columns(struct bytes line, double *columns, size_t count);

/* False for the header, and for anything else that is not a row. */
bool plot_parse_row(struct bytes line, struct plot_row *row);
