/* clock.h: give the target one fixed time() until the snapshot.
 *
 * Programs seed their hash tables from it, which decides some of their branches. A campaign with
 * the same seed could otherwise not repeat. Runs see the real time. */
#pragma once

/* Does nothing unless the setup asks for it and the host allows it. */
void clock_pin(void);
void clock_unpin(void);
