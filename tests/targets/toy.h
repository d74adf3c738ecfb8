/* toy.h: what the hazard programs share: a language of balanced brackets, in which any other
 * byte is allowed and the first may pick a misdeed. */
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	TOY_CAPACITY = 1 << 16,
	/* The status of a run that finds something left over from another, or from the fuzzer. */
	TOY_DISTURBED = 99,
};

static char toy_text[TOY_CAPACITY];
static size_t toy_size;

static inline int toy_judge(void)
{
	int depth = 0;
	for (size_t at = 0; at < toy_size; at++) {
		depth += (toy_text[at] == '(') - (toy_text[at] == ')');
		if (depth < 0) {
			fprintf(stderr, "stray bracket at %zu\n", at);
			return 1;
		}
	}
	printf("%s, %zu bytes\n", depth ? "unfinished" : "good", toy_size);
	return depth ? 255 : 0;
}

/* Reads to the end, and returns the first byte. */
static inline char toy_read(int fd)
{
	for (ssize_t got; (got = read(fd, toy_text + toy_size, TOY_CAPACITY - 1 - toy_size)) > 0;)
		toy_size += (size_t)got;
	return toy_text[0];
}

static inline void toy_require(bool holds, const char *what)
{
	if (!holds) {
		fprintf(stderr, "disturbed: %s\n", what);
		exit(TOY_DISTURBED);
	}
}
