/* context.h: the processor's state for one thread, as a signal handler finds it. */
#pragma once
#include "forkserver/snapshot/gate.h"

enum {
	/* The most that the x87, SSE, AVX and AVX-512 parts of that state take. */
	VECTOR_STATE_BYTES = 2688
};

struct context {
	_Alignas(64) uint8_t vector_state[VECTOR_STATE_BYTES];
	greg_t registers[NGREG];
	uint32_t vector_features; /* 0 if the processor has no xsave */
};

void context_save(struct context *saved, const ucontext_t *frame);

/* Makes the handler that has this frame return to the saved state. */
void context_load(const struct context *saved, ucontext_t *frame);

/* Loads the vector registers now. */
void context_load_vectors(const struct context *saved);
