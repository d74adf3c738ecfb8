/* subject.h: what each subject provides. main.c, or a fuzzing harness, calls it. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* The paper's exit statuses. Subjects whose library cannot tell the last two apart use 1. */
enum {
	SUBJECT_COMPLETE = 0,
	SUBJECT_INCORRECT = 1,
	SUBJECT_INCOMPLETE = 255,
};

/* Parses one input, which needs no NUL after it, and returns the exit status. Errors go to
 * messages, unless that is NULL. It never exits, and only mujs keeps memory between calls. */
int subject_parse(const uint8_t *data, size_t size, FILE *messages);

/* Prints to messages, unless that is NULL, and evaluates to status. */
#define subject_reject(messages, status, ...) \
	((messages) ? (void)fprintf(messages, __VA_ARGS__) : (void)0, status)
