#include "forkserver/snapshot/pages.h"

#include <cpuid.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "forkserver/host.h"
#include "forkserver/inspect.h"
#include "forkserver/observe/modules.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/finalizer.h"
#include "forkserver/snapshot/gate.h"

enum {
	MAX_OPEN_PAGES = 32768,
	/* A run that needs more stack than this is deferred. */
	STACK_RESERVE_BYTES = 1 << 20,
	/* Closing a page and opening it again costs about as much as this many idle restores. */
	IDLE_RUNS_BEFORE_CLOSING = 256,
	/* More than this do not fit the cache, and an idle restore costs many times as much. */
	CACHED_PAGES = 256,
	UNCACHED_RUNS_BEFORE_CLOSING = 24,
	CHUNK_BYTES = 256,
	CHUNKS = PAGE_BYTES / CHUNK_BYTES,
};

struct open_page {
	uint8_t *address;
	uint8_t *copy;
	uint16_t filled; /* a bit for each chunk that is not all zeros; only those are copied */
	bool changed;    /* since idle pages were last closed */
	bool pinned;
	bool sealed; /* zeroed and out of reach, so a restore passes it by */
};

static struct open_page *open_pages;
static size_t open_count;
static uint8_t *copies;
static struct region grown_heap;
static unsigned runs_since_closing;
static bool has_avx2;

static bool set_protection(uintptr_t start, uintptr_t end, int protection)
{
	return start >= end || sys(SYS_mprotect, start, end - start, protection) == 0;
}

static const struct region *tracked_region(uintptr_t address)
{
	if (address >= grown_heap.start && address < grown_heap.end)
		return &grown_heap;
	const struct region *region = inspect_region_at(address);
	return region && (region->protection & PROT_WRITE) ? region : NULL;
}

static uint16_t filled_chunks(const uint64_t *page)
{
	uint16_t filled = 0;
	for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
		uint64_t bits = 0;
		for (size_t i = 0; i < CHUNK_BYTES / sizeof *page; i++)
			bits |= *page++;
		filled |= (uint16_t)((bits != 0) << chunk);
	}
	return filled;
}

bool pages_admit(uintptr_t address)
{
	const struct region *region = tracked_region(address);
	uintptr_t start = page_floor(address);
	if (!region || open_count == MAX_OPEN_PAGES ||
	    !set_protection(start, start + PAGE_BYTES, region->protection))
		return false;
	finalizer_note_write(start);

	/* A closed page leaves its copy behind in the slot, for the next to use. */
	struct open_page *page = &open_pages[open_count];
	*page = (struct open_page){
		.address = (uint8_t *)start,
		.copy = page->copy ? page->copy : copies + open_count * PAGE_BYTES,
		.filled = filled_chunks((const uint64_t *)start),
		.changed = true,
	};
	if (page->filled)
		memcpy(page->copy, page->address, PAGE_BYTES);
	open_count++;
	return true;
}

/* Protects start up to end, but for the shim's image and the page `pinned`. */
static bool protect_around(uintptr_t start, uintptr_t end, int protection, uintptr_t pinned)
{
	uintptr_t holes[][2] = {
		{ (uintptr_t)__ehdr_start, page_ceiling((uintptr_t)_end) },
		{ pinned, pinned + PAGE_BYTES },
	};
	size_t lower = holes[1][0] < holes[0][0];
	for (size_t i = 0; i < 2; i++) {
		const uintptr_t *hole = holes[i ^ lower];
		if (hole[0] >= end || hole[1] <= start)
			continue;
		if (!set_protection(start, hole[0], protection))
			return false;
		start = hole[1];
	}
	return set_protection(start, end, protection);
}

static void reserve_stack(uintptr_t stack_pointer)
{
	const struct region *region = inspect_region_at(stack_pointer);
	struct rlimit64 limit;
	sys(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
	if (region && region->is_stack && limit.rlim_cur / 2 > STACK_RESERVE_BYTES)
		(void)*(volatile const char *)(region->end - STACK_RESERVE_BYTES);
}

static bool detect_avx2(void)
{
	const unsigned sse_and_avx_state = 6;
	unsigned eax, ebx, ecx, edx;
	if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_OSXSAVE))
		return false;
	__asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
	return (eax & sse_and_avx_state) == sse_and_avx_state &&
	       __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_AVX2);
}

/* A restore is not to undo the changes that the shim makes there. */
static void pass_over_observed_code(void)
{
	for (size_t i = 0; i < inventory.region_count; i++) {
		struct region *region = &inventory.regions[i];
		if ((region->protection & PROT_WRITE) &&
		    module_within(region->start, region->end - region->start))
			region->protection = PROT_EXEC;
	}
}

bool pages_protect(uintptr_t stack_pointer)
{
	has_avx2 = detect_avx2();
	reserve_stack(stack_pointer);
	if (inspect_regions() != SHIM_REFUSAL_NONE)
		return false;
	pass_over_observed_code();
	finalizer_init();
	/* Mapped after the inventory, which so leaves them out. */
	open_pages = shim_map(MAX_OPEN_PAGES * sizeof *open_pages, PROT_READ | PROT_WRITE, -1);
	copies = shim_map((size_t)MAX_OPEN_PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE, -1);
	if (!open_pages || !copies)
		return false;

	/* The kernel writes there at each context switch, and kills the process if it cannot. */
	uintptr_t pinned = page_floor(host.rseq_area);
	if (pinned && pages_admit(pinned))
		open_pages[0].pinned = true;
	for (size_t i = 0; i < inventory.region_count; i++) {
		const struct region *region = &inventory.regions[i];
		if ((region->protection & PROT_WRITE) &&
		    !protect_around(region->start, region->end, region->protection & ~PROT_WRITE,
		                    pinned))
			return false;
	}
	return true;
}

bool pages_extend_heap(uintptr_t start, uintptr_t end)
{
	if (!grown_heap.end)
		grown_heap =
			(struct region){ .start = start, .protection = PROT_READ | PROT_WRITE };
	grown_heap.end = end;
	return set_protection(start, end, PROT_READ);
}

static bool lies_within(const struct open_page *page, uintptr_t start, uintptr_t end)
{
	return (uintptr_t)page->address >= start && (uintptr_t)page->address < end;
}

void pages_seal(uintptr_t start, uintptr_t end)
{
	for (struct open_page *page = open_pages; page < open_pages + open_count; page++) {
		if (!lies_within(page, start, end))
			continue;
		if (filled_chunks((const uint64_t *)page->address)) {
			memset(page->address, 0, PAGE_BYTES);
			page->changed = true;
		}
		page->sealed = true;
	}
	set_protection(start, end, PROT_NONE);
}

void pages_reprotect(uintptr_t start, uintptr_t end, int protection)
{
	set_protection(start, end, protection & ~PROT_WRITE);

	/* Neighbours are opened in one call. */
	static uint8_t is_open[MAX_OPEN_PAGES];
	for (; start < end; start += sizeof is_open * PAGE_BYTES) {
		size_t count = (end - start) / PAGE_BYTES;
		count = count < sizeof is_open ? count : sizeof is_open;
		memset(is_open, 0, count);
		for (struct open_page *page = open_pages; page < open_pages + open_count; page++) {
			if (!lies_within(page, start, start + count * PAGE_BYTES))
				continue;
			is_open[((uintptr_t)page->address - start) / PAGE_BYTES] = 1;
			page->sealed = false;
		}
		for (size_t first = 0, last = 0; first < count; first = last + 1) {
			for (last = first; last < count && is_open[last];)
				last++;
			set_protection(start + first * PAGE_BYTES, start + last * PAGE_BYTES,
			               protection);
		}
	}
}

typedef long long lane __attribute__((vector_size(32), may_alias));

enum {
	LANES = CHUNK_BYTES / sizeof(lane)
};

/* The time goes into moving lines through the cache. So this writes only what differs, and reads
 * no copy of what was zeros. What differs varies with the input, so it is found with no branch. */
__attribute__((target("avx2"))) static bool restore_page_with_avx2(const struct open_page *page)
{
	lane(*live)[LANES] = (void *)page->address;
	const lane(*saved)[LANES] = (const void *)page->copy;
	const unsigned filled = page->filled;
	unsigned changed = 0;
	for (unsigned left = filled; left; left &= left - 1) {
		int chunk = __builtin_ctz(left);
		lane difference = { 0 };
#pragma GCC unroll 8
		for (size_t i = 0; i < LANES; i++)
			difference |= live[chunk][i] ^ saved[chunk][i];
		changed |= (unsigned)!__builtin_ia32_ptestz256(difference, difference) << chunk;
	}
	for (unsigned left = (uint16_t)~filled; left; left &= left - 1) {
		int chunk = __builtin_ctz(left);
		lane bits = { 0 };
#pragma GCC unroll 8
		for (size_t i = 0; i < LANES; i++)
			bits |= live[chunk][i];
		changed |= (unsigned)!__builtin_ia32_ptestz256(bits, bits) << chunk;
	}
	for (unsigned left = changed; left; left &= left - 1) {
		static const lane zeros[LANES];
		int chunk = __builtin_ctz(left);
		const lane *source = filled >> chunk & 1 ? saved[chunk] : zeros;
#pragma GCC unroll 8
		for (size_t i = 0; i < LANES; i++)
			live[chunk][i] = source[i];
	}
	return changed;
}

/* The page never counts as changed, so it is closed in its turn, and opened again if needed. */
static void restore_page_by_copying(const struct open_page *page)
{
	if (page->filled)
		memcpy(page->address, page->copy, PAGE_BYTES);
	else
		memset(page->address, 0, PAGE_BYTES);
}

/* Otherwise one greedy input would slow down every run after it. */
static void close_idle_pages(void)
{
	for (size_t i = open_count; i-- > 0;) {
		struct open_page page = open_pages[i];
		uintptr_t start = (uintptr_t)page.address;
		open_pages[i].changed = false;
		if (page.changed || page.pinned)
			continue;
		int closed = tracked_region(start)->protection & ~PROT_WRITE;
		if (!page.sealed && !set_protection(start, start + PAGE_BYTES, closed))
			continue;
		open_pages[i] = open_pages[--open_count];
		open_pages[open_count] = page;
	}
}

void pages_restore(void)
{
	for (struct open_page *page = open_pages; page < open_pages + open_count; page++) {
		if (page->sealed)
			continue;
		if (has_avx2)
			page->changed |= restore_page_with_avx2(page);
		else
			restore_page_by_copying(page);
	}
	if (++runs_since_closing >=
	    (open_count > CACHED_PAGES ? UNCACHED_RUNS_BEFORE_CLOSING : IDLE_RUNS_BEFORE_CLOSING)) {
		runs_since_closing = 0;
		close_idle_pages();
	}
}
