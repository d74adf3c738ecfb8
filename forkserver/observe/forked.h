/* forked.h: keep a forked run from meeting a breakpoint with its own handler, or with none. */
#pragma once

/* Once, in the fork server. */
void forked_prepare(void);

/* In its child, once that has the target's signal mask. Unblocks SIGTRAP. */
void forked_start_run(void);
