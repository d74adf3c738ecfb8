#include "forkserver/snapshot/context.h"

#include <string.h>

enum {
	VECTOR_FEATURES = 0xe7,
	/* Where a signal frame describes its saved state, and where that says which parts it has.
	 */
	FRAME_DESCRIPTION_OFFSET = 464,
	PARTS_IN_USE_OFFSET = 512,
};

static const struct _fpx_sw_bytes *description_of(const ucontext_t *frame)
{
	const struct _fpx_sw_bytes *description =
		(const void *)((const uint8_t *)frame->uc_mcontext.fpregs +
	                       FRAME_DESCRIPTION_OFFSET);
	return description->magic1 == FP_XSTATE_MAGIC1 ? description : NULL;
}

static size_t vector_bytes(const ucontext_t *frame)
{
	const struct _fpx_sw_bytes *description = description_of(frame);
	if (!description)
		return sizeof(struct _fpstate);
	return description->xstate_size < VECTOR_STATE_BYTES ? description->xstate_size
	                                                     : VECTOR_STATE_BYTES;
}

void context_save(struct context *saved, const ucontext_t *frame)
{
	const struct _fpx_sw_bytes *description = description_of(frame);
	saved->vector_features = description ? description->xstate_bv & VECTOR_FEATURES : 0;
	memcpy(saved->vector_state, frame->uc_mcontext.fpregs, vector_bytes(frame));
	memcpy(saved->registers, frame->uc_mcontext.gregs, sizeof saved->registers);
}

void context_load(const struct context *saved, ucontext_t *frame)
{
	uint8_t *state = (uint8_t *)frame->uc_mcontext.fpregs;
	uint64_t *in_use = (uint64_t *)(state + PARTS_IN_USE_OFFSET);
	uint64_t other_parts = saved->vector_features ? *in_use & ~(uint64_t)VECTOR_FEATURES : 0;
	memcpy(state, saved->vector_state, vector_bytes(frame));
	if (saved->vector_features)
		*in_use = (*in_use & VECTOR_FEATURES) | other_parts;
	memcpy(frame->uc_mcontext.gregs, saved->registers, sizeof saved->registers);
}

void context_load_vectors(const struct context *saved)
{
	if (saved->vector_features)
		__asm__ volatile("xrstor64 %0"
		                 :
		                 : "m"(saved->vector_state), "a"(saved->vector_features), "d"(0));
	else
		__asm__ volatile("fxrstor64 %0" : : "m"(saved->vector_state));
}
