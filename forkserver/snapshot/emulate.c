#include "forkserver/snapshot/emulate.h"

#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/utsname.h>

#include "forkserver/original.h"
#include "forkserver/snapshot/change_calls.h"
#include "forkserver/snapshot/file_calls.h"
#include "forkserver/snapshot/mappings.h"
#include "forkserver/snapshot/memory_calls.h"
#include "forkserver/snapshot/path_calls.h"
#include "forkserver/snapshot/signals.h"
#include "forkserver/snapshot/thread_calls.h"
#include "forkserver/snapshot/threads.h"
#include "forkserver/snapshot/worker_exits.h"

enum {
	CALL_NUMBERS = SYS_faccessat2 + 1,
	MAX_ANSWER_BYTES = 1 << 20,
};

/* The kernel fails on a protected page, where a write from here opens it. */
static void open_for_kernel(long address, size_t size)
{
	if (size > MAX_ANSWER_BYTES)
		worker_defer_run();
	uintptr_t start = (uintptr_t)address;
	for (uintptr_t at = start; start && at < start + size; at = page_floor(at) + PAGE_BYTES)
		*(volatile char *)at = *(volatile char *)at;
}

/* A question that changes nothing but the memory that takes its answer. */
static long ask_kernel(const struct call *call)
{
	const long *args = call->args;
	switch (call->number) {
	case SYS_getcwd:
		open_for_kernel(args[0], (size_t)args[1]);
		break;
	case SYS_sched_getaffinity:
		open_for_kernel(args[2], (size_t)args[1]);
		return sys(SYS_sched_getaffinity, threads_is_stand_in(args[0]) ? 0 : args[0],
		           args[1], args[2]);
	case SYS_clock_getres:
		/* Such a clock is named by a descriptor or a thread, and those are stand-ins. */
		if ((int)args[0] < 0)
			worker_defer_run();
		open_for_kernel(args[1], sizeof(struct timespec));
		break;
	case SYS_time:
		open_for_kernel(args[0], sizeof(time_t));
		break;
	case SYS_times:
		open_for_kernel(args[0], sizeof(struct tms));
		break;
	case SYS_getrusage:
		open_for_kernel(args[1], sizeof(struct rusage));
		break;
	case SYS_getrlimit:
		open_for_kernel(args[1], sizeof(struct rlimit));
		break;
	case SYS_prlimit64:
		if (args[2])
			worker_defer_run();
		open_for_kernel(args[3], sizeof(struct rlimit));
		break;
	case SYS_getgroups:
		open_for_kernel(args[1], (unsigned)args[0] * sizeof(gid_t));
		break;
	case SYS_getresuid:
	case SYS_getresgid:
		for (int id = 0; id < 3; id++)
			open_for_kernel(args[id], sizeof(uid_t));
		break;
	case SYS_sysinfo:
		open_for_kernel(args[0], sizeof(struct sysinfo));
		break;
	case SYS_uname:
		open_for_kernel(args[0], sizeof(struct utsname));
		break;
	default:
		break;
	}
	return call_kernel(call);
}

/* A question whose answer stays the same for the life of the worker. */
static long ask_kernel_once(const struct call *call)
{
	static struct {
		bool known;
		long value;
	} answers[CALL_NUMBERS];

	if (!answers[call->number].known) {
		answers[call->number].value = call_kernel(call);
		answers[call->number].known = true;
	}
	return answers[call->number].value;
}

/* A worker sends no signal, so it can keep the ids that the target and its
 * libc saw before the snapshot. */
static long tell_id(const struct call *call)
{
	return call->number == SYS_getppid ? original_parent_id() : original_process_id();
}

/* malloc asks for some in every run. Each run gets other bytes, but they are no secret. */
static long make_random(const struct call *call)
{
	static uint64_t state;
	size_t size = (size_t)call->args[1];
	unsigned source = (unsigned)call->args[2] & ~(unsigned)GRND_NONBLOCK;
	if (size > MAX_ANSWER_BYTES || !sys_is_user_range((void *)call->args[0], size) ||
	    (source != 0 && source != GRND_RANDOM && source != GRND_INSECURE))
		worker_defer_run();
	if (!state)
		sys(SYS_getrandom, &state, sizeof state, 0);
	for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
		state ^= state << 13;
		state ^= state >> 7;
		state ^= state << 17;
		memcpy((char *)call->args[0] + done, &state,
		       size - done < sizeof state ? size - done : sizeof state);
	}
	return (long)size;
}

/* libc tries a socket for every look-up of a user's name, and confinement refuses it. */
static long try_socket(const struct call *call)
{
	long fd = call_kernel(call);
	if (fd < 0)
		return fd;
	sys(SYS_close, fd);
	worker_defer_run();
}

/* Runtimes name their threads. Any way of reading a name back is deferred. */
static long give_name(const struct call *call)
{
	if ((int)call->args[0] != PR_SET_NAME)
		worker_defer_run();
	(void)*(const volatile char *)call->args[1];
	return 0;
}

static long exit_run(const struct call *call)
{
	worker_exit_run((int)call->args[0]);
}

static call_handler *const handlers[CALL_NUMBERS] = {
	[SYS_read] = file_read,
	[SYS_pread64] = file_pread,
	[SYS_readv] = file_readv,
	[SYS_write] = file_write,
	[SYS_pwrite64] = file_pwrite,
	[SYS_fsync] = file_sync,
	[SYS_fdatasync] = file_sync,
	[SYS_writev] = file_writev,
	[SYS_lseek] = file_lseek,
	[SYS_fstat] = file_fstat,
	[SYS_getdents64] = file_getdents,
	[SYS_fadvise64] = file_fadvise,
	[SYS_poll] = file_poll,
	[SYS_ioctl] = file_ioctl,
	[SYS_fcntl] = file_fcntl,
	[SYS_dup] = file_dup,
	[SYS_dup2] = file_dup2_or_dup3,
	[SYS_dup3] = file_dup2_or_dup3,
	[SYS_close] = file_close,
	[SYS_close_range] = file_close_range,

	[SYS_open] = path_open,
	[SYS_creat] = path_creat,
	[SYS_openat] = path_openat,
	[SYS_stat] = path_stat_or_lstat,
	[SYS_lstat] = path_stat_or_lstat,
	[SYS_newfstatat] = path_fstatat,
	[SYS_statx] = path_statx,
	[SYS_access] = path_access,
	[SYS_faccessat] = path_faccessat,
	[SYS_faccessat2] = path_faccessat,
	[SYS_readlink] = path_readlink,
	[SYS_readlinkat] = path_readlinkat,
	[SYS_statfs] = path_statfs,

	[SYS_umask] = change_umask,
	[SYS_unlink] = change_unlink,
	[SYS_unlinkat] = change_unlink,
	[SYS_mkdir] = path_mkdir,
	[SYS_mkdirat] = path_mkdir,
	[SYS_rename] = change_rename,
	[SYS_renameat] = change_rename,
	[SYS_renameat2] = change_rename,
	[SYS_ftruncate] = change_truncate,
	[SYS_chmod] = change_attributes,
	[SYS_fchmod] = change_attributes,
	[SYS_fchmodat] = change_attributes,
	[SYS_chown] = change_attributes,
	[SYS_fchown] = change_attributes,
	[SYS_fchownat] = change_attributes,
	[SYS_utimensat] = change_attributes,

	[SYS_brk] = mappings_brk,
	[SYS_mmap] = memory_mmap,
	[SYS_munmap] = mappings_munmap,
	[SYS_mremap] = memory_mremap,
	[SYS_mprotect] = memory_mprotect,
	[SYS_madvise] = memory_madvise,

	[SYS_rt_sigaction] = signals_sigaction,
	[SYS_alarm] = signals_alarm,
	[SYS_timer_delete] = signals_timer_delete,

	[SYS_getcwd] = ask_kernel,
	[SYS_getrandom] = make_random,
	[SYS_sched_getaffinity] = ask_kernel,
	[SYS_clock_getres] = ask_kernel,
	[SYS_time] = ask_kernel,
	[SYS_times] = ask_kernel,
	[SYS_getrusage] = ask_kernel,
	[SYS_getrlimit] = ask_kernel,
	[SYS_prlimit64] = ask_kernel,
	[SYS_sysinfo] = ask_kernel,
	[SYS_uname] = ask_kernel,
	[SYS_getgroups] = ask_kernel,
	[SYS_getresuid] = ask_kernel,
	[SYS_getresgid] = ask_kernel,
	[SYS_getpgid] = ask_kernel,
	[SYS_getsid] = ask_kernel,
	[SYS_getpriority] = ask_kernel,
	[SYS_wait4] = ask_kernel, /* a worker has no child */

	[SYS_getpid] = tell_id,
	[SYS_getppid] = tell_id,
	[SYS_getpgrp] = ask_kernel_once,
	[SYS_getuid] = ask_kernel_once,
	[SYS_geteuid] = ask_kernel_once,
	[SYS_getgid] = ask_kernel_once,
	[SYS_getegid] = ask_kernel_once,

	[SYS_prctl] = give_name,
	[SYS_socket] = try_socket,
	[SYS_exit_group] = exit_run,
};

long emulate_call(const struct call *call)
{
	call_handler *handler =
		(unsigned long)call->number < CALL_NUMBERS ? handlers[call->number] : NULL;
	if (!handler && !(handler = thread_handler_for(call->number)))
		worker_defer_run();
	return handler(call);
}
