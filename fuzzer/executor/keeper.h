/* keeper.h: the process that starts the target and outlives it.
 *
 * A keeper adopts every orphan of the target, and kills them all when the target ends. It is not in
 * the controller's session, so when the controller dies, even by SIGKILL, it is there to do the
 * same and to remove the scratch folder. */
#pragma once
#include "executor/confine.h"
#include "executor/target.h"
#include "forkserver/protocol.h"

enum {
	KEEPER_SHIM_FDS = SHIM_FD_LIBRARY - SHIM_FD_FIRST + 1
};

/* What every run of one target shares. */
struct launch {
	struct scratch scratch;
	struct target target;
	struct confinement confinement;
	int plan_fd;     /* -1 unless the target is to be observed */
	bool pins_clock; /* in servers that start from now on */
	const volatile sig_atomic_t *interrupted;
};

struct keeper_setup {
	const struct launch *launch;
	int channel_fd; /* a socket that keeps message boundaries */
	int output_fds[CAPTURE_STREAMS];
	const int
		*shim_fds; /* to become SHIM_FD_FIRST and so on, unless -1; NULL for a plain run */
};

enum keeper_command {
	KEEPER_START,
	KEEPER_START_TRACED, /* and report the crash site */
	KEEPER_KILL,         /* does nothing if the target has ended */
	KEEPER_QUIT,
};

/* Sent once for each start, when the target and all its descendants are gone. */
struct keeper_report {
	int start_errno; /* non-zero if it never ran */
	int wait_status;
	off_t stdin_offset;
	struct crash_site site;
};

/* Call in a fresh fork of the controller. */
_Noreturn void keeper_run(const struct keeper_setup *setup);
