#include "forkserver/observe/breakpoints.h"

#include "forkserver/shim.h"
#include "forkserver/x86.h"

enum {
	/* From this many on, opening a whole module is cheaper than a page for each. */
	MANY_CHANGES = 4
};

static uint32_t retired_seen;

static uint8_t *address_of(const struct plan_block *block)
{
	uint8_t *code = modules[block->module].code;
	return code && !code_is_replaced(code + block->offset, 1) ? code + block->offset : NULL;
}

enum shim_trouble breakpoints_prepare(struct module *module)
{
	const struct plan_block *first = &plan->blocks[module->planned->first_block];
	const struct plan_block *end = first + module->planned->block_count;
	for (const struct plan_block *block = first; block < end; block++)
		if (address_of(block) && *address_of(block) != block->first_byte)
			return SHIM_TROUBLE_CODE_CHANGED;
	uint32_t watch = shim_shared->setup.watch;
	for (const struct plan_block *block = first; watch != SHIM_WATCH_FOCUS && block < end;
	     block++)
		if (address_of(block) && !(block->retired >> watch & 1))
			*address_of(block) = OP_BREAKPOINT;
	return SHIM_TROUBLE_NONE;
}

void breakpoints_change(const uint32_t *blocks, size_t count, bool set)
{
	for (size_t i = 0; i < count; i++) {
		const struct plan_block *block = &plan->blocks[blocks[i] % PLAN_MAX_BLOCKS];
		uint8_t byte = set ? OP_BREAKPOINT : block->first_byte;
		if (address_of(block) &&
		    (count < MANY_CHANGES || module_open(&modules[block->module])))
			code_write(address_of(block), &byte, 1);
	}
	modules_close();
}

void breakpoints_catch_up(void)
{
	uint32_t watch = shim_shared->setup.watch;
	uint32_t count = plan->retired_count[watch];
	breakpoints_change(&plan->retired[watch][retired_seen], count - retired_seen, false);
	retired_seen = count;
}

static const struct plan_block *find_block(uintptr_t address)
{
	const struct module *module = module_at(address);
	if (!module)
		return NULL;
	size_t offset = address - (uintptr_t)module->code;
	const struct plan_block *low = &plan->blocks[module->planned->first_block];
	for (size_t count = module->planned->block_count; count > 1; count -= count / 2)
		low += low[count / 2].offset <= offset ? count / 2 : 0;
	return low->offset == offset ? low : NULL;
}

bool breakpoints_lie_within(uintptr_t start, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (find_block(start + i))
			return true;
	return false;
}

bool breakpoints_hit(uintptr_t address, struct shim_run *run)
{
	const struct plan_block *block = find_block(address);
	if (!block || run->log.offset + run->log.size >= SHIM_MAX_HITS ||
	    !code_write((uint8_t *)address, &block->first_byte, 1))
		return false;
	/* The target's own children may be adding to the log too. */
	size_t at = run->log.offset + __atomic_fetch_add(&run->log.size, 1, __ATOMIC_RELAXED);
	if (at < SHIM_MAX_HITS)
		shim_shared->observer.hits[at] = (uint32_t)(block - plan->blocks);
	return true;
}
