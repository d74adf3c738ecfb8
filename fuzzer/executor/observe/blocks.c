#include "executor/observe/blocks.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/observer.h"
#include "executor/observe/instruction.h"

#define BYTE_VALUES 256
#define MAX_FORM_ROWS 8192 /* 8 MiB */

/* An instruction's length and flow follow from the bytes before its displacement and immediate, and
 * even a large program has few such forms. So they are kept in a trie, with a row for each start,
 * and the decoder sees each only once. */
struct instruction_form {
	uint16_t next_row; /* if more bytes are needed */
	uint8_t length;    /* otherwise this; 0 if the form has not been seen */
	uint8_t flow : 4;
	uint8_t distance_size : 4; /* of a relative target, which ends the instruction */
};

/* Each of the maps has a bit for each byte of code. */
struct sweep {
	ZydisDecoder decoder;
	struct bytes code;
	struct instruction_form (*forms)[BYTE_VALUES];
	uint16_t last_row;
	uint8_t *starts;  /* of instructions */
	uint8_t *padding; /* and functions that did not decode */
	uint8_t *leaders;
	uint32_t *targets; /* those of the function under way */
	size_t target_count;
	size_t target_capacity;
};

static bool has_bit(const uint8_t *map, uint32_t offset)
{
	return map[offset / 8] >> offset % 8 & 1;
}

static void set_bit(uint8_t *map, uint32_t offset)
{
	map[offset / 8] |= (uint8_t)(1 << offset % 8);
}

static struct instruction_form learn_form(struct sweep *sweep, uint32_t at, uint32_t end)
{
	struct instruction instruction;
	if (!instruction_decode(&sweep->decoder, sweep->code, at, end, &instruction, NULL))
		return (struct instruction_form){ 0 };
	const ZydisDecodedInstructionRaw *raw = &instruction.decoded.raw;
	struct instruction_form form = { .length = instruction.decoded.length,
		                         .flow = instruction.flow & 0xf };
	if (raw->imm[0].is_relative)
		form.distance_size = raw->imm[0].size / 8U & 0xfU;
	size_t size = raw->disp.size     ? raw->disp.offset
	              : raw->imm[0].size ? raw->imm[0].offset
	                                 : form.length;
	if (sweep->last_row + size >= MAX_FORM_ROWS)
		return form;
	struct instruction_form *entry = &sweep->forms[0][sweep->code.data[at]];
	for (size_t i = 1; i < size; i++) {
		entry->next_row = entry->next_row ? entry->next_row : ++sweep->last_row;
		entry = &sweep->forms[entry->next_row][sweep->code.data[at + i]];
	}
	return *entry = form;
}

/* Its length is 0 if no instruction lies between the two places. */
static struct instruction_form form_at(struct sweep *sweep, uint32_t at, uint32_t end)
{
	struct instruction_form form = sweep->forms[0][sweep->code.data[at]];
	for (uint32_t next = at + 1; form.next_row && next < end; next++)
		form = sweep->forms[form.next_row][sweep->code.data[next]];
	return form.length && form.length <= end - at ? form : learn_form(sweep, at, end);
}

static uint64_t target_of(const struct sweep *sweep, struct instruction_form form, uint32_t end)
{
	uint64_t distance = 0;
	for (size_t i = 1; i <= form.distance_size; i++)
		distance = distance << 8 | sweep->code.data[end - i];
	return end + (uint64_t)width_signed(distance, form.distance_size);
}

static bool decode_function(struct sweep *sweep, uint32_t start, uint32_t end)
{
	struct instruction_form form;
	bool leads = true;
	sweep->target_count = 0;
	for (uint32_t at = start; at < end; at += form.length) {
		form = form_at(sweep, at, end);
		if (form.length == 0)
			return false;
		set_bit(sweep->starts, at);
		if (form.flow == FLOW_PADDING) {
			set_bit(sweep->padding, at);
			continue;
		}
		if (leads)
			set_bit(sweep->leaders, at);
		leads = form.flow >= FLOW_BRANCH;
		uint64_t target =
			form.distance_size ? target_of(sweep, form, at + form.length) : UINT64_MAX;
		if (target >= sweep->code.size)
			continue;
		sweep->targets = alloc_reserve(sweep->targets, &sweep->target_capacity,
		                               sweep->target_count + 1, sizeof *sweep->targets);
		sweep->targets[sweep->target_count++] = (uint32_t)target;
	}
	/* A jump into the middle of an instruction shows that the sweep has lost its way. */
	for (size_t i = 0; i < sweep->target_count; i++)
		if (sweep->targets[i] >= start && sweep->targets[i] < end &&
		    !has_bit(sweep->starts, sweep->targets[i]))
			return false;
	return true;
}

static void collect(struct blocks *blocks, const struct sweep *sweep, size_t map_size)
{
	size_t capacity = 0;
	for (size_t i = 0; i < map_size; i++) {
		unsigned bits = sweep->starts[i] & ~sweep->padding[i] &
		                (unsigned)(sweep->leaders[i] | blocks->targets[i]);
		for (; bits; bits &= bits - 1) {
			blocks->offsets = alloc_reserve(blocks->offsets, &capacity,
			                                blocks->count + 1, sizeof *blocks->offsets);
			blocks->offsets[blocks->count++] =
				(uint32_t)(i * 8 + (size_t)__builtin_ctz(bits));
		}
	}
}

void blocks_init(struct blocks *blocks, const struct code_file *file)
{
	size_t map_size = file->code.size / 8 + 1;
	*blocks = (struct blocks){ .targets = alloc_zeroed(map_size, 1) };
	struct sweep sweep = {
		.decoder = instruction_decoder(true),
		.code = file->code,
		.forms = alloc_zeroed(MAX_FORM_ROWS, sizeof *sweep.forms),
		.starts = alloc_zeroed(map_size, 1),
		.padding = alloc_zeroed(map_size, 1),
		.leaders = alloc_zeroed(map_size, 1),
	};
	for (size_t i = 0; i < file->function_count; i++) {
		uint32_t start = file->functions[i].offset;
		uint32_t end = start + file->functions[i].size;
		if (decode_function(&sweep, start, end))
			for (size_t target = 0; target < sweep.target_count; target++)
				set_bit(blocks->targets, sweep.targets[target]);
		else
			for (uint32_t at = start; at < end; at++)
				set_bit(sweep.padding, at);
	}
	collect(blocks, &sweep, map_size);
	free(sweep.forms);
	free(sweep.starts);
	free(sweep.padding);
	free(sweep.leaders);
	free(sweep.targets);
}

void blocks_finish(struct blocks *blocks)
{
	free(blocks->offsets);
	free(blocks->targets);
	*blocks = (struct blocks){ 0 };
}

bool blocks_is_target(const struct blocks *blocks, uint32_t offset)
{
	return has_bit(blocks->targets, offset);
}
