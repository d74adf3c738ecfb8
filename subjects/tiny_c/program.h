/* program.h: Tiny-C, compiled for a stack machine. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define VARIABLE_COUNT 26
/* Of statements and expressions. It bounds the compiler's stack and the machine's. */
#define MAX_NESTING 1000

enum operation {
	OP_PUSH,  /* the operand */
	OP_FETCH, /* the variable that the operand numbers */
	OP_STORE, /* leaves the value on the stack */
	OP_POP,
	OP_ADD,
	OP_SUBTRACT,
	OP_LESS,
	OP_JUMP, /* to the instruction that the operand numbers */
	OP_JUMP_IF_ZERO,
	OP_JUMP_UNLESS_ZERO,
};

struct instruction {
	enum operation operation;
	uint32_t operand;
};

struct program {
	struct instruction *code;
	uint32_t size;
};

struct compile_error {
	const char *reason; /* NULL after success */
	size_t offset;      /* of the first byte that no valid program has there, or the size */
};

/* Free program->code afterwards, whatever the result. */
struct compile_error program_compile(struct program *program, const uint8_t *text, size_t size);

/* Runs until the end or for max_steps instructions, whichever comes first. */
void program_run(const struct program *program, uint32_t variables[VARIABLE_COUNT],
                 unsigned max_steps);
