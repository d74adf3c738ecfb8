#include "forkserver/observe/comparisons.h"

#include <sys/mman.h>

#include "forkserver/observe/breakpoints.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"
#include "forkserver/snapshot/worker_exits.h"
#include "forkserver/x86.h"

enum {
	ARENA_STEP_BYTES = 64 << 20,
	ARENA_REACH_BYTES = 1 << 30,
	DETOUR_SLOTS = 16 << 10,
	VISIT_BITS = 16,
	/* A site that is visited more often than this, and than the input explains, is in a flood.
	 */
	FLOOD_VISITS = 1200,
	FLOOD_VISITS_PER_BYTE = 4,
	MAX_LIFTED = 64,
	RUNS_WHILE_LIFTED = 2048,
	CUT_STATUS = 255,
	MAX_ARENAS = 8,
};

_Static_assert(SHIM_MAX_VISITS < 1 << VISIT_BITS, "a count of visits must fit");

/* Each has room for all the plan's code, and serves the modules within a jump's reach. */
static uint8_t *arenas[MAX_ARENAS];
static uint32_t patches_seen;

/* An open hash table of the patches that are breakpoints. */
static struct detour {
	uintptr_t from;
	uintptr_t to;
} detours[DETOUR_SLOTS];
static size_t detour_count;

static struct shim_run *run;
uint32_t comparisons_to_skip;
/* For each site, the number of the run that last came by, above how often it did. */
static uint32_t visits[PLAN_MAX_SITES];
static uint32_t no_visits;

/* Patches that have been taken out for a while. */
static const struct plan_patch *lifted[MAX_LIFTED];
static size_t lifted_count;

static bool is_near(const uint8_t *arena, const uint8_t *code)
{
	return (arena > code ? arena - code : code - arena) < ARENA_REACH_BYTES;
}

/* Below the code if there is room, since the heap grows above it. */
static uint8_t *map_arena_near(const uint8_t *code)
{
	uintptr_t start = page_floor((uintptr_t)code);
	for (size_t gap = ARENA_STEP_BYTES; gap < ARENA_REACH_BYTES; gap += ARENA_STEP_BYTES) {
		uintptr_t hint = start > gap ? start - gap : start + ARENA_REACH_BYTES - gap;
		uint8_t *arena = shim_map_at(hint, PLAN_CODE_BYTES, PROT_READ | PROT_EXEC, -1);
		if (!arena || is_near(arena, code))
			return arena;
		sys(SYS_munmap, arena, PLAN_CODE_BYTES);
	}
	return NULL;
}

static uint8_t *arena_near(const uint8_t *code)
{
	for (size_t i = 0; i < MAX_ARENAS; i++) {
		if (!arenas[i])
			return arenas[i] = map_arena_near(code);
		if (is_near(arenas[i], code))
			return arenas[i];
	}
	return NULL;
}

static void protect_arenas(int protection)
{
	for (size_t i = 0; i < MAX_ARENAS && arenas[i]; i++)
		sys(SYS_mprotect, arenas[i], PLAN_CODE_BYTES, protection);
}

static struct detour *detour_slot(uintptr_t from)
{
	size_t slot = from % DETOUR_SLOTS;
	while (detours[slot].from && detours[slot].from != from)
		slot = (slot + 1) % DETOUR_SLOTS;
	return &detours[slot];
}

uintptr_t comparisons_trampoline_for(uintptr_t address)
{
	return detour_slot(address)->to;
}

static void add_to_distance(uint8_t *at, ptrdiff_t amount)
{
	int32_t distance;
	memcpy(&distance, at, sizeof distance);
	distance = (int32_t)(distance + amount);
	memcpy(at, &distance, sizeof distance);
}

static void write_jump(uint8_t *at, uint8_t opcode, const uint8_t *to)
{
	memset(at, 0, JUMP_BYTES);
	at[0] = opcode;
	add_to_distance(at + 1, to - (at + JUMP_BYTES));
}

static void divert(const struct plan_patch *patch, uint8_t *at, const uint8_t *entry)
{
	if (patch->size >= JUMP_BYTES) {
		/* A call stays last, so that it returns where the unwind tables expect. */
		uint8_t *jump = patch->is_call ? at + patch->size - JUMP_BYTES : at;
		memset(at, patch->is_call ? OP_NOP : OP_BREAKPOINT, patch->size);
		write_jump(jump, patch->is_call ? OP_CALL : OP_JUMP, entry);
	} else if (patch->hop && !code_is_replaced(at + patch->hop - JUMP_BYTES, 2 * JUMP_BYTES)) {
		write_jump(at + patch->hop, OP_JUMP, entry);
		at[0] = OP_SHORT_JUMP;
		at[1] = (uint8_t)(patch->hop - SHORT_JUMP_BYTES);
	} else if (detour_count < DETOUR_SLOTS / 2) {
		struct detour *detour = detour_slot((uintptr_t)at);
		detour_count += !detour->from;
		*detour = (struct detour){ (uintptr_t)at, (uintptr_t)entry };
		*at = OP_BREAKPOINT;
	}
}

/* The module's code and the arenas must be writable. */
static void apply(const struct plan_patch *patch, const struct module *module)
{
	if (code_is_replaced(module->code + patch->offset, patch->size))
		return;
	void (*routine)(void) = comparisons_entry;
	uint8_t *trampoline = arena_near(module->code) + patch->code_offset;
	memcpy(trampoline, plan->code + patch->code_offset, patch->code_size);
	memcpy(trampoline, &routine, sizeof routine);
	for (size_t i = 0; i < patch->fixup_count; i++)
		add_to_distance(trampoline + patch->fixups[i], module->code - trampoline);
	divert(patch, module->code + patch->offset, trampoline + PLAN_TRAMPOLINE_ENTRY);
}

enum shim_trouble comparisons_prepare(struct module *module)
{
	if (!arena_near(module->code))
		return SHIM_TROUBLE_FORBIDDEN;
	protect_arenas(PROT_READ | PROT_WRITE);
	for (size_t i = 0; i < patches_seen; i++)
		if (plan->patches[i].module == module->index)
			apply(&plan->patches[i], module);
	protect_arenas(PROT_READ | PROT_EXEC);
	return SHIM_TROUBLE_NONE;
}

void comparisons_catch_up(void)
{
	if (patches_seen == plan->patch_count)
		return;
	protect_arenas(PROT_READ | PROT_WRITE);
	for (; patches_seen < plan->patch_count; patches_seen++) {
		const struct plan_patch *patch = &plan->patches[patches_seen];
		if (module_open(&modules[patch->module]))
			apply(patch, &modules[patch->module]);
	}
	modules_close();
	protect_arenas(PROT_READ | PROT_EXEC);
}

/* Takes out the patch whose trampoline holds this address. That trampoline still ends as usual. */
static void lift_patch(const uint8_t *address)
{
	const uint8_t *arena = arena_near(address);
	const struct plan_patch *patch = plan->patches;
	for (size_t count = patches_seen; count > 1; count -= count / 2)
		patch += arena + patch[count / 2].code_offset <= address ? count / 2 : 0;
	const struct module *module = &modules[patch->module];
	if (lifted_count < MAX_LIFTED && module->code &&
	    code_write(module->code + patch->offset,
	               plan->code + patch->code_offset + patch->code_size - patch->size,
	               patch->size))
		lifted[lifted_count++] = patch;
}

static void replace_lifted(void)
{
	for (; lifted_count > 0; lifted_count--) {
		const struct plan_patch *patch = lifted[lifted_count - 1];
		struct module *module = &modules[patch->module];
		if (module_open(module))
			divert(patch, module->code + patch->offset,
			       arena_near(module->code) + patch->code_offset +
			               PLAN_TRAMPOLINE_ENTRY);
	}
	modules_close();
}

/* After a complaint, a long loop is the target trying to recover, and the rest of the run is of
 * little use. Any other is let run at full speed. */
static void stem_flood(const struct pushed_operands *pushed)
{
	if (shim_shared->setup.role != SHIM_ROLE_PERSISTENT)
		return;
	if (run->log_before_complaint)
		worker_exit_run(CUT_STATUS);
	lift_patch((const uint8_t *)pushed->return_address);
}

void comparisons_start_run(struct shim_run *starting)
{
	run = starting;
	run->comparisons_made = comparisons_to_skip = shim_shared->observer.skipped_comparisons;
	no_visits += 1 << VISIT_BITS;
	if (no_visits == 0)
		memset(visits, 0, sizeof visits);
	if ((no_visits >> VISIT_BITS) % RUNS_WHILE_LIFTED == 0)
		replace_lifted();
}

static uint16_t copy_operand(uint8_t *to, const uint8_t *from, size_t limit, bool ends_at_nul)
{
	uint16_t size = 0;
	for (; size < limit && size < SHIM_MAX_OPERAND_BYTES && (from[size] || !ends_at_nul);
	     size++)
		to[size] = from[size];
	return size;
}

static void log_strings(struct shim_comparison *entry, enum plan_site_kind kind,
                        const struct pushed_operands *pushed)
{
	const uint8_t *operands[] = { (const uint8_t *)pushed->left,
		                      (const uint8_t *)pushed->right };
	bool has_length = kind == PLAN_SITE_BOUNDED_STRINGS || kind == PLAN_SITE_MEMORY;
	/* A std::string starts with the address of its text. */
	if (kind == PLAN_SITE_CXX_STRING)
		operands[0] = *(const uint8_t *const *)pushed->left;
	for (size_t side = 0; side < 2; side++)
		entry->sizes[side] = copy_operand(
			(uint8_t *)(entry + 1) + side * SHIM_MAX_OPERAND_BYTES, operands[side],
			has_length ? pushed->length : SIZE_MAX, kind != PLAN_SITE_MEMORY);
}

/* It is random, and a trace is to be the same in every process. */
static bool is_stack_guard(uint64_t operand)
{
	uint64_t guard;
	__asm__("mov %%fs:0x28, %0" : "=r"(guard));
	return operand == guard;
}

void comparisons_log(const struct pushed_operands *pushed)
{
	if (is_stack_guard(pushed->left))
		return;
	run->comparisons_made++;
	uint32_t site = pushed->site % PLAN_MAX_SITES;
	uint32_t visit = visits[site] > no_visits ? visits[site] : no_visits;
	size_t size = run->log.size;
	size_t count = visit - no_visits;
	visits[site] = visit + (count < (1 << VISIT_BITS) - 1);
	if (count == FLOOD_VISITS + (size_t)run->input.size * FLOOD_VISITS_PER_BYTE)
		stem_flood(pushed);
	if (count >= SHIM_MAX_VISITS || plan->is_muted[site] ||
	    size + SHIM_TEXT_ENTRIES >= SHIM_MAX_COMPARISONS)
		return;

	struct shim_comparison *entry = &shim_shared->observer.comparisons[run->log.offset + size];
	*entry = (struct shim_comparison){ site, .operands = { pushed->left, pushed->right } };
	enum plan_site_kind kind = (enum plan_site_kind)(pushed->site >> PLAN_SITE_KIND_SHIFT);
	if (kind != PLAN_SITE_INTEGERS) {
		log_strings(entry, kind, pushed);
		size += SHIM_TEXT_ENTRIES;
	}
	run->log.size = (uint32_t)size + 1;
}
