/* file_calls.h: system calls on open descriptors. Each may defer the run.
 *
 * Which error a call with odd arguments gets depends on the kernel's version, so such a call is
 * deferred. So is one with a bad pointer, by the fault that using it raises. */
#pragma once
#include "forkserver/snapshot/gate.h"

long file_read(const struct call *call);
long file_pread(const struct call *call);
long file_readv(const struct call *call);
long file_write(const struct call *call);
long file_pwrite(const struct call *call);
long file_sync(const struct call *call);
long file_writev(const struct call *call);
long file_lseek(const struct call *call);
long file_fstat(const struct call *call);
long file_getdents(const struct call *call);
long file_fadvise(const struct call *call);
long file_poll(const struct call *call);
long file_ioctl(const struct call *call);
long file_fcntl(const struct call *call);
long file_dup(const struct call *call);
long file_dup2_or_dup3(const struct call *call);
long file_close(const struct call *call);
long file_close_range(const struct call *call);
