/* identity.h: keep libc's idea of the main thread true in a copy of the target.
 *
 * libc caches the thread's id, gives it to the kernel in pthread_kill and its like, and marks the
 * locks that the thread holds with it. A raw clone changes the id and tells libc nothing. */
#pragma once
#include "forkserver/sys.h"

/* Notes where the id is kept. Call once, in the server, with the inventory filled and before
 * libc gets any breakpoint. */
void identity_init(void);

/* Call first thing in a copy: gives it its own id, and hands it the server's locks. */
void identity_renew(void);
