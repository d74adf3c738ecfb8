#include "forkserver/guard/slots.h"

#include <sys/mman.h>

enum {
	PAGE_BYTES = 4096,
	/* Class n has slots of 2^n pages. */
	CLASSES = 13,
	/* A live slot takes two of the 65,530 mappings that the kernel allows a process. */
	SMALL_SLOTS = 16384,
	PAGES_IN_A_LARGER_CLASS = 4096,
	MIN_SLOTS_IN_A_CLASS = 4,
	MAX_SLOTS = SMALL_SLOTS + PAGES_IN_A_LARGER_CLASS + CLASSES * MIN_SLOTS_IN_A_CLASS,
	/* Past so many live slots in a row, the class counts as full. */
	MAX_TRIES = 16,
	/* How many slots away a block can be, and still be taken for the one that was meant. */
	NEIGHBOURS = 32,
};

/* Slots never move or change size, so a snapshot can leave their pages as the last run did. */
static struct size_class {
	struct slot *slots;
	size_t count;
	uint8_t *pages; /* of the first slot; a guard page comes before and after each */
	size_t capacity;
	atomic_size_t taken;
} classes[CLASSES];

static struct slot all_slots[MAX_SLOTS];
static uint8_t *arena;

bool slots_init(void)
{
	void *wanted = (void *)GUARD_ARENA_ADDRESS;
	if (mmap(wanted, GUARD_ARENA_BYTES, PROT_NONE,
	         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
	         0) != wanted ||
	    mprotect(wanted, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
		return false;
	arena = wanted;
	struct slot *slots = all_slots;
	uint8_t *pages = arena + 2 * PAGE_BYTES;
	for (size_t n = 0; n < CLASSES; n++) {
		struct size_class *bin = &classes[n];
		bin->slots = slots;
		bin->count = n == 0 ? SMALL_SLOTS : (size_t)PAGES_IN_A_LARGER_CLASS >> n;
		if (bin->count < MIN_SLOTS_IN_A_CLASS)
			bin->count = MIN_SLOTS_IN_A_CLASS;
		bin->pages = pages + PAGE_BYTES;
		bin->capacity = (size_t)PAGE_BYTES << n;
		slots += bin->count;
		pages = bin->pages + bin->count * (bin->capacity + PAGE_BYTES);
	}
	return true;
}

static struct slot *take_from(struct size_class *bin)
{
	size_t index = atomic_fetch_add(&bin->taken, 1) % bin->count;
	struct slot *slot = &bin->slots[index];
	enum slot_state was = slot->state;
	if ((was != SLOT_UNUSED && was != SLOT_FREED) ||
	    !atomic_compare_exchange_strong(&slot->state, &was, SLOT_CHANGING))
		return NULL;
	slot->pages = bin->pages + index * (bin->capacity + PAGE_BYTES);
	slot->capacity = bin->capacity;
	if (mprotect(slot->pages, slot->capacity, PROT_READ | PROT_WRITE) == 0)
		return slot;
	slot->state = was;
	return NULL;
}

struct slot *slots_take(size_t size)
{
	struct size_class *bin = classes;
	while (bin < classes + CLASSES && bin->capacity < size)
		bin++;
	struct slot *slot = NULL;
	for (int tries = 0; arena && bin < classes + CLASSES && !slot && tries < MAX_TRIES; tries++)
		slot = take_from(bin);
	return slot;
}

void slots_release(struct slot *slot)
{
	mprotect(slot->pages, slot->capacity, PROT_NONE);
	slot->state = SLOT_FREED;
}

bool slots_hold(const void *address)
{
	return arena && (uintptr_t)address - (uintptr_t)arena < GUARD_ARENA_BYTES;
}

static uintptr_t distance_to(const struct slot *slot, uintptr_t address)
{
	uintptr_t start = slot->block.start, end = start + slot->block.size;
	return address < start ? start - address : address < end ? 0 : address - end;
}

struct slot *slots_find(const void *address)
{
	const uint8_t *at = address;
	struct size_class *bin = classes + CLASSES - 1;
	while (bin > classes && at < bin->pages - PAGE_BYTES)
		bin--;
	size_t index =
		at < bin->pages ? 0 : (size_t)(at - bin->pages) / (bin->capacity + PAGE_BYTES);
	if (index < bin->count && bin->slots[index].state != SLOT_UNUSED &&
	    (size_t)(at - bin->slots[index].pages) < bin->capacity)
		return &bin->slots[index];

	struct slot *nearest = NULL;
	for (size_t i = index < NEIGHBOURS ? 0 : index - NEIGHBOURS;
	     i < bin->count && i <= index + NEIGHBOURS; i++) {
		struct slot *slot = &bin->slots[i];
		if (slot->state != SLOT_UNUSED &&
		    (!nearest ||
		     distance_to(slot, (uintptr_t)at) < distance_to(nearest, (uintptr_t)at)))
			nearest = slot;
	}
	return nearest;
}

void slots_visit_live(void (*visit)(struct slot *slot))
{
	for (struct size_class *bin = classes; bin < classes + CLASSES; bin++)
		for (size_t i = 0; i < bin->count && i < bin->taken; i++)
			if (bin->slots[i].state == SLOT_LIVE)
				visit(&bin->slots[i]);
}
