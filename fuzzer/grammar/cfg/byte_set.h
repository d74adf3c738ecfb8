/* byte_set.h: a set of bytes. All zeros is the empty set. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

static inline bool byte_set_equal(struct byte_set a, struct byte_set b)
{
	return memcmp(&a, &b, sizeof a) == 0;
}

static inline bool byte_set_is_empty(struct byte_set set)
{
	return byte_set_equal(set, (struct byte_set){ 0 });
}

static inline struct byte_set byte_set_common(struct byte_set a, struct byte_set b)
{
	for (size_t i = 0; i < BYTE_VALUES / 64; i++)
		a.words[i] &= b.words[i];
	return a;
}

/* Says whether it grew. */
static inline bool byte_set_unite(struct byte_set *to, struct byte_set more)
{
	bool grows = !byte_set_equal(byte_set_common(*to, more), more);
	for (size_t i = 0; i < BYTE_VALUES / 64; i++)
		to->words[i] |= more.words[i];
	return grows;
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
