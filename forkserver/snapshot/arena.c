#include "forkserver/snapshot/arena.h"

#include <sys/mman.h>

#include "forkserver/guard.h"
#include "forkserver/inspect.h"
#include "forkserver/snapshot/gate.h"
#include "forkserver/snapshot/pages.h"
#include "forkserver/snapshot/worker_exits.h"

enum {
	READ_WRITE = PROT_READ | PROT_WRITE,
	MAX_CLOSINGS = 32768,
};

enum page_state {
	AS_AT_SNAPSHOT,
	OPENED, /* it was inaccessible at the snapshot */
	CLOSED, /* it held a block at the snapshot */
};

static uint8_t states[GUARD_ARENA_BYTES / PAGE_BYTES];

static struct closing {
	uintptr_t start;
	uintptr_t end;
} closings[MAX_CLOSINGS];
static size_t closing_count;

static uint8_t *state_at(uintptr_t address)
{
	return &states[(address - GUARD_ARENA_ADDRESS) / PAGE_BYTES];
}

static void set_state(uintptr_t start, uintptr_t end, enum page_state state)
{
	for (uint8_t *page = state_at(start); start < end; start += PAGE_BYTES)
		*page++ = (uint8_t)state;
}

bool arena_holds(uintptr_t start, uintptr_t end)
{
	return start >= GUARD_ARENA_ADDRESS && end <= GUARD_ARENA_ADDRESS + GUARD_ARENA_BYTES;
}

static void reopen(uintptr_t start, uintptr_t end)
{
	pages_reprotect(start, end, READ_WRITE);
	set_state(start, end, AS_AT_SNAPSHOT);
}

long arena_protect(uintptr_t start, uintptr_t end, int protection)
{
	const struct region *region = inspect_region_at(start);
	if (!region || end > region->end || (protection != PROT_NONE && protection != READ_WRITE))
		worker_defer_run();
	enum page_state state = protection == PROT_NONE ? AS_AT_SNAPSHOT : OPENED;
	if (region->protection != PROT_NONE) {
		if (protection == READ_WRITE) {
			reopen(start, end);
			return 0;
		}
		if (closing_count == MAX_CLOSINGS)
			worker_defer_run();
		closings[closing_count++] = (struct closing){ start, end };
		state = CLOSED;
	}
	long result =
		*state_at(start) == state ? 0 : sys(SYS_mprotect, start, end - start, protection);
	if (result == 0)
		set_state(start, end, state);
	return result;
}

bool arena_is_closed(uintptr_t address)
{
	return arena_holds(address, address + 1) && *state_at(address) == CLOSED;
}

void arena_restore(void)
{
	for (; closing_count > 0; closing_count--)
		reopen(closings[closing_count - 1].start, closings[closing_count - 1].end);
}
