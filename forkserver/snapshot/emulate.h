/* emulate.h: the list of system calls that a worker can answer. */
#pragma once
#include "forkserver/snapshot/gate.h"

/* Gives the kernel's answer without its lasting effects, or ends the run. */
long emulate_call(const struct call *call);
