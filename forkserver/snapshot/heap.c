#include "forkserver/snapshot/heap.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>

#include "forkserver/inspect.h"
#include "forkserver/snapshot/gate.h"
#include "forkserver/snapshot/pages.h"
#include "forkserver/snapshot/worker_exits.h"

enum {
	GAP_BYTES = 16 << 20,
	ASK_ONLY = -1,
};

/* The kernel's break only ever rises, since pages that it took back would have to fault in again.
 * What lies past the run's own break is sealed instead. */
static struct {
	uintptr_t floor;
	uintptr_t snapshot;
	uintptr_t current;
	uintptr_t reachable;
	uintptr_t kernel;
} heap;

static void init(void)
{
	heap.snapshot = heap.current = (uintptr_t)sys(SYS_brk, 0);
	heap.reachable = heap.kernel = page_ceiling(heap.snapshot);
	const struct region *region = inspect_region_at(heap.snapshot - 1);
	heap.floor = region ? region->start : heap.snapshot;
}

/* Where addresses are not randomised, the heap directly follows the program's data, and an overrun
 * of that would not fault as it does in a fresh process. The gap has to be made before any
 * library's constructor allocates, and only the resolver of an indirect function runs so early. */
static void (*make_gap_before_heap(void))(void)
{
	uintptr_t start = page_ceiling((uintptr_t)sys(SYS_brk, 0));
	if ((sys(SYS_personality, ASK_ONLY) & ADDR_NO_RANDOMIZE) &&
	    sys(SYS_brk, start + GAP_BYTES) == (long)start + GAP_BYTES)
		sys(SYS_munmap, start, GAP_BYTES);
	return init;
}

void heap_init(void) __attribute__((ifunc("make_gap_before_heap")));

static void reach_up_to(uintptr_t end)
{
	if (end < heap.reachable)
		pages_seal(end, heap.reachable);
	else if (end > heap.reachable)
		pages_reprotect(heap.reachable, end, PROT_READ | PROT_WRITE);
	heap.reachable = end;
}

void heap_restore(void)
{
	heap.current = heap.snapshot;
	/* Most runs of a target that has no heap yet begin by making one of the same size. No
	 * pointer leads there until they do, so it stays, and they need no system call. */
	if (heap.floor != heap.snapshot)
		reach_up_to(page_ceiling(heap.snapshot));
}

long heap_move_break(uintptr_t wanted, size_t growth_allowed)
{
	if (wanted == 0)
		return (long)heap.current;
	if (wanted < heap.floor || wanted > heap.snapshot + growth_allowed)
		worker_defer_run();

	uintptr_t end = page_ceiling(wanted);
	if (end > heap.kernel) {
		reach_up_to(heap.kernel);
		if (sys(SYS_brk, end) != (long)end || !pages_extend_heap(heap.kernel, end))
			worker_defer_run();
		heap.reachable = heap.kernel = end;
	}
	/* Pages that leave the heap come back as zeros, and calloc counts on that. Sealing clears
	 * those that runs have written. */
	uintptr_t old_end =
		page_ceiling(heap.current < heap.snapshot ? heap.current : heap.snapshot);
	if (end < old_end)
		memset((void *)end, 0, old_end - end);
	reach_up_to(end);
	heap.current = wanted;
	return (long)wanted;
}

bool heap_has_grown_over(uintptr_t start, uintptr_t end)
{
	return start >= page_ceiling(heap.snapshot) && end <= page_ceiling(heap.current);
}

bool heap_is_past_break(uintptr_t address)
{
	return address >= page_ceiling(heap.current) && address < heap.kernel;
}
