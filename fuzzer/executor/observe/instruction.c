#include "executor/observe/instruction.h"

ZydisDecoder instruction_decoder(bool quick)
{
	ZydisDecoder decoder;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, quick);
	return decoder;
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_INT3:
		return FLOW_PADDING;
	case ZYDIS_MNEMONIC_CALL:
		return FLOW_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return FLOW_JUMP;
	case ZYDIS_MNEMONIC_RET:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
		return FLOW_END;
	default:
		return decoded->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_ON;
	}
}

bool instruction_decode(const ZydisDecoder *decoder, struct bytes code, uint32_t offset,
                        uint32_t end, struct instruction *instruction,
                        ZydisDecodedOperand *operands)
{
	ZydisDecodedInstruction *decoded = &instruction->decoded;
	const uint8_t *at = code.data + offset;
	if (offset >= end ||
	    ZYAN_FAILED(
		    operands ? ZydisDecoderDecodeFull(decoder, at, end - offset, decoded, operands)
			     : ZydisDecoderDecodeInstruction(decoder, NULL, at, end - offset,
	                                                     decoded)))
		return false;
	instruction->offset = offset;
	instruction->flow = flow_of(decoded);
	uint64_t target = instruction_end(instruction) + decoded->raw.imm[0].value.u;
	instruction->target = decoded->raw.imm[0].is_relative && target < code.size
	                              ? (uint32_t)target
	                              : NO_TARGET;
	return true;
}

bool instruction_refers(const struct instruction *instruction, int64_t *offset)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;
	*offset = instruction_end(instruction) + decoded->raw.disp.value;
	return (decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM) && decoded->raw.modrm.mod == 0 &&
	       decoded->raw.modrm.rm == 5 && decoded->raw.disp.size == 32;
}
