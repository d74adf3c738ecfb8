/* byte_set.h: a set of bytes. All zeros is the empty set. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define BYTE_VALUES 256

struct byte_set {
	uint64_t words[BYTE_VALUES / 64];
};

static inline void byte_set_add(struct byte_set *set, unsigned byte)
{
	set->words[byte / 64] |= UINT64_C(1) << (byte % 64);
}

static inline bool byte_set_has(const struct byte_set *set, unsigned byte)
{
	return set->words[byte / 64] >> (byte % 64) & 1;
}

static inline bool byte_set_is_empty(struct byte_set set)
{
	return !(set.words[0] | set.words[1] | set.words[2] | set.words[3]);
}

/* Replaces members with the bytes of the set, in order, and returns how many there are. */
static inline unsigned byte_set_list(const struct byte_set *set, uint8_t members[BYTE_VALUES])
{
	unsigned count = 0;
	for (unsigned byte = 0; byte < BYTE_VALUES; byte++)
		if (byte_set_has(set, byte))
			members[count++] = (uint8_t)byte;
	return count;
}
