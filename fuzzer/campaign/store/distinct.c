#include "campaign/store/distinct.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/bytes.h"

enum {
	MAX_PROBES = 4096
};

void seen_set_init(struct seen_set *set, size_t memory_bytes)
{
	set->slot_count = size_min(size_max(memory_bytes / sizeof *set->slots, 1), UINT32_MAX);
	set->slots = alloc_zeroed(set->slot_count, sizeof *set->slots);
}

void seen_set_finish(struct seen_set *set)
{
	free((void *)set->slots);
	*set = (struct seen_set){ 0 };
}

size_t seen_set_capacity(const struct seen_set *set)
{
	return set->slot_count / 5 * 4;
}

bool seen_set_add(struct seen_set *set, uint64_t hash)
{
	/* The high half picks the slot and the low half is stored; zero marks a free slot. */
	uint32_t mark = (uint32_t)hash ? (uint32_t)hash : 1;
	size_t at = seen_set_home(set, hash);
	for (size_t probes = 0; probes < MAX_PROBES; probes++) {
		uint32_t found = atomic_load_explicit(&set->slots[at], memory_order_relaxed);
		if (!found && atomic_compare_exchange_strong(&set->slots[at], &found, mark))
			return true;
		if (found == mark)
			return false;
		at = at + 1 == set->slot_count ? 0 : at + 1;
	}
	return false;
}

void sketch_add(struct distinct_sketch *sketch, uint64_t hash)
{
	_Atomic uint8_t *slot = &sketch->ranks[hash >> (64 - SKETCH_INDEX_BITS)];
	uint8_t rank =
		(uint8_t)(__builtin_ctzll(hash | UINT64_C(1) << (64 - SKETCH_INDEX_BITS)) + 1);
	/* Two threads can race here, which moves the estimate by far less than its error. */
	if (rank > atomic_load_explicit(slot, memory_order_relaxed))
		atomic_store_explicit(slot, rank, memory_order_relaxed);
}

uint64_t sketch_estimate(const struct distinct_sketch *sketch)
{
	const size_t count = COUNT_OF(sketch->ranks);
	const double slots = (double)count;
	double sum = 0;
	double empty = 0;
	for (size_t i = 0; i < count; i++) {
		uint8_t rank = atomic_load_explicit(&sketch->ranks[i], memory_order_relaxed);
		sum += 1 / (double)(UINT64_C(1) << (rank & 63));
		empty += rank == 0;
	}
	/* The constants, and the switch to counting empty slots, are from Flajolet et al. (2007).
	 */
	double estimate = 0.7213 / (1 + 1.079 / slots) * slots * slots / sum;
	if (estimate <= 2.5 * slots && empty > 0)
		estimate = slots * log(slots / empty);
	return (uint64_t)(estimate + 0.5);
}
