#include "forkserver/snapshot/mappings.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "forkserver/addresses.h"
#include "forkserver/inspect.h"
#include "forkserver/snapshot/arena.h"
#include "forkserver/snapshot/descriptors.h"
#include "forkserver/snapshot/heap.h"
#include "forkserver/snapshot/pages.h"
#include "forkserver/snapshot/prefault.h"
#include "forkserver/snapshot/worker_exits.h"

enum {
	MAX_RANGES = 256,
	MAX_GROWTH_BYTES = 256 << 20,
	MAX_CLAIM_PAGES = 4096,
};

struct range {
	uintptr_t start;
	uintptr_t end;
};

struct ranges {
	size_t count;
	struct range items[MAX_RANGES];
};

static struct ranges added;   /* mapped by this run */
static struct ranges claimed; /* by this run, from address space that the snapshot had reserved */
static struct ranges hidden;  /* of the snapshot, and unmapped by this run */
/* Where each of those is meanwhile. It has to leave a real hole, which the next mapping may take.
 */
static uintptr_t parked_at[MAX_RANGES];
static size_t parked_bytes;
static uint8_t resident[MAX_CLAIM_PAGES]; /* for mincore */

/* Near its memory limit only a real process gives the right answer, so a run stops well short. */
static size_t growth_allowed;
static size_t growth;

static void stay_short_of(int resource)
{
	struct rlimit64 limit;
	sys(SYS_prlimit64, 0, resource, NULL, &limit);
	if (limit.rlim_cur / 8 < growth_allowed)
		growth_allowed = limit.rlim_cur / 8;
}

void mappings_init(void)
{
	heap_init();
	growth_allowed = MAX_GROWTH_BYTES;
	stay_short_of(RLIMIT_AS);
	stay_short_of(RLIMIT_DATA);
}

static bool move_pages(uintptr_t from, size_t size, uintptr_t to)
{
	return sys(SYS_mremap, from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == (long)to;
}

void mappings_restore(void)
{
	prefault_end_run();
	while (added.count) {
		struct range range = added.items[--added.count];
		prefault_note_unmapping(range.start, range.end - range.start);
		sys(SYS_munmap, range.start, range.end - range.start);
	}
	while (hidden.count) {
		struct range range = hidden.items[--hidden.count];
		uintptr_t parked = parked_at[hidden.count];
		if (parked != range.start &&
		    !move_pages(parked, range.end - range.start, range.start))
			sys_exit(0);
		const struct region *region = inspect_region_at(range.start);
		pages_reprotect(range.start, range.end,
		                region ? region->protection : PROT_READ | PROT_WRITE);
	}
	while (claimed.count) {
		struct range range = claimed.items[--claimed.count];
		sys(SYS_mmap, range.start, range.end - range.start, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
	}
	arena_restore();
	heap_restore();
	parked_bytes = 0;
	growth = 0;
}

static struct range range_at(long address, long size)
{
	uintptr_t start = (uintptr_t)address;
	struct range range = { start, page_ceiling(start + (uintptr_t)size) };
	if (start != page_floor(start) || range.end <= start)
		worker_defer_run();
	return range;
}

static struct range *find_holder(struct ranges *ranges, struct range part)
{
	for (size_t i = ranges->count; i-- > 0;)
		if (ranges->items[i].start <= part.start && part.end <= ranges->items[i].end)
			return &ranges->items[i];
	return NULL;
}

/* Called before the kernel is, so that nothing goes unrecorded. */
static void need_room(const struct ranges *ranges, size_t more_bytes)
{
	if (ranges->count == MAX_RANGES || more_bytes > growth_allowed - growth)
		worker_defer_run();
	growth += more_bytes;
}

static bool meets_hidden(struct range range)
{
	for (size_t i = 0; i < hidden.count; i++)
		if (range.start < hidden.items[i].end && hidden.items[i].start < range.end)
			return true;
	return false;
}

bool mappings_hide(uintptr_t address)
{
	return heap_is_past_break(address) || arena_is_closed(address) ||
	       meets_hidden((struct range){ address, address + 1 });
}

long mappings_brk(const struct call *call)
{
	uintptr_t wanted = (uintptr_t)call->args[0];
	if (wanted && meets_hidden((struct range){ wanted, (uintptr_t)heap_move_break(0, 0) }))
		worker_defer_run();
	return heap_move_break(wanted, growth_allowed);
}

static long record(long address, long size)
{
	if (sys_failed(address))
		worker_defer_run();
	struct range range = range_at(address, size);
	if (!find_holder(&added, range))
		added.items[added.count++] = range;
	return address;
}

/* Whether the range is of modest size, and lies in anonymous memory of the snapshot that has this
 * protection. */
static bool is_anonymous(struct range range, int protection)
{
	const struct region *region = inspect_region_at(range.start);
	return region && range.end <= region->end && region->is_anonymous &&
	       region->protection == protection && !meets_hidden(range) &&
	       range.end - range.start <= (size_t)MAX_CLAIM_PAGES * PAGE_BYTES;
}

/* Allocators reserve address space and take pieces of it as they go. A piece that held nothing
 * can be given back by reserving it afresh. */
static bool claim(struct range range)
{
	size_t size = range.end - range.start;
	if (find_holder(&claimed, range))
		return !meets_hidden(range);
	if (!is_anonymous(range, PROT_NONE) || sys(SYS_mincore, range.start, size, resident))
		return false;
	for (size_t page = 0; page < size / PAGE_BYTES; page++)
		if (resident[page] & 1)
			return false;
	need_room(&claimed, size);
	claimed.items[claimed.count++] = range;
	return true;
}

/* Stands in for dropping pages of the snapshot, as a sanitizer does to clear its shadow, and a
 * thread with its stack. */
static void zero_snapshot_pages(struct range range)
{
	size_t count = (range.end - range.start) / PAGE_BYTES;
	if (!is_anonymous(range, PROT_READ | PROT_WRITE) ||
	    sys(SYS_mincore, range.start, range.end - range.start, resident))
		worker_defer_run();
	for (size_t page = 0; page < count; page++) {
		uint64_t *word = (uint64_t *)(range.start + page * PAGE_BYTES);
		for (size_t i = 0; (resident[page] & 1) && i < PAGE_BYTES / sizeof *word; i++)
			if (word[i])
				word[i] = 0;
	}
}

static void hide(struct range range)
{
	if (meets_hidden(range))
		worker_defer_run();
	need_room(&hidden, 0);
	parked_at[hidden.count] = range.start;
	hidden.items[hidden.count++] = range;
}

static long map_over_snapshot(const struct call *call, struct range range)
{
	if ((call->args[3] & (MAP_TYPE | MAP_ANONYMOUS)) != (MAP_PRIVATE | MAP_ANONYMOUS))
		worker_defer_run();
	if (claim(range))
		return call_kernel(call);
	/* musl starts its heap with a guard page. */
	if ((int)call->args[2] == PROT_NONE && heap_has_grown_over(range.start, range.end)) {
		hide(range);
		pages_seal(range.start, range.end);
		return (long)range.start;
	}
	if ((int)call->args[2] != (PROT_READ | PROT_WRITE))
		worker_defer_run();
	zero_snapshot_pages(range);
	return (long)range.start;
}

/* The input is not on disk, so its mapping is a copy. */
static long map_input(const struct call *call)
{
	size_t size = page_ceiling((size_t)call->args[1]);
	size_t offset = (size_t)call->args[5];
	long protection = call->args[2];
	long flags = call->args[3];
	bool writes_through = (flags & MAP_SHARED) && (protection & PROT_WRITE);
	/* Whole pages past the end of a file raise SIGBUS. */
	if (writes_through || offset != page_floor(offset) ||
	    offset + size > page_ceiling(input_stream.size))
		worker_defer_run();

	flags = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
	long address =
		record(sys(SYS_mmap, call->args[0], size, PROT_READ | PROT_WRITE, flags, -1, 0),
	               (long)size);
	size_t available = input_stream.size - offset;
	memcpy((void *)address, input_stream.data + offset, size < available ? size : available);
	if (protection != (PROT_READ | PROT_WRITE))
		sys(SYS_mprotect, address, size, protection);
	descriptors_note_extent(input_stream.size);
	return address;
}

long mappings_mmap(const struct call *call)
{
	long flags = call->args[3];
	if (call->args[1] == 0)
		return -EINVAL;
	if (flags & MAP_GROWSDOWN)
		worker_defer_run();
	if (flags & MAP_FIXED) {
		struct range range = range_at(call->args[0], call->args[1]);
		if (!find_holder(&added, range))
			return map_over_snapshot(call, range);
	}
	need_room(&added, (size_t)call->args[1]);

	struct call real = *call;
	if (!(flags & MAP_ANONYMOUS)) {
		const struct description *file = descriptors_find(call->args[4]);
		if (!file)
			return -EBADF;
		if (file->kind == FILE_INPUT)
			return map_input(call);
		if (file->kind != FILE_READ_ONLY)
			worker_defer_run();
		real.args[4] = file->real_fd;
	}
	long address = record(call_kernel(&real), call->args[1]);
	if (flags == (MAP_PRIVATE | MAP_ANONYMOUS) && call->args[2] == (PROT_READ | PROT_WRITE))
		prefault_note_mapped((uintptr_t)address, page_ceiling((uintptr_t)call->args[1]));
	return address;
}

/* A range that was unmapped in part stays listed: unmapping a hole again does no harm. */
static void forget(struct range *holder, struct range gone)
{
	if (holder->start != gone.start || holder->end != gone.end)
		return;
	*holder = added.items[--added.count];
	growth -= growth < gone.end - gone.start ? growth : gone.end - gone.start;
}

static void park(struct range range)
{
	size_t size = range.end - range.start;
	hide(range);
	/* Open pages have split the mapping, and mremap takes only one. This joins them. */
	sys(SYS_mprotect, range.start, size, PROT_NONE);
	long place = sys(SYS_mmap, SHIM_PARKING_ADDRESS + parked_bytes, size, PROT_NONE,
	                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (sys_failed(place))
		worker_defer_run();
	if (!move_pages(range.start, size, (uintptr_t)place)) {
		sys(SYS_munmap, place, size);
		worker_defer_run();
	}
	parked_at[hidden.count - 1] = (uintptr_t)place;
	parked_bytes += size + PAGE_BYTES;
}

long mappings_munmap(const struct call *call)
{
	struct range range = range_at(call->args[0], call->args[1]);
	struct range *holder = find_holder(&added, range);
	if (holder) {
		forget(holder, range);
		prefault_note_unmapping(range.start, range.end - range.start);
		return call_kernel(call);
	}
	/* Unloading a library unmaps several regions at once. */
	while (range.start < range.end) {
		const struct region *region = inspect_region_at(range.start);
		if (!region)
			worker_defer_run();
		struct range part = { range.start,
			              range.end < region->end ? range.end : region->end };
		park(part);
		range.start = part.end;
	}
	return 0;
}

long mappings_mremap(const struct call *call)
{
	struct range range = range_at(call->args[0], call->args[1]);
	struct range *holder = find_holder(&added, range);
	if (!holder || (call->args[3] & ~MREMAP_MAYMOVE))
		worker_defer_run();
	need_room(&added, (size_t)call->args[2]);
	long address = call_kernel(call);
	if (!sys_failed(address))
		forget(holder, range);
	return record(address, call->args[2]);
}

long mappings_mprotect(const struct call *call)
{
	struct range range = range_at(call->args[0], call->args[1]);
	if (arena_holds(range.start, range.end))
		return arena_protect(range.start, range.end, (int)call->args[2]);
	if (!find_holder(&added, range) && !claim(range))
		worker_defer_run();
	return call_kernel(call);
}

static long drop_pages(const struct call *call)
{
	struct range range = range_at(call->args[0], call->args[1]);
	if (find_holder(&added, range) || find_holder(&claimed, range))
		return call_kernel(call);
	while (range.start < range.end) {
		const struct region *region = inspect_region_at(range.start);
		if (!region)
			worker_defer_run();
		struct range part = { range.start,
			              range.end < region->end ? range.end : region->end };
		if (region->protection == PROT_NONE && claim(part))
			sys(SYS_madvise, part.start, part.end - part.start, MADV_DONTNEED);
		else
			zero_snapshot_pages(part);
		range.start = part.end;
	}
	return 0;
}

long mappings_madvise(const struct call *call)
{
	switch ((int)call->args[2]) {
	case MADV_NORMAL:
	case MADV_RANDOM:
	case MADV_SEQUENTIAL:
	case MADV_WILLNEED:
	case MADV_FREE:
	case MADV_HUGEPAGE:
	case MADV_NOHUGEPAGE:
	case MADV_DONTDUMP:
	case MADV_DODUMP:
	case MADV_DONTFORK:
	case MADV_DOFORK:
		return 0;
	case MADV_DONTNEED:
		return drop_pages(call);
	default:
		worker_defer_run();
	}
}
