/* supervisor.h: look at a target's system calls before the kernel acts on them.
 *
 * A seccomp filter sees only numbers. It hands some calls to a thread of the keeper, which looks at
 * the process or the file that they name. The thread gives the target private copies of the user's
 * files, notes what is refused, and refuses what an old kernel's Landlock cannot. */
#pragma once
#include "executor/call_filter.h"
#include "executor/path_changes.h"
#include "executor/refusals.h"

/* Whether a filter of this process can hand calls over. Linux 5.6 can, unless an outer filter
 * does so already. */
bool supervisor_is_available(void);

/* Starts the thread, which lasts as long as this process. A signal may go to this process's
 * descendants, and a file may change as the policy says. refusals may be NULL.
 * Call once, with every signal blocked, and before loading the filter, which would bind the thread
 * too. */
bool supervisor_start(const struct call_filter *filter, struct path_policy policy,
                      struct refusals *refusals);

/* Hands the thread the filter's listener. */
void supervisor_listen(int listener_fd);
