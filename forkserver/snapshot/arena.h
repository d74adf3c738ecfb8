/* arena.h: the guarding allocator's slots under a snapshot; see forkserver/guard.h.
 *
 * That allocator clears each block that it hands out, and its guard pages never move. So a slot
 * that was free at the snapshot needs no restore, and stays accessible from run to run. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

bool arena_holds(uintptr_t start, uintptr_t end);

/* As mprotect, on a whole slot. May defer the run. */
long arena_protect(uintptr_t start, uintptr_t end, int protection);

/* Whether this run has freed a block of the snapshot at address. */
bool arena_is_closed(uintptr_t address);

/* Call before pages_restore. */
void arena_restore(void);
