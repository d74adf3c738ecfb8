/* server.h: keep the stopped target as it is, and fork copies of it. */
#pragma once
#include "forkserver/sys.h"

/* Turns this process into the server, or refuses. It returns only in the child that a fork server
 * makes for a run, where the target is to go on; true if that run is to be trickled. */
bool server_run(void);

/* Whether the target had set an alarm or interval timer when it was stopped. */
bool server_saw_timers(void);

/* Whether the target had a POSIX timer with this id. Only the first 64 ids are known. */
bool server_saw_posix_timer(long id);

/* The ids that the target had when it was stopped, and may have saved. */
long server_process_id(void);
long server_parent_id(void);

/* The target's action for SIGCHLD, which the server has replaced. */
const struct kernel_sigaction *server_saw_child_action(void);
