/* prefault.h: spare a run the page faults of a large new mapping that it is going to fill anyway.
 *
 * Whether it will is told by the mapping's size, from a sample of earlier ones. The contents are
 * zeros either way. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* The run has made a private, anonymous and writable mapping. */
void prefault_note_mapped(uintptr_t start, size_t size);

/* Call before a range that a run has mapped is unmapped. */
void prefault_note_unmapping(uintptr_t start, size_t size);

/* Renews the allowance of pages that one run may have faulted in ahead. */
void prefault_end_run(void);
