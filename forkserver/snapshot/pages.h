/* pages.h: put the target's memory back after a run.
 *
 * All of it is write-protected. The first write to a page saves a copy and opens the page, and a
 * restore visits the open pages only. So no write is missed, and the usual run takes no fault. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Protects every writable region but the shim's own. False if the kernel will not. */
bool pages_protect(uintptr_t stack_pointer);

/* Tracks start up to end too: fresh memory that follows on from the heap. */
bool pages_extend_heap(uintptr_t start, uintptr_t end);

/* Opens the page of a write that faulted. False if the target could not have written there, or if
 * too many pages are open. */
bool pages_admit(uintptr_t address);

/* Zeroes the open pages from start up to end. */
void pages_zero_open(uintptr_t start, uintptr_t end);

/* Sets the protection of start up to end, within one region, back to what tracking needs. */
void pages_reprotect(uintptr_t start, uintptr_t end);

/* Uses the vector registers. */
void pages_restore(void);
