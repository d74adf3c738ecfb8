/* instruction.h: decode one x86-64 instruction, and say where control goes from it. */
#pragma once
#include <Zydis/Zydis.h>

#include "base/bytes.h"

enum flow {
	FLOW_ON,
	FLOW_PADDING,
	FLOW_CALL,
	FLOW_BRANCH, /* a conditional jump */
	FLOW_JUMP,
	FLOW_END, /* a return, or an instruction that traps */
};

#define NO_TARGET UINT32_MAX

struct instruction {
	uint32_t offset;
	uint32_t target; /* of a direct jump or call within the code; otherwise NO_TARGET */
	enum flow flow;
	ZydisDecodedInstruction decoded;
};

/* A quick decoder gives little more than lengths and targets. */
ZydisDecoder instruction_decoder(bool quick);

/* Decodes at the offset, reading nothing from `end` on. operands may be NULL, and must be with a
 * quick decoder; otherwise it has room for ZYDIS_MAX_OPERAND_COUNT. */
bool instruction_decode(const ZydisDecoder *decoder, struct bytes code, uint32_t offset,
                        uint32_t end, struct instruction *instruction,
                        ZydisDecodedOperand *operands);

static inline uint32_t instruction_end(const struct instruction *instruction)
{
	return instruction->offset + instruction->decoded.length;
}

/* Whether it has an operand in memory at a distance from itself; if so, *offset is where. */
bool instruction_refers(const struct instruction *instruction, int64_t *offset);
