/* change_calls.h: system calls that make, rename or remove files, carried out in the overlay. Each
 * may defer the run. */
#pragma once
#include "forkserver/snapshot/gate.h"

/* As open, for a name that overlay_name_of has given. */
long change_open(const char *path, const char *name, long flags, long mode);

/* Likewise with O_TMPFILE. */
long change_open_nameless(const char *path, long flags, long mode);

long change_unlink(const struct call *call);
long change_rename(const struct call *call);
long change_truncate(const struct call *call);
long change_attributes(const struct call *call);

/* The mask is only remembered, until change_restore_umask. */
long change_umask(const struct call *call);
void change_restore_umask(void);
