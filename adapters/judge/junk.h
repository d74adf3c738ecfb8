/* junk.h: the junk test. An error that is already in an input stays as it is, whatever follows;
 * one that comes from the input's end moves or changes. */
#pragma once
#include "adapters/judge/reader.h"

/* The part of the long junk that comes before its spaces, and a few of those. */
#define JUNK_PAIRS_BYTES 2000

/* A rejection, kept for comparing with later ones. */
struct complaint {
	const struct rule *rule;
	int status;
	uint32_t number, line;
	size_t index;
	size_t input_size;
	uint8_t message_size;
	uint8_t echo_end; /* of the message's last echo; 0 if it has none */
	uint8_t message[SHAPE_MAX_LINE_BYTES];
};

/* reading comes from reader_classify. */
void complaint_init(struct complaint *complaint, const struct reading *reading, struct bytes input,
                    int status);

/* Whether the response to the same input with junk added holds the same error. */
bool complaint_stands(const struct complaint *complaint, struct reader *reader, struct bytes junked,
                      const struct observation *observation);

/* Text that carries on from the input's last bytes, where other junk would cause the very error
 * that the end does: digits in a number or an escape, a subscript after a name, and closers if the
 * error's index is at an opening bracket. May be empty. */
struct bytes junk_for_stub(struct bytes input, size_t index);

/* Appends junk that outlasts a field with a 16-bit length, and that has every pair of punctuation
 * marks, so as to close most kinds of comment. */
void junk_append_long(struct buffer *text);
