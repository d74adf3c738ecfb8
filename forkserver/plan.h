/* plan.h: what the controller tells the shim to observe.
 *
 * Only the controller writes the plan, and only between commands. Its lists only grow, so a shim
 * catches up by going on from where it stopped. All servers of one executor share one plan. */
#pragma once
#include <stdint.h>

#include "forkserver/protocol.h"

enum {
	PLAN_MAX_MODULES = 256,
	PLAN_MAX_BLOCKS = 4 << 20,
	PLAN_MAX_SITES = 256 << 10,
	PLAN_CODE_BYTES = 16 << 20,
	PLAN_MAX_FIXUPS = 8,
	/* A trampoline starts with room for the address of the shim's logging routine. */
	PLAN_TRAMPOLINE_ENTRY = 8,
	PLAN_SITE_KIND_SHIFT = 28,
};

/* A program or library. Addresses are those in its file. */
struct plan_module {
	struct shim_file_id file;
	uint64_t code_start; /* the executable segment */
	uint64_t code_end;
	uint64_t pure_start; /* the whole pages of it that hold nothing but code */
	uint64_t pure_end;
	uint32_t first_block;
	uint32_t block_count; /* 0 if it is not observed */
};

/* Those of one module are in rising order. */
struct plan_block {
	uint32_t offset; /* from code_start */
	uint8_t first_byte;
	uint8_t retired; /* a bit for each shim_watch that needs no breakpoint here any more */
	uint16_t module;
};

/* What a trampoline logs. It pushes two operands, then this kind above the number of its site. */
enum plan_site_kind {
	PLAN_SITE_INTEGERS,
	PLAN_SITE_STRINGS,
	PLAN_SITE_BOUNDED_STRINGS, /* these two have a length in rdx */
	PLAN_SITE_MEMORY,
	PLAN_SITE_CXX_STRING, /* a std::string, and a C string */
};

/* Replaces some instructions by a way into a trampoline, which logs and then does their work.
 * The trampoline ends in the bytes that were replaced, so that they can be put back. */
struct plan_patch {
	uint32_t offset; /* from code_start */
	uint16_t module;
	uint8_t size; /* with no room for a jump, the way in is a hop or else a breakpoint */
	uint8_t is_call;
	uint32_t code_offset;
	uint16_t code_size;
	uint8_t fixup_count;
	int8_t hop; /* if not 0, the distance to room for a jump, which an earlier patch has left */
	/* Where the trampoline has 32-bit distances, written as if it stood at code_start. */
	uint16_t fixups[PLAN_MAX_FIXUPS];
};

struct plan {
	uint32_t module_count;
	uint32_t patch_count;
	uint32_t retired_count[SHIM_BLOCK_WATCHES];
	struct plan_module modules[PLAN_MAX_MODULES];
	struct plan_block blocks[PLAN_MAX_BLOCKS];
	uint32_t retired[SHIM_BLOCK_WATCHES][PLAN_MAX_BLOCKS];
	struct plan_patch patches[PLAN_MAX_SITES];
	uint8_t is_muted[PLAN_MAX_SITES]; /* its comparisons are not logged */
	uint8_t code[PLAN_CODE_BYTES];
};

_Static_assert(PLAN_MAX_MODULES <= UINT8_MAX + 1, "a run names a module in a byte");
_Static_assert(sizeof(struct plan_module) == 56, "a change needs a new protocol version");
_Static_assert(sizeof(struct plan_block) == 8, "a change needs a new protocol version");
_Static_assert(sizeof(struct plan_patch) == 32, "a change needs a new protocol version");
