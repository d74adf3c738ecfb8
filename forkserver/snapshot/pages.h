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

/* Zeroes the open pages from start up to end, and makes any access to that stretch fault. Where the
 * snapshot had memory, pages_reprotect must undo this before the next restore. */
void pages_seal(uintptr_t start, uintptr_t end);

/* Gives start up to end this protection, less what tracking withholds. */
void pages_reprotect(uintptr_t start, uintptr_t end, int protection);

/* Uses the vector registers. */
void pages_restore(void);
