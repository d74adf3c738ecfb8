/* path_calls.h: system calls that look up a path and change nothing. Each may defer the run. */
#pragma once
#include "forkserver/snapshot/gate.h"

long path_open(const struct call *call);
long path_openat(const struct call *call);
long path_stat_or_lstat(const struct call *call);
long path_fstatat(const struct call *call);
long path_statx(const struct call *call);
long path_access(const struct call *call);
long path_faccessat(const struct call *call);
long path_readlink(const struct call *call);
long path_readlinkat(const struct call *call);
long path_statfs(const struct call *call);

/* A worker creates no file, so the mask is only remembered, until path_restore_umask. */
long path_umask(const struct call *call);
void path_restore_umask(void);
