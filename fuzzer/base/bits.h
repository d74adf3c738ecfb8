/* bits.h: arithmetic on the bits of a word. */
#pragma once
#include <stdint.h>

/* How many bits it takes to write the number: 0 for 0, 1 for 1, 2 for 2 and 3, and so on. */
static inline unsigned bit_length(uint64_t number)
{
	return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}
