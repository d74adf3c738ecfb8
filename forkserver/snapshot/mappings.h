/* mappings.h: let a run change the memory map, and change it back. */
#pragma once
#include "forkserver/snapshot/gate.h"

void mappings_init(void);
void mappings_restore(void);

/* Whether this run has given up the snapshot's memory at address. */
bool mappings_hide(uintptr_t address);

/* The system calls. Each may defer the run. */
long mappings_brk(const struct call *call);
long mappings_mmap(const struct call *call);
long mappings_munmap(const struct call *call);
long mappings_mremap(const struct call *call);
long mappings_mprotect(const struct call *call);
long mappings_madvise(const struct call *call);
