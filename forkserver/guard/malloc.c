/* malloc.c: the C library's allocation functions, served from guarded slots. What no slot can take
 * goes to the next allocator, unguarded. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "forkserver/guard/errors.h"
#include "forkserver/guard/slots.h"

#define CALLER __builtin_return_address(0)

enum {
	/* So many bytes on each side of a block hold a pattern, where the slot has room. */
	MARGIN_BYTES = 32,
	MARGIN_PATTERN = 0xc5,
	LENIENT_ROOM_BYTES = 1024,
	EXIT_UNUSABLE = 125,
	OWN_FRAMES = 4, /* at most, on top of a backtrace */
};

/* The function that this library hides: the C library's, or that of an allocator that the target
 * links. */
#define NEXT(name)                                              \
	({                                                      \
		static __typeof__(name) *next;                  \
		next ? next : (next = dlsym(RTLD_NEXT, #name)); \
	})

extern size_t __sanitizer_get_allocated_size(const void *block) __attribute__((weak));

static enum guard_layout layout;
static bool takes_backtraces;

/* The first call comes before any thread, but may come before the constructor. */
static void set_up(void)
{
	static const char refusal[] = "bfuzz-guard: the program has a sanitizer's allocator\n";
	/* The sanitizer's own versions of these functions are not ready yet. */
	if (__sanitizer_get_allocated_size) {
		syscall(SYS_write, STDERR_FILENO, refusal, sizeof refusal - 1);
		syscall(SYS_exit_group, EXIT_UNUSABLE);
	}
	const char *name = getenv(GUARD_ENV_LAYOUT);
	layout = GUARD_AT_END;
	for (enum guard_layout other = GUARD_AT_END; name && other < GUARD_LAYOUTS; other++)
		if (strcmp(name, guard_layout_name(other)) == 0)
			layout = other;
	slots_init();
}

__attribute__((constructor)) static void start(void)
{
	void *frame;
	if (layout == GUARD_OFF)
		set_up();
	errors_watch_faults();
	/* The first backtrace loads a library, which is not safe inside just any malloc. */
	takes_backtraces = !getenv(GUARD_ENV_QUICK) && backtrace(&frame, 1) > 0;
}

static void record_frames(uint64_t *frames, void *caller)
{
	static _Thread_local bool is_busy __attribute__((tls_model("initial-exec")));
	void *found[OWN_FRAMES + GUARD_FRAMES];
	int count = 0, first = 0;
	if (takes_backtraces && !is_busy) {
		is_busy = true;
		count = backtrace(found, OWN_FRAMES + GUARD_FRAMES);
		is_busy = false;
	}
	while (first < count && found[first] != caller)
		first++;
	frames[0] = (uintptr_t)caller;
	for (int i = 1; i < GUARD_FRAMES; i++)
		frames[i] = first + i < count ? (uintptr_t)found[first + i] : 0;
}

struct margins {
	uint8_t *low;
	uint8_t *start;
	uint8_t *end;
	uint8_t *high;
};

static struct margins margins_of(const struct slot *slot)
{
	uint8_t *start = (uint8_t *)slot->block.start, *end = start + slot->block.size;
	uint8_t *limit = slot->pages + slot->capacity;
	return (struct margins){ start - slot->pages < MARGIN_BYTES ? slot->pages
		                                                    : start - MARGIN_BYTES,
		                 start, end,
		                 limit - end < MARGIN_BYTES ? limit : end + MARGIN_BYTES };
}

static void check_margins(struct slot *slot)
{
	struct margins margins = margins_of(slot);
	for (const uint8_t *at = margins.end; at < margins.high; at++)
		if (*at != MARGIN_PATTERN)
			errors_report(GUARD_WRITE_PAST_END, at, &slot->block, true);
	for (const uint8_t *at = margins.start; at-- > margins.low;)
		if (*at != MARGIN_PATTERN)
			errors_report(GUARD_WRITE_BEFORE_START, at, &slot->block, true);
}

__attribute__((destructor)) static void end(void)
{
	/* Another thread could free a block while it is being read. */
	if (__libc_single_threaded && layout != GUARD_LENIENT)
		slots_visit_live(check_margins);
}

/* A zeroed block, or NULL if no slot can take it. alignment is a power of two. */
static void *guard_block(size_t size, size_t alignment, void *caller)
{
	if (layout == GUARD_OFF)
		set_up();
	if (layout != GUARD_AT_END && alignment < GUARD_MALLOC_ALIGNMENT)
		alignment = GUARD_MALLOC_ALIGNMENT;
	int errno_before = errno;
	size_t room = layout == GUARD_LENIENT && size <= PTRDIFF_MAX ? LENIENT_ROOM_BYTES : 0;
	struct slot *slot = alignment <= (size_t)getpagesize() ? slots_take(size + 2 * room) : NULL;
	errno = errno_before;
	if (!slot)
		return NULL;
	/* Even a block of no bytes must start inside its slot. */
	size_t offset =
		(slot->capacity - room - (size ? size : GUARD_MALLOC_ALIGNMENT)) & ~(alignment - 1);
	slot->block.start = (uintptr_t)slot->pages + (layout == GUARD_AT_START ? 0 : offset);
	slot->block.size = size;
	slot->block.freed[0] = 0;
	record_frames(slot->block.allocated, caller);

	struct margins margins = margins_of(slot);
	memset(margins.low, MARGIN_PATTERN, (size_t)(margins.start - margins.low));
	memset(margins.start, 0, size);
	memset(margins.end, MARGIN_PATTERN, (size_t)(margins.high - margins.end));
	slot->state = SLOT_LIVE;
	return margins.start;
}

/* The size of any type is a multiple of its alignment, so a block that ends with a page suits
 * whatever it is an array of. */
static void *allocate(size_t size, void *caller)
{
	void *block = guard_block(size, 1, caller);
	return block ? block : NEXT(calloc)(1, size);
}

static void *allocate_aligned(size_t alignment, size_t size, void *caller)
{
	bool is_power_of_two = alignment && !(alignment & (alignment - 1));
	void *block = is_power_of_two ? guard_block(size, alignment, caller) : NULL;
	return block ? block : NEXT(memalign)(alignment, size);
}

/* The live slot of a block that is about to be freed. */
static struct slot *slot_to_free(void *block)
{
	static const struct guard_block unknown;
	struct slot *slot = slots_find(block);
	if (!slot || slot->block.start != (uintptr_t)block)
		errors_report(GUARD_INVALID_FREE, block, slot ? &slot->block : &unknown, false);
	if (slot->state != SLOT_LIVE)
		errors_report(GUARD_DOUBLE_FREE, block, &slot->block, false);
	return slot;
}

static void release(struct slot *slot, void *caller)
{
	enum slot_state live = SLOT_LIVE;
	if (!atomic_compare_exchange_strong(&slot->state, &live, SLOT_CHANGING))
		errors_report(GUARD_DOUBLE_FREE, (void *)slot->block.start, &slot->block, false);
	int errno_before = errno;
	check_margins(slot);
	record_frames(slot->block.freed, caller);
	slots_release(slot);
	errno = errno_before;
}

EXPORTED void *malloc(size_t size)
{
	return allocate(size, CALLER);
}

EXPORTED void *calloc(size_t count, size_t size)
{
	size_t total;
	return allocate(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total, CALLER);
}

EXPORTED void free(void *block)
{
	if (layout == GUARD_LENIENT)
		return;
	if (slots_hold(block))
		release(slot_to_free(block), CALLER);
	else if (block)
		NEXT(free)(block);
}

/* The block always moves, so that a stale pointer to it faults. */
EXPORTED void *realloc(void *block, size_t size)
{
	if (!block)
		return allocate(size, CALLER);
	if (!slots_hold(block))
		return NEXT(realloc)(block, size);
	struct slot *slot = slot_to_free(block);
	void *moved = size ? allocate(size, CALLER) : NULL;
	if (moved)
		memcpy(moved, block, size < slot->block.size ? size : slot->block.size);
	if ((moved || size == 0) && layout != GUARD_LENIENT)
		release(slot, CALLER);
	return moved;
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
	return allocate_aligned(alignment, size, CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	return allocate_aligned(alignment, size, CALLER);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
	if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
		return EINVAL;
	void *made = allocate_aligned(alignment, size, CALLER);
	if (made)
		*block = made;
	return made ? 0 : ENOMEM;
}

EXPORTED size_t malloc_usable_size(void *block)
{
	const struct slot *slot = slots_hold(block) ? slots_find(block) : NULL;
	return slot ? slot->block.size : NEXT(malloc_usable_size)(block);
}
