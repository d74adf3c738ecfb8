/* server.h: keep the stopped target as it is, and fork copies of it. */
#pragma once
#include <stdbool.h>
#include <ucontext.h>

/* Turns this process into the server, or refuses. It returns only in the child that a fork server
 * makes for a run, where the target is to go on; true if that run is to be trickled. stopped is as
 * for worker_run, or NULL before main. */
bool server_run(const ucontext_t *stopped);
