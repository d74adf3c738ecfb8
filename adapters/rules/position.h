/* position.h: turn the place that a message names into an offset in the input. */
#pragma once
#include "base/verdict.h"

#define PLACE_ABSENT UINT32_MAX

enum position_kind {
	POSITION_NONE,
	POSITION_OFFSET,
	POSITION_COLUMN, /* with a line, or else on the first */
	POSITION_LINE,   /* too coarse for an index */
	POSITION_CARET,
	POSITION_TOKEN,
	POSITION_REST,
	POSITION_STATUS,
};

/* How a target counts. */
struct position_format {
	enum position_kind kind;
	uint32_t base;      /* the number of the first byte or column */
	uint32_t line_base; /* the number of the first line */
	uint32_t tab_width; /* in columns, from one tab stop to the next; 0 if a tab is one */
	bool from_end;
	bool in_characters; /* of UTF-8 */
	bool lags;          /* it names the token before the error */
};

/* What one response said. */
struct place {
	uint32_t number; /* the offset, column or status; or PLACE_ABSENT */
	uint32_t line;   /* or PLACE_ABSENT */
	/* The echoed token or rest, with NULL data if there is none. For a caret, the output. */
	struct bytes text;
};

/* An offset of at most input.size, or VERDICT_NO_INDEX. Of a token that occurs several times on
 * its line this takes the last, since inputs grow at their ends. */
size_t position_index(const struct position_format *format, const struct place *place,
                      struct bytes input);

/* The line of the input that the place names. Empty if it names none. */
struct bytes position_line(const struct position_format *format, const struct place *place,
                           struct bytes input);

/* The offset at which a line ends, counting lines from 0; input.size past the last. */
size_t position_line_end(struct bytes input, size_t line);
