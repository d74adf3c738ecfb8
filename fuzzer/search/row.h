/* row.h: how the target responds to tokens after one prefix. This is the paper's step, over tokens.
 *
 * Few targets reject a wrong token at once, so each response is read beside controls: the prefix
 * alone, and followed by junk, by a meaningless name and by a stray bracket. */
#pragma once
#include "lexicon/token_tests.h"

#define MAX_CELLS 768

/* A cell's value does not depend on which other tokens were asked. */
enum {
	CELL_UNKNOWN,
	CELL_DEAD,
	CELL_LIKE_NAME, /* a word that fares as a name does, which is viable */
	CELL_LIVE,      /* greater values stand for wordings, where the verdicts say nothing */
	CELL_COMPLAINT = 128, /* from here on, the wordings of rejections */
};

struct cell {
	uint16_t token;
	uint8_t value;
	struct answer answer;
};

struct row {
	struct query *query;
	const struct lexicon *lexicon;
	struct bytes prefix;
	struct answer own, junk, name, stray;
	struct snippet closers; /* the brackets that the prefix seems to lack */
	bool looks_ahead;       /* no token is judged before the byte after it has been read */
	struct bytes word_end;  /* what must follow a word before it is judged, if anything */
	struct answer ended_name;
	struct cell cells[MAX_CELLS];
	size_t count;
	size_t answered;
	struct batch batch;
};

/* Asks the controls. Borrows the prefix. The terminator, which may be empty, is what ends a
 * statement where words are judged only then. */
void row_init(struct row *row, struct query *query, const struct lexicon *lexicon,
              struct bytes prefix, struct bytes terminator);
void row_finish(struct row *row);

/* Whether any text may follow the prefix, as in a string. */
static inline bool row_is_in_text(const struct row *row)
{
	return is_viable(row->junk);
}

/* Whether a name is viable only until a space ends it. */
static inline bool row_refuses_ended_names(const struct row *row)
{
	return bytes_equal(row->word_end, bytes_of_string(" "));
}

/* The innermost closing bracket that the prefix lacks, or TOKEN_NONE. */
static inline size_t row_closer(const struct row *row)
{
	return row->closers.size ? row->lexicon->by_byte[row->closers.data[0]] : TOKEN_NONE;
}

/* Adds a cell for the token, unless it has one or the row is full. */
void row_want(struct row *row, size_t token);

/* Fills the cells that have been added since the last call. */
void row_ask(struct row *row);

/* The token must have a cell that has been asked. */
struct answer row_answer(const struct row *row, size_t token);

/* Whether so many eighths of the words among the cells have drawn this response. */
bool row_treats_words_as(const struct row *row, struct answer answer, size_t eighths);

/* For a row that treats words as names: the first of the usual endings after which the target tells
 * most of those words from a name. Empty if there is none. */
struct bytes row_seek_terminator(struct row *row);
