#include "forkserver/server.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "forkserver/arguments.h"
#include "forkserver/identity.h"
#include "forkserver/inspect.h"
#include "forkserver/observe/observe.h"
#include "forkserver/original.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/overlay.h"
#include "forkserver/snapshot/worker.h"

static const uint64_t every_signal = UINT64_MAX;

static void become_server(void)
{
	original_set_aside();
	/* A run's orphans then come here, where they are noticed. */
	sys(SYS_prctl, PR_SET_CHILD_SUBREAPER, 1);
	observe_init();
	sys(SYS_close, SHIM_FD_PLAN);
	sys(SYS_close, SHIM_FD_LOADER);
	sys(SYS_close, SHIM_FD_SHARED);
	sys(SYS_close, SHIM_FD_LIBRARY);
}

static void become_target(void)
{
	identity_renew();
	sys(SYS_close, SHIM_FD_COMMANDS);
	sys(SYS_close, SHIM_FD_REPLIES);
	arguments_deliver(&shim_shared->runs[0]);
	original_give_back();
	observe_start_forked_run();
}

/* Not libc's fork: the target may be stopped inside libc, holding locks that it would reset. */
static long fork_process(void)
{
#ifdef __s390__
	long child = sys(SYS_clone, 0, SIGCHLD);
#else
	long child = sys(SYS_clone, SIGCHLD, 0);
#endif
	if (child < 0)
		shim_refuse(SHIM_REFUSAL_RESOURCES);
	return child;
}

static int wait_for(long child)
{
	int status = 0;
	while (sys(SYS_wait4, child, &status, 0, NULL) == -EINTR)
		;
	return status;
}

/* A run that signals the server means itself, by an id that it saved before the snapshot, or its
 * whole group. Only a fresh process gets that right, and the controller turns to one when the
 * server ends. */
static int wait_for_run(long child)
{
	int status = 0;
	uint64_t pending = 0;
	do {
		long signal =
			sys(SYS_rt_sigtimedwait, &every_signal, NULL, NULL, KERNEL_SIGSET_BYTES);
		if (signal > 0 && signal != SIGCHLD)
			sys_exit(0);
	} while (sys(SYS_wait4, child, &status, WNOHANG, NULL) == 0);
	sys(SYS_rt_sigpending, &pending, KERNEL_SIGSET_BYTES);
	if (pending & ~signal_bit(SIGCHLD))
		sys_exit(0);
	return status;
}

static bool has_living_kin(void)
{
	long reaped;
	do
		reaped = sys(SYS_wait4, -1, NULL, WNOHANG | __WALL, NULL);
	while (reaped > 0);
	return reaped == 0;
}

/* A child shares these with the server, so each run would start where the last one stopped. */
static void rewind_files(void)
{
	for (size_t i = 0; i < inventory.file_count; i++) {
		const struct open_file *file = &inventory.files[i];
		if (file->offset >= 0)
			sys(SYS_lseek, file->fd, file->offset, SEEK_SET);
		sys(SYS_fcntl, file->fd, F_SETFL, file->flags);
	}
}

static bool serve_forks(void)
{
	shim_reply(SHIM_READY, 0);
	for (;;) {
		struct shim_command command = shim_await_command();
		observe_catch_up();
		long child = fork_process();
		if (child == 0) {
			become_target();
			return command.trickle;
		}
		int status = wait_for_run(child);
		rewind_files();
		shim_reply(has_living_kin() ? SHIM_RUN_LEFT_KIN : SHIM_RUN_ENDED, status);
	}
}

static _Noreturn void serve_workers(const ucontext_t *stopped)
{
	for (;;) {
		observe_catch_up();
		long worker = fork_process();
		if (worker == 0)
			worker_run(stopped);
		shim_reply(SHIM_WORKER_GONE, wait_for(worker));
		/* A batch that was sent to the old worker must not reach the new one. */
		while (shim_await_command().end != 0)
			;
	}
}

bool server_run(const ucontext_t *stopped)
{
	enum shim_refusal refusal = inspect_process();
	if (refusal)
		shim_refuse(refusal);
	if (shim_shared->setup.role == SHIM_ROLE_FORK)
		identity_init();
	else if (!overlay_init())
		shim_refuse(SHIM_REFUSAL_FILES);
	become_server();
	if (shim_shared->setup.role == SHIM_ROLE_PERSISTENT)
		serve_workers(stopped);
	return serve_forks();
}
