/* supervisor.h: decide on system calls that an old kernel's Landlock cannot judge.
 *
 * A seccomp filter sees only numbers. It hands these calls to a thread of the keeper, which looks
 * at the process or the file that they name. */
#pragma once
#include <stdbool.h>

/* Whether a filter of this process can hand calls over. Linux 5.6 can, unless an outer filter
 * does so already. */
bool supervisor_is_available(void);

/* Starts the thread, which lasts as long as this process. A signal may go to this process's
 * descendants, and a file may be truncated beneath the folders, of which the second may be NULL.
 * Call once, with every signal blocked, and before loading the filter, which would bind the thread
 * too. */
bool supervisor_start(const char *work_folder, const char *writable_folder);

/* Hands the thread the filter's listener. */
void supervisor_listen(int listener_fd);
