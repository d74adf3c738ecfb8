/* blocks.h: find the basic blocks of a file's functions.
 *
 * A block starts at a function, at the target of a direct jump or call, and after a jump or a
 * return. A function that does not decode cleanly may hold data, so it gets no blocks. */
#pragma once
#include "executor/observe/code_file.h"

struct blocks {
	uint32_t *offsets; /* rising */
	size_t count;
	uint8_t *targets; /* a bit for each byte of code that a direct jump or call leads to */
};

void blocks_init(struct blocks *blocks, const struct code_file *file);

/* Accepts all zeros. */
void blocks_finish(struct blocks *blocks);

bool blocks_is_target(const struct blocks *blocks, uint32_t offset);
