/* text.h: numbers and commands, written for people and for shells. */
#pragma once
#include "base/bytes.h"

static inline bool text_is_printable(uint8_t byte)
{
	return byte >= ' ' && byte <= '~';
}

/* By value, for use among printf's arguments. */
struct short_text {
	char text[32];
};

/* "1,234,567". */
struct short_text text_of_count(uint64_t count);

/* "7 s", "3 min 07 s", "5 h 03 min" or "2 d 05 h". */
struct short_text text_of_duration(uint64_t seconds);

/* "SIGSEGV", or "signal 99". */
struct short_text text_of_signal(int number);

/* Appends one word so that sh reads it back the same, in printable ASCII only. */
void text_append_shell_word(struct buffer *text, const char *word);

/* Appends words up to a NULL, with spaces between them. */
void text_append_shell_words(struct buffer *text, char *const *words);

/* Takes the first line off *rest and gives it without its end (LF, CRLF or CR), and without
 * spaces and tabs around it. False if nothing is left. */
bool text_next_line(struct bytes *rest, struct bytes *line);

/* Appends "bfuzz: ", the message and a newline. Control characters become question marks, since a
 * message may quote a path. */
void text_append_message(struct buffer *text, const char *message);

/* Appends prose and a newline, broken at spaces to fit the width. The text is at column `indent`
 * already, and later lines start there too. */
void text_append_wrapped(struct buffer *text, const char *prose, size_t indent, size_t width);

/* A string with a question mark for each byte that is neither printable nor a newline. Release with
 * free. */
char *text_printable_copy(struct bytes source);
