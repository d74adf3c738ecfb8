/* capture.h: keep the start and the end of an output stream. Every executor uses this, so a long
 * output reads the same in all of them, however it was split into writes. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
	CAPTURE_OUT,
	CAPTURE_ERR,
	CAPTURE_STREAMS,
};

enum {
	CAPTURE_HALF_BYTES = 8 << 10,
	CAPTURE_BYTES = 2 * CAPTURE_HALF_BYTES,
};

/* kept has room for CAPTURE_BYTES, of which *size are in use. */
static inline void capture_append(uint8_t *kept, uint32_t *size, const uint8_t *more, size_t count)
{
	size_t room = CAPTURE_BYTES - *size;
	size_t fitting = count < room ? count : room;
	memcpy(kept + *size, more, fitting);
	*size += (uint32_t)fitting;
	if (fitting == count)
		return;

	size_t rest = count - fitting;
	size_t fresh = rest < CAPTURE_HALF_BYTES ? rest : CAPTURE_HALF_BYTES;
	uint8_t *tail = kept + CAPTURE_HALF_BYTES;
	memmove(tail, tail + fresh, CAPTURE_HALF_BYTES - fresh);
	memcpy(kept + CAPTURE_BYTES - fresh, more + count - fresh, fresh);
}
