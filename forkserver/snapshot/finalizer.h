/* finalizer.h: leave out the loader's part of exit where it provably does nothing.
 *
 * glibc's loader ends a program by calling each object's destructors. Where there are only the
 * compiler's own, that changes nothing that can be seen, but writes to a quarter of a small
 * program's pages. The program's exit handlers always run. */
#pragma once
#include <stdint.h>

/* Call once the regions are known, and before they are protected. */
void finalizer_init(void);

/* Call for each page that becomes writable. The loader's part runs again from the first write to
 * what it reads, be that by dlopen or by a stray pointer. */
void finalizer_note_write(uintptr_t page);
