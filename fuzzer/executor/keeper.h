/* keeper.h: the process that starts the target and outlives it.
 *
 * A keeper adopts every orphan of the target, and kills them all when the target ends. It is not in
 * the controller's session, so when the controller dies, even by SIGKILL, it is there to do the
 * same and to remove the scratch folder. */
#pragma once
#include "executor/confine.h"
#include "executor/crash_watch.h"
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
	int plan_fd;          /* -1 unless the target is to be observed */
	bool pins_clock;      /* in servers that start from now on */
	char *guard_path;     /* NULL if the guarding allocator cannot be used */
	enum tracing tracing; /* of the runs that give verdicts */
	struct kin_record {
		/* Runs whose first process left others behind, which then did or did not end. */
		uint64_t ended;
		uint64_t lingered;
		bool does_the_work; /* the first process only ever starts another, and exits */
	} kin;
	struct waiting_record {
		enum waiting meaning; /* as far as it is known */
		uint32_t full_timeout_ms;
		bool is_settled;    /* so that no run can change it */
		bool was_mentioned; /* that it counts as a hang */
	} waiting;
	bool is_on_trial;
	const struct executor_options *options;
	const volatile sig_atomic_t *interrupted;
};

struct keeper_setup {
	const struct launch *launch;
	int channel_fd; /* a socket that keeps message boundaries */
	int output_fds[CAPTURE_STREAMS];
	struct crash_notes *notes; /* in shared memory */
	const int
		*shim_fds; /* to become SHIM_FD_FIRST and so on, unless -1; NULL for a plain run */
};

#define KEEPER_WAITS_FOR_EVER UINT32_MAX

struct keeper_command {
	enum {
		KEEPER_QUIT,
		KEEPER_START,
		KEEPER_KILL, /* does nothing if the target has ended */
	} kind;
	enum tracing tracing;
	uint32_t kin_patience_ms; /* how long other processes may go on once the first has ended */
	struct run_setting setting;
};

/* Sent once for each start, when the target and all its descendants are gone. */
struct keeper_report {
	int start_errno; /* non-zero if it never ran */
	bool was_killed; /* the first process, on command */
	int wait_status;
	enum {
		KIN_NONE,
		KIN_ENDED,
		KIN_LINGERED, /* and were killed */
	} kin;                /* the processes that outlived the first */
	int kin_status;       /* the last of their wait statuses that was not 0 */
	off_t stdin_offset;
};

/* An exit status, as it is reported. */
static inline int launch_status(const struct launch *launch, int status)
{
	return status == launch->options->ok_status ? 0 : status;
}

/* The limit on memory for a start with this setting, as in confinement_options. */
uint64_t launch_memory_bytes(const struct launch *launch, const struct run_setting *setting);

/* Call in a fresh fork of the controller. */
_Noreturn void keeper_run(const struct keeper_setup *setup);
