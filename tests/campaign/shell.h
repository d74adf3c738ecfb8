/* shell.h: run bfuzz as a user does, and read what it leaves with code that is not its own. */
#pragma once
#include <criterion/criterion.h>

#include "tests/support/sandbox.h"

struct shell_result {
	int status;
	const char *out;
	const char *err;
};

/* Runs a bash script in the test's folder. bfuzz, its test programs and the subjects are on its
 * PATH. */
__attribute__((format(printf, 1, 2))) struct shell_result shell(const char *format, ...);

/* As shell, for a script in which nothing may fail. Gives its standard output. */
__attribute__((format(printf, 1, 2))) const char *must(const char *format, ...);

/* Asserts that a script ends with the status, and says something that holds the phrase. */
void expect_refusal(const char *script, int status, const char *phrase);

#define expect_phrase(text, phrase)                                                          \
	do {                                                                                 \
		const char *whole_ = (text);                                                 \
		cr_expect(strstr(whole_, phrase), "no \"%s\" in:\n%.3000s", phrase, whole_); \
	} while (0)

/* Skips the test unless the program is on the PATH. */
void need_program(const char *name);

/* Paths below are within the test's folder. */
const char *read_text(const char *path);
uint64_t stat_of(const char *instance, const char *key);

/* The inputs of an instance's valid.jsonl. Asserts that each line is whole JSON with the three
 * keys, and that no input comes twice. */
struct bytes_list valid_inputs_of(const char *instance);

/* The contents of the files in a folder. Asserts that they are numbered from zero with no gap. */
struct bytes_list numbered_files_in(const char *folder);

bool list_has(const struct bytes_list *list, const char *item);

/* Asserts that a plain run of the command exits 0 on each of up to `most` evenly spread inputs,
 * which it finds on standard input and in the file "$input". */
void expect_accepted(const struct bytes_list *inputs, size_t most, const char *command);
