#include "executor/observe/sites.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "forkserver/x86.h"

enum {
	/* How far a compiler may put the test of a condition from the comparison. */
	MAX_STEPS_TO_TEST = 8,
	MAX_TABLE_ENTRIES = 1024,
};

/* The processor's numbers, each followed by its opposite. */
enum condition {
	IF_OVERFLOW = 0,
	IF_BELOW = 2,
	IF_EQUAL = 4,
	IF_NOT_ABOVE = 6,
	IF_NEGATIVE = 8,
	IF_PARITY = 10,
	IF_LESS = 12,
	IF_NOT_GREATER = 14,
	NO_CONDITION = 16,
};

static const struct {
	const char *name;
	enum plan_site_kind kind;
} comparing_functions[] = {
	{ "strcmp", PLAN_SITE_STRINGS },
	{ "strcasecmp", PLAN_SITE_STRINGS },
	{ "strcoll", PLAN_SITE_STRINGS },
	{ "strstr", PLAN_SITE_STRINGS },
	{ "strcasestr", PLAN_SITE_STRINGS },
	{ "strncmp", PLAN_SITE_BOUNDED_STRINGS },
	{ "strncasecmp", PLAN_SITE_BOUNDED_STRINGS },
	{ "memcmp", PLAN_SITE_MEMORY },
	{ "bcmp", PLAN_SITE_MEMORY },
	{ "__memcmpeq", PLAN_SITE_MEMORY },
	{ "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareEPKc",
	  PLAN_SITE_CXX_STRING },
};

struct lister {
	ZydisDecoder decoder;
	const struct code_file *file;
	struct listing *listing;
	uint32_t end;
};

/* The name of what a call or jump leads to, directly or by way of the linker's stub. */
static const char *imported_callee(const struct lister *lister, const struct instruction *call)
{
	const struct code_file *file = lister->file;
	const char *own = call->target == NO_TARGET
	                          ? NULL
	                          : code_file_import_at(file, file->address + call->target);
	if (own)
		return own;
	struct instruction stub = *call;
	for (uint32_t at = call->target; at != NO_TARGET;) {
		if (!instruction_decode(&lister->decoder, file->code, at, (uint32_t)file->code.size,
		                        &stub, NULL))
			return NULL;
		bool is_marker = stub.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64;
		if (!is_marker && stub.flow != FLOW_JUMP)
			return NULL;
		at = is_marker ? instruction_end(&stub) : NO_TARGET;
	}
	int64_t slot;
	return instruction_refers(&stub, &slot)
	               ? code_file_import_at(file, file->address + (uint64_t)slot)
	               : NULL;
}

static bool describe_call(const struct lister *lister, const struct instruction *call,
                          struct site *site)
{
	const char *name =
		call->decoded.length >= JUMP_BYTES ? imported_callee(lister, call) : NULL;
	for (size_t i = 0; name && i < COUNT_OF(comparing_functions); i++) {
		if (strcmp(name, comparing_functions[i].name) == 0) {
			*site = (struct site){ (uint8_t)comparing_functions[i].kind,
				               .kind = COMPARISON_STRINGS };
			return true;
		}
	}
	return false;
}

static uint8_t condition_of(const ZydisDecodedInstruction *decoded)
{
	unsigned row = decoded->opcode >> 4;
	bool has_condition = decoded->opcode_map == ZYDIS_OPCODE_MAP_0F
	                             ? row == 4 || row == 8 || row == 9 /* cmov, jump, set */
	                             : decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && row == 7;
	return has_condition && decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY
	               ? decoded->opcode & 0xe
	               : NO_CONDITION;
}

/* Fills in the conditions that are tested while the flags last. False if there is none. */
static bool find_conditions(const struct lister *lister, uint32_t at, struct site *site)
{
	struct instruction next;
	size_t found = 0;
	site->conditions[0] = site->conditions[1] = NO_CONDITION;
	for (size_t i = 0; i < MAX_STEPS_TO_TEST && found < 2; i++, at = instruction_end(&next)) {
		if (!instruction_decode(&lister->decoder, lister->file->code, at, lister->end,
		                        &next, NULL))
			break;
		const ZydisAccessedFlags *flags = next.decoded.cpu_flags;
		if (condition_of(&next.decoded) != NO_CONDITION)
			site->conditions[found++] = condition_of(&next.decoded);
		else if (next.flow >= FLOW_CALL || (flags && (flags->modified | flags->undefined |
		                                              flags->set_0 | flags->set_1)))
			break;
	}
	return found > 0;
}

/* Whether the way for "not above" leads straight to a jump through a register or a table. */
static bool guards_table(const struct lister *lister, uint32_t at)
{
	struct instruction next;
	for (size_t i = 0, branches = 0; i < 2 * MAX_STEPS_TO_TEST && branches < 2; i++) {
		if (!instruction_decode(&lister->decoder, lister->file->code, at, lister->end,
		                        &next, NULL))
			return false;
		if (next.flow == FLOW_CALL || next.flow >= FLOW_JUMP)
			return next.flow == FLOW_JUMP && next.target == NO_TARGET;
		branches += next.flow == FLOW_BRANCH;
		bool jumps_if_not_above =
			next.flow == FLOW_BRANCH && (next.decoded.opcode & 0xf) == IF_NOT_ABOVE;
		at = jumps_if_not_above ? next.target : instruction_end(&next);
	}
	return false;
}

/* ZYDIS_REGISTER_NONE for an operand of another kind. */
static ZydisRegister whole_register(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER
	               ? ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64,
	                                                  operand->reg.value)
	               : ZYDIS_REGISTER_NONE;
}

/* An inlined memcmp takes the `xor` of each pair of words, gathers those with `or`, and tests only
 * the last result. Returns whether the register is gathered so. */
static bool is_gathered(const struct lister *lister, uint32_t at, ZydisRegister difference)
{
	struct instruction next;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	for (size_t i = 0; i < MAX_STEPS_TO_TEST && difference != ZYDIS_REGISTER_NONE; i++) {
		if (!instruction_decode(&lister->decoder, lister->file->code, at, lister->end,
		                        &next, operands) ||
		    next.flow != FLOW_ON)
			break;
		at = instruction_end(&next);
		ZydisRegister result = whole_register(&operands[0]);
		struct site tested;
		if (next.decoded.mnemonic == ZYDIS_MNEMONIC_OR &&
		    (result == difference || whole_register(&operands[1]) == difference)) {
			if (find_conditions(lister, at, &tested))
				return tested.conditions[0] == IF_EQUAL;
			difference = result;
		} else if (result == difference) {
			break;
		}
	}
	return false;
}

/* Not the stack pointer, which a trampoline moves, nor the stack's guard word. */
static bool can_load(const ZydisDecodedOperand *operand)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return operand->mem.segment != ZYDIS_REGISTER_FS &&
		       operand->mem.segment != ZYDIS_REGISTER_GS;
	return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ||
	       whole_register(operand) != ZYDIS_REGISTER_RSP;
}

static bool describe_arithmetic(const struct lister *lister, const struct instruction *instruction,
                                const ZydisDecodedOperand *operands, struct site *site)
{
	ZydisMnemonic mnemonic = instruction->decoded.mnemonic;
	bool masks = mnemonic == ZYDIS_MNEMONIC_TEST || mnemonic == ZYDIS_MNEMONIC_AND;
	if (!masks && mnemonic != ZYDIS_MNEMONIC_CMP && mnemonic != ZYDIS_MNEMONIC_SUB &&
	    mnemonic != ZYDIS_MNEMONIC_XOR && mnemonic != ZYDIS_MNEMONIC_ADD)
		return false;
	bool are_same = operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	                operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	                operands[0].reg.value == operands[1].reg.value;
	*site = (struct site){
		.width = (uint8_t)(operands[0].size / 8),
		.is_constant = are_same || operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE,
		.operation = masks                            ? SITE_ANDS
		             : mnemonic == ZYDIS_MNEMONIC_ADD ? SITE_ADDS
		             : mnemonic == ZYDIS_MNEMONIC_XOR ? SITE_XORS
		                                              : SITE_SUBTRACTS,
		.is_alone = are_same,
	};
	bool is_tested = find_conditions(lister, instruction_end(instruction), site);
	if (!is_tested && site->operation == SITE_XORS && !are_same &&
	    is_gathered(lister, instruction_end(instruction), whole_register(&operands[0]))) {
		is_tested = true;
		site->conditions[0] = IF_EQUAL;
	}
	if (!is_tested)
		site->conditions[0] = IF_BELOW; /* as `sbb` and `adc` take it */
	bool only_equality =
		site->conditions[0] == IF_EQUAL &&
		(site->conditions[1] == IF_EQUAL || site->conditions[1] == NO_CONDITION);
	site->kind = masks && !are_same ? COMPARISON_MASK
	             : only_equality    ? COMPARISON_EQUALITY
	                                : COMPARISON_ORDER;
	if (site->kind == COMPARISON_ORDER && site->is_constant &&
	    site->conditions[0] == IF_NOT_ABOVE &&
	    guards_table(lister, instruction_end(instruction)))
		site->kind = COMPARISON_INDEX;
	return (is_tested || mnemonic == ZYDIS_MNEMONIC_CMP) && (masks || !are_same) &&
	       can_load(&operands[0]) && can_load(&operands[1]);
}

static bool is_movable(const struct instruction *instruction)
{
	if (instruction->flow == FLOW_BRANCH)
		return condition_of(&instruction->decoded) != NO_CONDITION &&
		       instruction->target != NO_TARGET;
	if (instruction->decoded.raw.imm[0].is_relative && instruction->target == NO_TARGET)
		return false;
	return instruction->flow != FLOW_CALL &&
	       instruction->decoded.mnemonic != ZYDIS_MNEMONIC_SYSCALL;
}

static int compare_step(const void *offset, const void *step)
{
	uint32_t a = *(const uint32_t *)offset, b = ((const struct step *)step)->offset;
	return (a > b) - (a < b);
}

/* False if the address is not in the code. */
static bool mark_entry(const struct lister *lister, uint64_t address)
{
	if (address - lister->file->address >= lister->file->code.size)
		return false;
	uint32_t offset = (uint32_t)(address - lister->file->address);
	struct step *step = bsearch(&offset, lister->listing->steps, lister->listing->count,
	                            sizeof *step, compare_step);
	if (step)
		step->is_entry = true;
	return true;
}

/* A `switch` or a computed `goto` jumps through a table of distances from that table, or of
 * addresses. Whatever reads like one is taken for one. */
static void mark_table(const struct lister *lister, uint64_t address, size_t entry_size)
{
	struct bytes table = code_file_data_at(lister->file, address);
	for (size_t i = 0; i < MAX_TABLE_ENTRIES && (i + 1) * entry_size <= table.size; i++) {
		int32_t entry;
		memcpy(&entry, table.data + i * entry_size, sizeof entry);
		if (!mark_entry(lister,
		                (uint64_t)entry + (entry_size == sizeof entry ? address : 0)))
			return;
	}
}

static void mark_referred(const struct lister *lister, uint64_t address)
{
	mark_entry(lister, address);
	mark_table(lister, address, sizeof(int32_t));
	mark_table(lister, address, sizeof(uint64_t));
}

static void mark_tables(const struct lister *lister)
{
	const struct code_file *file = lister->file;
	for (size_t i = 0; i < lister->listing->count; i++) {
		struct instruction instruction;
		instruction_decode(&lister->decoder, file->code, lister->listing->steps[i].offset,
		                   lister->end, &instruction, NULL);
		const ZydisDecodedInstruction *decoded = &instruction.decoded;
		int64_t offset;
		if (decoded->mnemonic == ZYDIS_MNEMONIC_LEA &&
		    instruction_refers(&instruction, &offset))
			mark_referred(lister, file->address + (uint64_t)offset);
		else if (decoded->raw.disp.size == 32 && decoded->raw.sib.scale == 3)
			mark_referred(lister, (uint64_t)decoded->raw.disp.value);
		else if (decoded->mnemonic == ZYDIS_MNEMONIC_MOV && decoded->raw.imm[0].size >= 32)
			mark_referred(lister, decoded->raw.imm[0].value.u);
	}
}

void sites_list(struct listing *listing, const struct code_module *module,
                const struct code_function *function)
{
	const struct lister lister = { instruction_decoder(false), &module->file, listing,
		                       function->offset + function->size };
	struct instruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	bool has_indirect_jump = false;
	bool falls_in = false;
	listing->count = 0;
	for (uint32_t at = function->offset; instruction_decode(
		     &lister.decoder, module->file.code, at, lister.end, &instruction, operands);
	     at = instruction_end(&instruction)) {
		listing->steps = alloc_reserve(listing->steps, &listing->capacity,
		                               listing->count + 1, sizeof *listing->steps);
		struct step *step = &listing->steps[listing->count++];
		enum flow flow = instruction.flow;
		*step = (struct step){
			at,
			instruction.decoded.length,
			flow,
			.is_entry = !falls_in || blocks_is_target(&module->blocks, at) ||
			            instruction.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64,
			.is_movable = is_movable(&instruction),
		};
		step->is_site =
			flow == FLOW_CALL || flow == FLOW_JUMP
				? describe_call(&lister, &instruction, &step->site)
				: describe_arithmetic(&lister, &instruction, operands, &step->site);
		has_indirect_jump |= flow == FLOW_JUMP && instruction.target == NO_TARGET;
		/* Padding after a jump is never run, so what follows it is entered from elsewhere.
		 */
		falls_in = flow == FLOW_ON || flow == FLOW_BRANCH ||
		           (flow == FLOW_PADDING && falls_in);
	}
	if (has_indirect_jump)
		mark_tables(&lister);
}

static unsigned bit_if(bool holds, unsigned place)
{
	return holds ? 1U << place : 0;
}

/* A bit for each of the site's conditions that holds after its operation. */
static uint8_t outcome_of(const struct site *site, uint64_t left, uint64_t right)
{
	uint64_t mask = width_mask(site->width), sign = mask / 2 + 1;
	uint64_t result = site->operation == SITE_ANDS ? left & right : left ^ right;
	bool carry = false, overflow = false;
	if (site->operation == SITE_SUBTRACTS) {
		result = (left - right) & mask;
		carry = left < right;
		overflow = (left ^ right) & (left ^ result) & sign;
	} else if (site->operation == SITE_ADDS) {
		result = (left + right) & mask;
		carry = result < left;
		overflow = ~(left ^ right) & (left ^ result) & sign;
	}
	bool zero = result == 0, negative = result & sign, less = negative != overflow;
	unsigned holds = bit_if(overflow, IF_OVERFLOW) | bit_if(carry, IF_BELOW) |
	                 bit_if(zero, IF_EQUAL) | bit_if(carry | zero, IF_NOT_ABOVE) |
	                 bit_if(negative, IF_NEGATIVE) |
	                 bit_if(!__builtin_parity((uint8_t)result), IF_PARITY) |
	                 bit_if(less, IF_LESS) | bit_if(less | zero, IF_NOT_GREATER);
	return (uint8_t)((holds >> site->conditions[0] & 1) +
	                 2 * (holds >> site->conditions[1] & 1));
}

void site_compare(const struct site *site, uint32_t number, const uint64_t *operands,
                  struct comparison *comparison)
{
	uint64_t mask = width_mask(site->width);
	uint64_t left = operands[0] & mask, right = operands[1] & mask;
	uint8_t outcome = outcome_of(site, left, right);
	if (site->is_alone)
		right = 0;
	else if (site->operation == SITE_ADDS)
		right = -right & mask;
	*comparison = (struct comparison){
		number,
		site->kind,
		site->width,
		outcome,
		.is_constant = site->is_constant,
		.operands = { left, right },
	};
}
