/* block_table.h: a coverage as text for people and scripts, as `bfuzz coverage` prints it and a
 * campaign saves it. A row is a kind, three counts (valid, any, total) and what they are of. */
#pragma once
#include "executor/observe/coverage.h"

#define BLOCK_TABLE_NAME "block_summary"

#define BLOCK_ROW_FUNCTION "function"
#define BLOCK_ROW_UNENTERED "unentered"
#define BLOCK_ROW_MODULE "module"

struct block_row {
	struct block_counts counts; /* without those beyond the empty input */
	/* Both are escaped, and have no spaces. */
	struct bytes place; /* a module's path, or "module+0xaddress" */
	struct bytes name;  /* of a function; may be empty */
};

/* Appends a row for each function that some input has entered. */
void block_table_print_functions(const struct coverage_summary *summary, struct buffer *text);

/* Appends rows for the largest functions not entered and for the modules, and then the totals. */
void block_table_print_overview(const struct coverage_summary *summary, struct buffer *text);

/* Appends "key : value", in line with the totals. */
void block_table_print_figure(const char *key, uint64_t value, struct buffer *text);

/* Takes lines off *rest up to the next row of that kind, which points into them. False if there is
 * none. */
bool block_table_next_row(struct bytes *rest, const char *kind, struct block_row *row);
