#include "program.h"

static uint32_t calculate(enum operation operation, uint32_t left, uint32_t right)
{
	if (operation == OP_ADD)
		return left + right;
	return operation == OP_SUBTRACT ? left - right : left < right;
}

void program_run(const struct program *program, uint32_t variables[VARIABLE_COUNT],
                 unsigned max_steps)
{
	/* At the top and at each level of nesting, the left sides of one '<' and one sum may be
	 * waiting. */
	static uint32_t stack[2 * (MAX_NESTING + 2)];
	uint32_t *top = stack;
	for (uint32_t next = 0; next < program->size && max_steps > 0; max_steps--) {
		struct instruction instruction = program->code[next++];
		switch (instruction.operation) {
		case OP_PUSH:
			*++top = instruction.operand;
			break;
		case OP_FETCH:
			*++top = variables[instruction.operand];
			break;
		case OP_STORE:
			variables[instruction.operand] = *top;
			break;
		case OP_POP:
			top--;
			break;
		case OP_ADD:
		case OP_SUBTRACT:
		case OP_LESS:
			top--;
			*top = calculate(instruction.operation, top[0], top[1]);
			break;
		case OP_JUMP:
			next = instruction.operand;
			break;
		case OP_JUMP_IF_ZERO:
			if (*top-- == 0)
				next = instruction.operand;
			break;
		case OP_JUMP_UNLESS_ZERO:
			if (*top-- != 0)
				next = instruction.operand;
			break;
		}
	}
}
