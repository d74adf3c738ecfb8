/* memory_calls.h: check the arguments of calls on memory, before mappings.h carries them out.
 * A call that the kernel might refuse, or treat otherwise than a stand-in does, defers the run. */
#pragma once
#include "forkserver/snapshot/gate.h"

long memory_mmap(const struct call *call);
long memory_mremap(const struct call *call);
long memory_mprotect(const struct call *call);
long memory_madvise(const struct call *call);

void memory_end_run(void);
