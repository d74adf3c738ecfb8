#include "executor/observe/planner.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"

bool planner_init(struct planner *planner, struct coverage *coverage, struct error *err)
{
	*planner = (struct planner){ coverage, .fd = memfd_create("bfuzz-plan", MFD_CLOEXEC) };
	if (planner->fd < 0 || ftruncate(planner->fd, sizeof *planner->plan) != 0)
		return fail_errno(err, "cannot make the memory to share with the target");
	void *plan = mmap(NULL, sizeof *planner->plan, PROT_READ | PROT_WRITE, MAP_SHARED,
	                  planner->fd, 0);
	if (plan == MAP_FAILED)
		return fail_errno(err, "cannot map the memory to share with the target");
	planner->plan = plan;
	return true;
}

void planner_finish(struct planner *planner)
{
	for (size_t i = 0; i < planner->module_count; i++)
		free(planner->modules[i].is_entered);
	free(planner->entered);
	trampolines_finish(&planner->trampolines);
	if (planner->plan)
		munmap(planner->plan, sizeof *planner->plan);
	if (planner->fd >= 0)
		close(planner->fd);
}

static void add_blocks(struct planner *planner, uint16_t index, const struct code_module *code)
{
	const struct code_file *file = &code->file;
	planner->modules[index] =
		(struct planned_module){ code, alloc_zeroed(file->function_count, sizeof(bool)) };
	planner->plan->modules[index] = (struct plan_module){
		code->id,
		file->address,
		file->address + file->code.size,
		file->pure_start,
		file->pure_end,
		code->first_block,
		(uint32_t)code->blocks.count,
	};
	for (size_t i = 0; i < code->blocks.count; i++) {
		uint32_t offset = code->blocks.offsets[i];
		planner->plan->blocks[code->first_block + i] =
			(struct plan_block){ offset, file->code.data[offset], .module = index };
	}
}

bool planner_add_module(struct planner *planner, const char *path, struct shim_file_id id,
                        struct error *notice)
{
	struct plan *plan = planner->plan;
	notice->message[0] = '\0';
	for (size_t i = 0; i < planner->module_count; i++)
		if (memcmp(&plan->modules[i].file, &id, sizeof id) == 0)
			return false;
	if (planner->module_count == PLAN_MAX_MODULES)
		return false;
	const struct code_module *code = coverage_module(planner->coverage, path, id, notice);
	plan->modules[planner->module_count].file = id;
	if (code)
		add_blocks(planner, (uint16_t)planner->module_count, code);
	plan->module_count = (uint32_t)++planner->module_count;
	return code != NULL;
}

void planner_drop_module(struct planner *planner, size_t index)
{
	planner->plan->modules[index].block_count = 0;
	planner->modules[index].code = NULL;
}

void planner_suspend(struct planner *planner, bool suspended)
{
	planner->plan->module_count = suspended ? 0 : (uint32_t)planner->module_count;
}

bool planner_has_blocks(const struct planner *planner)
{
	for (size_t i = 0; i < planner->module_count; i++)
		if (planner->modules[i].code)
			return true;
	return false;
}

bool planner_knows(const struct planner *planner, uint32_t block)
{
	if (block >= PLAN_MAX_BLOCKS)
		return false;
	const struct plan_module *module =
		&planner->plan->modules[planner->plan->blocks[block].module];
	return block - module->first_block < module->block_count;
}

void planner_enter(struct planner *planner, uint32_t block)
{
	const struct plan_block *entry = &planner->plan->blocks[block];
	struct planned_module *module = &planner->modules[entry->module];
	size_t function = code_file_function_at(&module->code->file, entry->offset);
	if (module->is_entered[function])
		return;
	module->is_entered[function] = true;
	planner->entered = alloc_reserve(planner->entered, &planner->entered_capacity,
	                                 planner->entered_count + 1, sizeof *planner->entered);
	planner->entered[planner->entered_count++] =
		(struct entered_function){ entry->module, function };
}

bool planner_retire(struct planner *planner, enum shim_watch watch, uint32_t block)
{
	struct plan *plan = planner->plan;
	struct plan_block *entry = &plan->blocks[block];
	if (entry->retired >> watch & 1)
		return false;
	entry->retired |= (uint8_t)(1 << watch);
	plan->retired[watch][plan->retired_count[watch]++] = block;
	planner_enter(planner, block);
	return true;
}

void planner_add_comparisons(struct planner *planner)
{
	for (size_t i = 0; i < planner->entered_count; i++) {
		struct entered_function entered = planner->entered[i];
		const struct code_module *code = planner->modules[entered.module].code;
		if (!code)
			continue;
		coverage_lock(planner->coverage);
		trampolines_add(&planner->trampolines, planner->plan, code, entered.module,
		                &code->file.functions[entered.function]);
		coverage_unlock(planner->coverage);
	}
	planner->entered_count = 0;
}
