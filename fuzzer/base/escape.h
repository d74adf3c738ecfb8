/* escape.h: write arbitrary bytes as printable ASCII, and read them back. */
#pragma once
#include "base/bytes.h"

/* How the bytes that do not print are written. */
enum escape_style {
	ESCAPE_C,    /* \n, \r, \t or \xNN */
	ESCAPE_JSON, /* \n, \r, \t or \u00NN */
	/* Only \xNN, for AFL++ and libFuzzer. Dictionaries in the wild also hold \n, \r, \t, \XNN
	 * and three octal digits, so those are read. */
	ESCAPE_DICTIONARY,
};

/* Appends the source. A backslash, and each byte of `special`, gets a backslash before it. */
void escape_append(struct buffer *text, struct bytes source, enum escape_style style,
                   const char *special);

/* Appends the source in double quotes. */
void escape_quoted(struct buffer *text, struct bytes source, enum escape_style style);

/* In C's style, for a terminal. Shows at most max_bytes of the source, then "...". */
void escape_for_display(struct buffer *text, struct bytes source, size_t max_bytes);

/* Reads the escape at the start of text, which is a backslash, as escape_quoted writes it. Gives
 * its size, or 0 if the style has no such escape. */
size_t escape_read(struct bytes text, enum escape_style style, uint8_t *byte);
