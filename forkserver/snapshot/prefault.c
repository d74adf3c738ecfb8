#include "forkserver/snapshot/prefault.h"

#include <stdbool.h>
#include <sys/mman.h>

#include "forkserver/addresses.h"
#include "forkserver/snapshot/gate.h"

enum {
	LEAST_PAGES = 32,
	MOST_PAGES = 8192, /* in a run, which bounds what a wrong guess costs in time and memory */
	SIZES = 31,
	MAPPINGS_PER_SAMPLE = 64,
	POPULATE_WRITE = 23, /* an older kernel refuses it, and the pages fault as usual */
};

/* A newer size simply replaces an older one in its slot. */
static struct habit {
	size_t size;
	size_t mappings;
	uintptr_t sample; /* the start of one that was left to fault, or 0 */
	bool is_filled;
} habits[SIZES];

static size_t pages_this_run;

static struct habit *habit_of(size_t size)
{
	return &habits[size / PAGE_BYTES % SIZES];
}

void prefault_note_mapped(uintptr_t start, size_t size)
{
	struct habit *habit = habit_of(size);
	if (size / PAGE_BYTES < LEAST_PAGES || size / PAGE_BYTES > MOST_PAGES)
		return;
	if (habit->size != size)
		*habit = (struct habit){ .size = size };
	if (habit->mappings++ % MAPPINGS_PER_SAMPLE == 0) {
		habit->sample = start;
		habit->is_filled = false; /* a sample that is resized is never judged */
	} else if (habit->is_filled && pages_this_run + size / PAGE_BYTES <= MOST_PAGES) {
		pages_this_run += size / PAGE_BYTES;
		sys(SYS_madvise, start, size, MADV_HUGEPAGE);
		sys(SYS_madvise, start, size, POPULATE_WRITE);
	}
}

void prefault_note_unmapping(uintptr_t start, size_t size)
{
	static uint8_t resident[MOST_PAGES];
	struct habit *habit = habit_of(size);
	if (habit->size != size || habit->sample != start)
		return;
	size_t touched = 0;
	if (sys(SYS_mincore, start, size, resident) == 0)
		for (size_t page = 0; page < size / PAGE_BYTES; page++)
			touched += resident[page] & 1;
	habit->is_filled = touched * 2 > size / PAGE_BYTES;
	habit->sample = 0;
}

void prefault_end_run(void)
{
	pages_this_run = 0;
}
