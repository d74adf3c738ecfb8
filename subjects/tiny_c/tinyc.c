/* tinyc.c: compile a Tiny-C program and run it for a limited number of steps. */
#include <stdlib.h>

#include "../subject.h"
#include "program.h"

/* A program that is cut off here is still valid. */
#define MAX_STEPS 1000

int subject_parse(const uint8_t *data, size_t size, FILE *messages)
{
	struct program program;
	struct compile_error error = program_compile(&program, data, size);
	if (!error.reason)
		program_run(&program, (uint32_t[VARIABLE_COUNT]){ 0 }, MAX_STEPS);
	free(program.code);
	if (!error.reason)
		return SUBJECT_COMPLETE;
	return subject_reject(messages,
	                      error.offset == size ? SUBJECT_INCOMPLETE : SUBJECT_INCORRECT,
	                      "%s at offset %zu\n", error.reason, error.offset);
}
