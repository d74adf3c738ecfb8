/* slots.h: the guarded pages that blocks live in. Any thread may call these, and none locks. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "forkserver/guard.h"

enum slot_state {
	SLOT_UNUSED,
	SLOT_CHANGING,
	SLOT_LIVE,
	SLOT_FREED,
};

struct slot {
	_Atomic(enum slot_state) state;
	uint8_t *pages;
	size_t capacity;
	struct guard_block block;
};

/* Reserves the arena. False if that is not possible; slots_take then always fails. */
bool slots_init(void);

/* An accessible slot in SLOT_CHANGING, which may hold old bytes. Freed slots are taken again as
 * late as possible. NULL if the size is too large or no slot is free. */
struct slot *slots_take(size_t size);

/* Makes a slot in SLOT_CHANGING inaccessible, and SLOT_FREED. */
void slots_release(struct slot *slot);

bool slots_hold(const void *address);

/* The used slot that an address of the arena lies in, or else the one with the nearest block
 * before or after it. NULL if there is none close by. */
struct slot *slots_find(const void *address);

void slots_visit_live(void (*visit)(struct slot *slot));
