/* x86.h: the x86-64 instructions that the shim and the controller write or recognise by hand. */
#pragma once

enum {
	OP_PUSH_RAX = 0x50,
	OP_NOP = 0x90,
	OP_LOAD_EAX = 0xb8,
	OP_RETURN = 0xc3,
	OP_BREAKPOINT = 0xcc,
	OP_CALL = 0xe8,
	OP_JUMP = 0xe9,
	OP_SHORT_JUMP = 0xeb,
	OP_INDIRECT = 0xff, /* a call, if the next byte has 2 in its middle field */

	/* Each is an opcode and a distance from the instruction's end. */
	CALL_BYTES = 5,
	JUMP_BYTES = 5,
	SHORT_JUMP_BYTES = 2,
};
