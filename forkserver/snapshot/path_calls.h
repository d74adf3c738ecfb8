/* path_calls.h: system calls that look up a path. Each may defer the run. */
#pragma once
#include "forkserver/snapshot/gate.h"

long path_open(const struct call *call);
long path_creat(const struct call *call);
long path_openat(const struct call *call);
long path_stat_or_lstat(const struct call *call);
long path_fstatat(const struct call *call);
long path_statx(const struct call *call);
long path_access(const struct call *call);
long path_faccessat(const struct call *call);
long path_readlink(const struct call *call);
long path_readlinkat(const struct call *call);
long path_mkdir(const struct call *call); /* defers the run unless it has to fail */
long path_statfs(const struct call *call);
