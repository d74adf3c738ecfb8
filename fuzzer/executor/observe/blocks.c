#include "executor/observe/blocks.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "executor/observe/instruction.h"

/* Each of the maps has a bit for each byte of code. */
struct sweep {
	ZydisDecoder decoder;
	struct bytes code;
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

static bool decode_function(struct sweep *sweep, uint32_t start, uint32_t end)
{
	struct instruction instruction;
	bool leads = true;
	sweep->target_count = 0;
	for (uint32_t at = start; at < end; at = instruction_end(&instruction)) {
		if (!instruction_decode(&sweep->decoder, sweep->code, at, end, &instruction, NULL))
			return false;
		set_bit(sweep->starts, at);
		if (instruction.flow == FLOW_PADDING) {
			set_bit(sweep->padding, at);
			continue;
		}
		if (leads)
			set_bit(sweep->leaders, at);
		leads = instruction.flow >= FLOW_BRANCH;
		if (instruction.target == NO_TARGET)
			continue;
		sweep->targets = alloc_reserve(sweep->targets, &sweep->target_capacity,
		                               sweep->target_count + 1, sizeof *sweep->targets);
		sweep->targets[sweep->target_count++] = instruction.target;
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
