/* arguments.h: deliver the input as an argument's text. */
#pragma once
#include "forkserver/protocol.h"

/* Remembers the last argument that holds "@@". Earlier ones belong to a script's interpreter. */
void arguments_find_placeholder(int argc, char **argv);

/* Puts the run's input in place of the "@@", if one was found. The controller ensures it fits. */
void arguments_deliver(const struct shim_run *run);
