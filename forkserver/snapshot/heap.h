/* heap.h: the end of the target's heap, as a run moves it with brk. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void heap_init(void);

/* Call before pages_restore. */
void heap_restore(void);

/* As brk. Defers a run that would take more than growth_allowed bytes. */
long heap_move_break(uintptr_t wanted, size_t growth_allowed);

/* Whether this run has added all these pages to the heap. */
bool heap_has_grown_over(uintptr_t start, uintptr_t end);

/* Whether the address is heap only to the kernel, and not to this run. */
bool heap_is_past_break(uintptr_t address);
