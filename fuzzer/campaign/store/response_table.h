/* response_table.h: the responses that the user is shown, and the file that keeps them. */
#pragma once
#include "base/bytes.h"

#define RESPONSE_TABLE_NAME "responses"
#define RESPONSE_TABLE_ROWS 12

/* All of it is printable text. All zeros is empty. */
struct response_table {
	/* That of the furthest inputs comes first, and then the commonest. */
	struct response_row {
		uint64_t count;
		bool is_furthest;
		char verdict[16]; /* accepted, rejected, crash or hang */
		char ending[32];
		char example[256];
		char words[640];
	} rows[RESPONSE_TABLE_ROWS];
	size_t count;
	uint64_t inputs;     /* of all kinds, shown or not */
	char advice[900];    /* sentences with no last full stop; may be empty */
	bool is_advice_firm; /* it gives one option, for a cause that was seen; not in the file */
};

/* NULL if there is none. */
const struct response_row *response_table_furthest(const struct response_table *table);

/* Appends `exit status 1 and "its words"`. */
void response_row_print(const struct response_row *row, struct buffer *text);

/* Appends a paragraph of at most so many rows, if there are any. */
void response_table_summarise(const struct response_table *table, size_t most, struct buffer *text);

/* The file's contents. Reading passes over lines that it does not know. */
void response_table_print(const struct response_table *table, struct buffer *text);
void response_table_parse(struct response_table *table, struct bytes text);
