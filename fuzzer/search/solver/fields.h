/* fields.h: integers as binary formats write them. */
#pragma once
#include "base/bytes.h"

struct field_format {
	uint8_t width; /* in bytes, up to 8 */
	bool is_big_endian;
};

static inline uint64_t field_read(const uint8_t *at, struct field_format format)
{
	uint64_t value = 0;
	for (size_t i = 0; i < format.width; i++)
		value = value << 8 | at[format.is_big_endian ? i : format.width - 1 - i];
	return value;
}

static inline void field_write(uint8_t *at, struct field_format format, uint64_t value)
{
	for (size_t i = 0; i < format.width; i++, value >>= 8)
		at[format.is_big_endian ? format.width - 1 - i : i] = (uint8_t)value;
}
