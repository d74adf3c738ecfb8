#include "executor/observe/trampoline.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "forkserver/x86.h"

#define EMIT(writer, ...) \
	emit(writer, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

enum {
	RED_ZONE_BYTES = 128,
	MAX_TRAMPOLINE_BYTES = 512,
	MAX_SITES_IN_WINDOW = JUMP_BYTES,
	HOP_REACH_BYTES = 100, /* a short jump reaches 127, and a window may grow backwards */
};

struct code_writer {
	ZydisDecoder decoder;
	struct trampolines *trampolines;
	struct plan *plan;
	uint16_t module;
	struct bytes source;
	struct plan_patch patch;
	uint8_t code[MAX_TRAMPOLINE_BYTES];
	bool failed;
};

static void emit(struct code_writer *writer, const void *code, size_t size)
{
	writer->failed |= size > sizeof writer->code - writer->patch.code_size;
	if (writer->failed)
		return;
	memcpy(writer->code + writer->patch.code_size, code, size);
	writer->patch.code_size += (uint16_t)size;
}

/* Makes the distance that starts `back` bytes before the end of the last instruction lead to an
 * offset in the module's code. */
static void aim(struct code_writer *writer, size_t back, int64_t target)
{
	struct plan_patch *patch = &writer->patch;
	writer->failed |= patch->fixup_count == PLAN_MAX_FIXUPS;
	if (writer->failed)
		return;
	int32_t distance = (int32_t)(target - patch->code_size);
	memcpy(writer->code + patch->code_size - back, &distance, sizeof distance);
	patch->fixups[patch->fixup_count++] = (uint16_t)(patch->code_size - back);
}

static void emit_jump(struct code_writer *writer, uint32_t target)
{
	EMIT(writer, OP_JUMP, 0, 0, 0, 0);
	aim(writer, sizeof(int32_t), target);
}

/* Loads an operand into rax, with the stack pointer so many bytes lower than it was. */
static void emit_load(struct code_writer *writer, const struct instruction *instruction,
                      const ZydisDecodedOperand *operand, int64_t lowered)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		EMIT(writer, 0x48, 0xb8);
		emit(writer, &operand->imm.value.u, sizeof(uint64_t));
		return;
	}
	ZydisEncoderRequest request = {
		.machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
		.mnemonic = operand->size < 32 ? ZYDIS_MNEMONIC_MOVZX : ZYDIS_MNEMONIC_MOV,
		.operand_count = 2,
		.operands = { { ZYDIS_OPERAND_TYPE_REGISTER,
		                .reg.value = operand->size == 64 ? ZYDIS_REGISTER_RAX
		                                                 : ZYDIS_REGISTER_EAX },
		              { .type = operand->type } },
	};
	ZydisEncoderOperand *from = &request.operands[1];
	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		from->reg.value = operand->reg.value;
	} else {
		from->mem.base = operand->mem.base;
		from->mem.index = operand->mem.index;
		from->mem.scale = operand->mem.scale;
		from->mem.size = operand->size / 8;
		from->mem.displacement = operand->mem.disp.value +
		                         (operand->mem.base == ZYDIS_REGISTER_RSP ? lowered : 0);
	}
	uint8_t code[ZYDIS_MAX_INSTRUCTION_LENGTH];
	ZyanUSize size = sizeof code;
	writer->failed |= ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, code, &size));
	emit(writer, code, size);
	int64_t referred;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	    instruction_refers(instruction, &referred))
		aim(writer, sizeof(int32_t), referred);
}

/* The other half of this is forkserver/observe/log.S. */
static void emit_log(struct code_writer *writer, const struct site *site,
                     const struct instruction *instruction, const ZydisDecodedOperand *operands)
{
	EMIT(writer, 0x48, 0x8d, 0x64, 0x24, (uint8_t)-RED_ZONE_BYTES); /* lea -128(%rsp), %rsp */
	EMIT(writer, OP_PUSH_RAX);
	if (site->logged == PLAN_SITE_INTEGERS) {
		emit_load(writer, instruction, &operands[0], RED_ZONE_BYTES + 8);
		EMIT(writer, OP_PUSH_RAX, 0x48, 0x8b, 0x44, 0x24, 8); /* and mov 8(%rsp), %rax */
		emit_load(writer, instruction, &operands[1], RED_ZONE_BYTES + 16);
		EMIT(writer, OP_PUSH_RAX);
	} else {
		EMIT(writer, 0x57, 0x56); /* push %rdi; push %rsi */
	}
	struct trampolines *all = writer->trampolines;
	uint32_t number = (uint32_t)all->site_count | (uint32_t)site->logged
	                                                      << PLAN_SITE_KIND_SHIFT;
	all->sites = alloc_reserve(all->sites, &all->site_capacity, all->site_count + 1,
	                           sizeof *all->sites);
	all->sites[all->site_count++] = *site;
	EMIT(writer, 0x68); /* push */
	emit(writer, &number, sizeof number);
	EMIT(writer, 0xff, 0x15); /* call the address at the trampoline's start */
	int32_t distance = -(writer->patch.code_size + (int32_t)sizeof distance);
	emit(writer, &distance, sizeof distance);
}

/* A call becomes a jump, since the patch has made the call. */
static void emit_moved(struct code_writer *writer, const struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;
	int64_t referred;
	bool refers = instruction_refers(instruction, &referred);
	if (instruction->flow == FLOW_BRANCH) {
		EMIT(writer, 0x0f, 0x80 | (decoded->opcode & 0xf), 0, 0, 0, 0);
		aim(writer, sizeof(int32_t), instruction->target);
	} else if (instruction->target != NO_TARGET) {
		emit_jump(writer, instruction->target);
	} else if (instruction->flow == FLOW_CALL) {
		EMIT(writer, 0xff, 0x25, 0, 0, 0, 0);
		aim(writer, sizeof(int32_t), referred);
	} else {
		emit(writer, writer->source.data + instruction->offset, decoded->length);
		if (refers)
			aim(writer, decoded->length - decoded->raw.disp.offset, referred);
	}
}

static void write_window(struct code_writer *writer, const struct step *first,
                         const struct step *last)
{
	uint32_t end = last->offset + last->size;
	writer->failed = false;
	writer->patch = (struct plan_patch){
		.offset = first->offset,
		.size = (uint8_t)(end - first->offset),
		.is_call = first->flow == FLOW_CALL,
		.code_size = PLAN_TRAMPOLINE_ENTRY,
	};
	for (const struct step *step = first; step <= last; step++) {
		struct instruction instruction;
		ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
		instruction_decode(&writer->decoder, writer->source, step->offset, end,
		                   &instruction, operands);
		if (step->is_site)
			emit_log(writer, &step->site, &instruction, operands);
		emit_moved(writer, &instruction);
	}
	if (last->flow != FLOW_CALL && last->flow < FLOW_JUMP)
		emit_jump(writer, end);
	emit(writer, writer->source.data + first->offset, end - first->offset);
}

/* Steps from first to last. */
struct window {
	size_t first;
	size_t last;
};

static size_t size_of(const struct listing *listing, struct window window)
{
	const struct step *steps = listing->steps;
	return steps[window.last].offset + steps[window.last].size - steps[window.first].offset;
}

static bool is_free(const struct step *step)
{
	return step->is_movable && !step->is_taken;
}

/* Grows a window from one step until it has that size, forwards if it can. It may fall short. */
static struct window widen(const struct listing *listing, size_t at, size_t size)
{
	const struct step *steps = listing->steps;
	struct window window = { at, at };
	while (size_of(listing, window) < size) {
		if (window.last + 1 < listing->count && !steps[window.last + 1].is_entry &&
		    is_free(&steps[window.last + 1]))
			window.last++;
		else if (window.first > 0 && !steps[window.first].is_entry &&
		         is_free(&steps[window.first - 1]))
			window.first--;
		else
			break;
	}
	return window;
}

/* False if there is no room, or the window cannot be written. */
static bool add_patch(struct code_writer *writer, struct window window, int8_t hop)
{
	struct trampolines *trampolines = writer->trampolines;
	struct step *steps = trampolines->listing.steps;
	if (trampolines->site_count + MAX_SITES_IN_WINDOW > PLAN_MAX_SITES ||
	    writer->plan->patch_count == PLAN_MAX_SITES ||
	    trampolines->code_used + MAX_TRAMPOLINE_BYTES > PLAN_CODE_BYTES)
		return false;
	write_window(writer, &steps[window.first], &steps[window.last]);
	if (writer->failed)
		return false;
	for (size_t i = window.first; i <= window.last; i++)
		steps[i].is_taken = true;
	writer->patch.module = writer->module;
	writer->patch.hop = hop;
	writer->patch.code_offset = (uint32_t)trampolines->code_used;
	memcpy(writer->plan->code + trampolines->code_used, writer->code, writer->patch.code_size);
	trampolines->code_used += writer->patch.code_size;
	writer->plan->patches[writer->plan->patch_count++] = writer->patch;
	return true;
}

/* Makes room for a jump within a short jump's reach of the window, by moving a stretch of code that
 * has no site and is long enough for two jumps. Returns the distance from the window, or 0. */
static int8_t make_hop(struct code_writer *writer, struct window short_window)
{
	const struct listing *listing = &writer->trampolines->listing;
	const struct step *steps = listing->steps;
	size_t at = short_window.first;
	while (at > 0 && steps[short_window.first].offset - steps[at - 1].offset < HOP_REACH_BYTES)
		at--;
	for (; at < listing->count &&
	       steps[at].offset < steps[short_window.first].offset + HOP_REACH_BYTES;
	     at++) {
		struct window host = widen(listing, at, 2 * JUMP_BYTES);
		bool has_site = false;
		for (size_t i = host.first; i <= host.last; i++)
			has_site |= steps[i].is_site;
		bool overlaps = host.first <= short_window.last && short_window.first <= host.last;
		int64_t hop = (int64_t)steps[host.first].offset + JUMP_BYTES -
		              steps[short_window.first].offset;
		if (is_free(&steps[at]) && !has_site && !overlaps &&
		    size_of(listing, host) >= 2 * JUMP_BYTES && add_patch(writer, host, 0))
			return (int8_t)hop;
	}
	return 0;
}

void trampolines_add(struct trampolines *trampolines, struct plan *plan,
                     const struct code_module *module, uint16_t index,
                     const struct code_function *function)
{
	const struct listing *listing = &trampolines->listing;
	struct code_writer writer = { instruction_decoder(false), trampolines,    plan, index,
		                      module->file.code,          .failed = false };
	sites_list(&trampolines->listing, module, function);
	/* Windows that hold a jump come first, so that no hop takes their room. */
	for (int is_short = 0; is_short <= 1; is_short++) {
		for (size_t at = 0; at < listing->count; at++) {
			if (!listing->steps[at].is_site || listing->steps[at].is_taken)
				continue;
			struct window window = widen(listing, at, JUMP_BYTES);
			if ((size_of(listing, window) < JUMP_BYTES) == is_short)
				add_patch(&writer, window,
				          (int8_t)(is_short ? make_hop(&writer, window) : 0));
		}
	}
}

void trampolines_finish(struct trampolines *trampolines)
{
	free(trampolines->sites);
	free(trampolines->listing.steps);
	*trampolines = (struct trampolines){ 0 };
}
