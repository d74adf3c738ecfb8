#include "forkserver/snapshot/patch.h"

#include <string.h>
#include <sys/mman.h>

#include "forkserver/inspect.h"
#include "forkserver/observe/breakpoints.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"
#include "forkserver/x86.h"

enum {
	MAX_SITES = 128,
	STUB_BYTES = 64,
	FAR_JUMP_BYTES = 14,
	MAX_INSTRUCTION_BYTES = 15,
	/* How far around a site to look for jumps into it. They come from the same function. */
	JUMP_SEARCH_BYTES = 4096,
};

static struct {
	uint8_t *address;
	long number;
	/* Once it is patched: the bytes after the instruction that have moved, and where to. */
	size_t moved_size;
	const uint8_t *moved_to;
} sites[MAX_SITES];
static size_t site_count;
static size_t handled_count;

static uint8_t (*stubs)[STUB_BYTES];

void patch_note_site(uintptr_t site, long number)
{
	for (size_t i = 0; i < site_count; i++)
		if ((uintptr_t)sites[i].address == site)
			return;
	if (site_count < MAX_SITES) {
		sites[site_count].address = (uint8_t *)site;
		sites[site_count++].number = number;
	}
}

static int32_t read_int32(const uint8_t *at)
{
	int32_t value;
	memcpy(&value, at, sizeof value);
	return value;
}

/* The length of the instruction at code, if it is of a kind that works at any address; else 0. */
static size_t movable_length(const uint8_t *code)
{
	size_t prefix = (code[0] & 0xf0) == 0x40;
	uint8_t opcode = code[prefix];
	bool between_registers = code[prefix + 1] >= 0xc0;
	if (opcode == 0x3d) /* cmp with a constant */
		return prefix + 5;
	if ((opcode >= 0x58 && opcode <= 0x5f) || opcode == OP_RETURN) /* pop, ret */
		return prefix + 1;
	if ((opcode == 0x89 || opcode == 0x85 || opcode == 0x63) && between_registers)
		return prefix + 2;               /* mov, test, movsxd */
	if (opcode == 0x83 && between_registers) /* arithmetic with a small constant */
		return prefix + 3;
	return 0;
}

static bool is_padding(const uint8_t *code)
{
	return code[0] == 0x66 || (code[0] == 0x0f && code[1] == 0x1f);
}

/* How many bytes from site on must move to make room for a jump; 0 if they cannot. */
static size_t bytes_to_move(const uint8_t *site)
{
	size_t size = SYSCALL_INSTRUCTION_BYTES;
	while (size < JUMP_BYTES) {
		size_t length = movable_length(site + size);
		if (length == 0)
			return 0;
		size += length;
		/* After a return comes another function, unless there is padding first. */
		if (length == 1 && site[size - 1] == OP_RETURN && size < JUMP_BYTES)
			return is_padding(site + size) ? JUMP_BYTES : 0;
	}
	return size;
}

/* Takes every byte for a possible jump, so it errs only towards leaving a site alone. */
static bool may_jump_into(const uint8_t *site, size_t size, const struct region *region)
{
	uintptr_t start = (uintptr_t)site;
	/* There, breakpoints hide some jumps, but the blocks are known. */
	if (module_at(start))
		return breakpoints_lie_within(start + 1, size - 1);
	uintptr_t from = start - region->start > JUMP_SEARCH_BYTES ? start - JUMP_SEARCH_BYTES
	                                                           : region->start + 1;
	uintptr_t to = region->end - start > JUMP_SEARCH_BYTES + JUMP_BYTES
	                       ? start + JUMP_SEARCH_BYTES
	                       : region->end - JUMP_BYTES;
	for (const uint8_t *at = (const uint8_t *)from; at < (const uint8_t *)to; at++) {
		const uint8_t *target = NULL;
		if (at[0] == OP_SHORT_JUMP || (at[0] & 0xf0) == 0x70)
			target = at + 2 + (int8_t)at[1];
		else if (at[0] == OP_JUMP || (at[-1] == 0x0f && (at[0] & 0xf0) == 0x80))
			target = at + JUMP_BYTES + read_int32(at + 1);
		if (target > site && target < site + size)
			return true;
	}
	return false;
}

static uint8_t *emit(uint8_t *at, const void *code, size_t size)
{
	memcpy(at, code, size);
	return at + size;
}

static uint8_t *emit_jump(uint8_t *at, uintptr_t target)
{
	int32_t distance = (int32_t)(target - (uintptr_t)(at + JUMP_BYTES));
	*at = OP_JUMP;
	return emit(at + 1, &distance, sizeof distance);
}

static bool set_protection(const void *start, size_t size, int protection)
{
	uintptr_t first = page_floor((uintptr_t)start);
	return sys(SYS_mprotect, first, (uintptr_t)start + size - first, protection) == 0;
}

/* Moves start up to end, which hold the instruction at site, to stub. Returns where the code that
 * followed that instruction now is. */
static const uint8_t *divert(uint8_t *start, const uint8_t *site, const uint8_t *end, uint8_t *stub,
                             int protection)
{
	static const uint8_t point_rcx_past_jump[] = { 0x48, 0x8d, 0x0d, FAR_JUMP_BYTES, 0, 0, 0 };
	static const uint8_t jump_through_next[] = { 0xff, 0x25, 0, 0, 0, 0 };
	const uintptr_t gate = (uintptr_t)gate_emulate;
	const uint8_t *after = site + SYSCALL_INSTRUCTION_BYTES;
	if (!set_protection(stub, STUB_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC))
		return after;
	uint8_t *at = emit(stub, start, (size_t)(site - start));
	at = emit(at, point_rcx_past_jump, sizeof point_rcx_past_jump);
	at = emit(at, jump_through_next, sizeof jump_through_next);
	at = emit(at, &gate, sizeof gate);
	emit_jump(emit(at, after, (size_t)(end - after)), (uintptr_t)end);
	set_protection(stub, STUB_BYTES, PROT_READ | PROT_EXEC);

	if (module_at((uintptr_t)start)) {
		uint8_t jump[JUMP_BYTES];
		emit_jump(jump, (uintptr_t)stub - (uintptr_t)start + (uintptr_t)jump);
		code_replace(start, jump, sizeof jump);
		return at;
	}
	if (!set_protection(start, JUMP_BYTES, protection | PROT_WRITE))
		return after;
	emit_jump(start, (uintptr_t)stub);
	set_protection(start, JUMP_BYTES, protection);
	return at;
}

/* Within a jump's reach of the first site, which is mostly in the C library, but well away from any
 * memory of the target's. */
static void map_stubs(void)
{
	static const intptr_t offsets[] = { -(1L << 30), -(3L << 29), 1L << 30, 1L << 26 };
	const size_t size = MAX_SITES * STUB_BYTES;
	const uintptr_t library = (uintptr_t)sites[0].address;
	for (size_t i = 0; !stubs && i < sizeof offsets / sizeof *offsets; i++) {
		uintptr_t hint = page_floor(library + (uintptr_t)offsets[i]);
		void *mapped = shim_map_at(hint, size, PROT_READ | PROT_EXEC, -1);
		if (mapped == (void *)hint)
			stubs = mapped;
		else if (mapped)
			sys(SYS_munmap, mapped, size);
	}
}

static bool can_patch(uintptr_t site, const struct region *region)
{
	uintptr_t near = (uintptr_t)stubs;
	uintptr_t distance = site > near ? site - near : near - site;
	struct module *module = module_at(site);
	/* Comparisons are logged by patches too, which might overlap. */
	if (module && (shim_shared->setup.watch == SHIM_WATCH_COMPARISONS || !module_open(module)))
		return false;
	return region && (module || region->protection == (PROT_READ | PROT_EXEC)) &&
	       site - region->start > JUMP_BYTES &&
	       region->end - site >= 2 * MAX_INSTRUCTION_BYTES &&
	       distance < INT32_MAX - 2 * MAX_SITES * STUB_BYTES;
}

static void patch(size_t index)
{
	uint8_t *site = sites[index].address;
	const uint8_t *after = site + SYSCALL_INSTRUCTION_BYTES;
	const struct region *region = inspect_region_at((uintptr_t)site);
	if (!can_patch((uintptr_t)site, region))
		return;

	/* Best is to replace a `mov $number, %eax` just before: no jump can land inside that. With
	 * a prefix, the same bytes would load another register. */
	uint8_t *load = site - JUMP_BYTES;
	if (load[0] == OP_LOAD_EAX && read_int32(load + 1) == sites[index].number &&
	    (load[-1] & 0xf0) != 0x40) {
		divert(load, site, after, stubs[index], region->protection);
		return;
	}
	size_t size = bytes_to_move(site);
	if (size == 0 || may_jump_into(site, JUMP_BYTES, region))
		return;
	sites[index].moved_to = divert(site, site, site + size, stubs[index], region->protection);
	sites[index].moved_size = size - SYSCALL_INSTRUCTION_BYTES;
}

bool patch_noted_sites(void)
{
	if (handled_count == site_count)
		return false;
	if (handled_count == 0)
		map_stubs();
	for (; handled_count < site_count; handled_count++)
		if (stubs)
			patch(handled_count);
	modules_close();
	return true;
}

uintptr_t patch_new_place(uintptr_t address)
{
	for (size_t i = 0; i < handled_count; i++) {
		size_t offset = address - (uintptr_t)sites[i].address - SYSCALL_INSTRUCTION_BYTES;
		if (offset < sites[i].moved_size)
			return (uintptr_t)sites[i].moved_to + offset;
	}
	return address;
}
