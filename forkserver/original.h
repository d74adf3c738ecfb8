/* original.h: what the stopped target had, and the server changes or fork drops. */
#pragma once
#include "forkserver/sys.h"

/* Saves it, blocks every signal and disarms the timers. */
void original_set_aside(void);

/* For a forked run. */
void original_give_back(void);

/* Whether the target had set an alarm or interval timer. */
bool original_has_timers(void);

/* Whether it had a POSIX timer with this id. Only the first 64 ids are known. */
bool original_has_posix_timer(long id);

/* Its ids, which it may have saved. */
long original_process_id(void);
long original_parent_id(void);

/* Its action for SIGCHLD. */
const struct kernel_sigaction *original_child_action(void);
