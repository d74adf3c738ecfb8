#include "forkserver/snapshot/mappings.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "forkserver/inspect.h"
#include "forkserver/snapshot/descriptors.h"
#include "forkserver/snapshot/pages.h"
#include "forkserver/snapshot/worker.h"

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
static struct ranges hidden;  /* of the snapshot, and unmapped by this run as far as it can tell */

/* The kernel's break only ever rises, so that a run's brk is no system call. */
static struct {
	uintptr_t snapshot;
	uintptr_t current;
	uintptr_t kernel;
	uintptr_t floor;
} heap_end;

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
	heap_end.snapshot = heap_end.current = (uintptr_t)sys(SYS_brk, 0);
	heap_end.kernel = page_ceiling(heap_end.snapshot);
	const struct region *heap = inspect_region_at(heap_end.snapshot - 1);
	heap_end.floor = heap ? heap->start : heap_end.snapshot;
	growth_allowed = MAX_GROWTH_BYTES;
	stay_short_of(RLIMIT_AS);
	stay_short_of(RLIMIT_DATA);
}

void mappings_restore(void)
{
	while (added.count) {
		struct range range = added.items[--added.count];
		sys(SYS_munmap, range.start, range.end - range.start);
	}
	while (claimed.count) {
		struct range range = claimed.items[--claimed.count];
		sys(SYS_mmap, range.start, range.end - range.start, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
	}
	while (hidden.count) {
		struct range range = hidden.items[--hidden.count];
		pages_reprotect(range.start, range.end);
	}
	heap_end.current = heap_end.snapshot;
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

bool mappings_hide(uintptr_t address)
{
	bool past_heap = address >= page_ceiling(heap_end.current) && address < heap_end.kernel;
	return past_heap || find_holder(&hidden, (struct range){ address, address + 1 });
}

/* Pages that leave the heap come back as zeros, and calloc counts on that. */
static void zero_heap(uintptr_t start, uintptr_t end)
{
	uintptr_t old_end = page_ceiling(heap_end.snapshot);
	if (start < old_end)
		memset((void *)start, 0, (end < old_end ? end : old_end) - start);
	pages_zero_open(start > old_end ? start : old_end, end);
}

long mappings_brk(const struct call *call)
{
	uintptr_t wanted = (uintptr_t)call->args[0];
	if (wanted == 0)
		return (long)heap_end.current;
	if (wanted < heap_end.floor || wanted > heap_end.snapshot + growth_allowed)
		worker_defer_run();

	uintptr_t end = page_ceiling(wanted);
	if (end > heap_end.kernel) {
		if (sys(SYS_brk, end) != (long)end || !pages_extend_heap(heap_end.kernel, end))
			worker_defer_run();
		heap_end.kernel = end;
	}
	if (end < page_ceiling(heap_end.current))
		zero_heap(end, page_ceiling(heap_end.current));
	heap_end.current = wanted;
	return (long)wanted;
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
	       region->protection == protection &&
	       range.end - range.start <= (size_t)MAX_CLAIM_PAGES * PAGE_BYTES;
}

/* Allocators reserve address space and take pieces of it as they go. A piece that held nothing
 * can be given back by reserving it afresh. */
static bool claim(struct range range)
{
	static uint8_t resident[MAX_CLAIM_PAGES];
	size_t size = range.end - range.start;
	if (find_holder(&claimed, range))
		return true;
	if (!is_anonymous(range, PROT_NONE) || sys(SYS_mincore, range.start, size, resident))
		return false;
	for (size_t page = 0; page < size / PAGE_BYTES; page++)
		if (resident[page] & 1)
			return false;
	need_room(&claimed, size);
	claimed.items[claimed.count++] = range;
	return true;
}

/* Stands in for dropping pages of the snapshot, as a sanitizer does to clear its shadow. */
static void zero_snapshot_pages(struct range range)
{
	if (!is_anonymous(range, PROT_READ | PROT_WRITE))
		worker_defer_run();
	for (uint64_t *word = (uint64_t *)range.start; word < (uint64_t *)range.end; word++)
		if (*word)
			*word = 0;
}

static long map_over_snapshot(const struct call *call, struct range range)
{
	if ((call->args[3] & (MAP_TYPE | MAP_ANONYMOUS)) != (MAP_PRIVATE | MAP_ANONYMOUS))
		worker_defer_run();
	if (claim(range))
		return call_kernel(call);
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
	return record(call_kernel(&real), call->args[1]);
}

/* A range that was unmapped in part stays listed: unmapping a hole again does no harm. */
static void forget(struct range *holder, struct range gone)
{
	if (holder->start != gone.start || holder->end != gone.end)
		return;
	*holder = added.items[--added.count];
	growth -= growth < gone.end - gone.start ? growth : gone.end - gone.start;
}

long mappings_munmap(const struct call *call)
{
	struct range range = range_at(call->args[0], call->args[1]);
	struct range *holder = find_holder(&added, range);
	if (holder) {
		forget(holder, range);
		return call_kernel(call);
	}
	/* Unloading a library unmaps several regions at once. */
	while (range.start < range.end) {
		const struct region *region = inspect_region_at(range.start);
		if (!region)
			worker_defer_run();
		struct range part = { range.start,
			              range.end < region->end ? range.end : region->end };
		need_room(&hidden, 0);
		hidden.items[hidden.count++] = part;
		sys(SYS_mprotect, part.start, part.end - part.start, PROT_NONE);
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
	if (!find_holder(&added, range) && !claim(range))
		worker_defer_run();
	return call_kernel(call);
}

static long drop_pages(const struct call *call)
{
	struct range range = range_at(call->args[0], call->args[1]);
	if (find_holder(&added, range) || find_holder(&claimed, range))
		return call_kernel(call);
	zero_snapshot_pages(range);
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
		return 0;
	case MADV_DONTNEED:
		return drop_pages(call);
	default:
		worker_defer_run();
	}
}
