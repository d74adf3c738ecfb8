#include "forkserver/snapshot/thread_calls.h"

#include <asm/prctl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/sched.h>
#include <string.h>

#include "forkserver/snapshot/threads.h"
#include "forkserver/snapshot/timeline.h"
#include "forkserver/snapshot/worker_exits.h"

#define SHARES_ALL (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)
#define UNDERSTOOD                                                                 \
	(CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | \
	 CLONE_CHILD_CLEARTID | CLONE_DETACHED)

static struct clone_args arguments_of(const struct call *call)
{
	const long *args = call->args;
	if (call->number == SYS_clone)
		return (struct clone_args){ .flags = (uint32_t)args[0],
			                    .stack = (uint64_t)args[1],
			                    .parent_tid = (uint64_t)args[2],
			                    .child_tid = (uint64_t)args[3],
			                    .tls = (uint64_t)args[4] };
	struct clone_args given = { 0 };
	if ((size_t)args[1] >= CLONE_ARGS_SIZE_VER0)
		memcpy(&given, (const void *)args[0], CLONE_ARGS_SIZE_VER0);
	given.stack += given.stack_size;
	return given;
}

bool thread_is_made_by(const struct call *call)
{
	return (call->number == SYS_clone || call->number == SYS_clone3) &&
	       (arguments_of(call).flags & CLONE_THREAD);
}

static long make_thread(const struct call *call)
{
	struct clone_args given = arguments_of(call);
	if ((given.flags & ~(uint64_t)UNDERSTOOD) != SHARES_ALL || !given.stack)
		worker_defer_run();
	struct thread *thread = threads_add(given.stack);
	if (given.flags & CLONE_SETTLS)
		thread->pointer = given.tls;
	if (given.flags & CLONE_PARENT_SETTID)
		*(int *)given.parent_tid = thread->id;
	if (given.flags & CLONE_CHILD_SETTID)
		*(int *)given.child_tid = thread->id;
	if (given.flags & CLONE_CHILD_CLEARTID)
		thread->id_to_clear = (int *)given.child_tid;
	return thread->id;
}

static struct thread *running_thread(void)
{
	if (!threads_exist())
		worker_defer_run();
	return threads_current();
}

static long end_thread(const struct call *call)
{
	if (!threads_exist() || threads_count() == 1)
		worker_exit_run((int)call->args[0]);
	struct thread *thread = threads_current();
	/* The kernel would hand its robust mutexes on. */
	if (thread->robust_list && *thread->robust_list != thread->robust_list)
		worker_defer_run();
	if (thread->id_to_clear) {
		*thread->id_to_clear = 0;
		threads_wake(thread->id_to_clear, FUTEX_BITSET_MATCH_ANY, 1, NULL, 0);
	}
	threads_leave(THREAD_UNUSED, THREAD_NEVER, 0);
	return 0;
}

static long wait_for_futex(const struct call *call, uint32_t bits, bool is_absolute)
{
	const int *futex = (const int *)call->args[0];
	const struct timespec *time = (const struct timespec *)call->args[3];
	long clock = call->args[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
	uint64_t deadline_ns = time ? timeline_deadline_ns(time, is_absolute, clock) : THREAD_NEVER;
	if (*futex != (int)call->args[2])
		return -EAGAIN;
	struct thread *thread = running_thread();
	thread->futex = futex;
	thread->futex_bits = bits;
	threads_leave(THREAD_WAITING, deadline_ns, -ETIMEDOUT);
	return 0;
}

static long use_futex(const struct call *call)
{
	const int *futex = (const int *)call->args[0];
	int operation = (int)call->args[1] & ~FUTEX_PRIVATE_FLAG;
	int count = (int)call->args[2], moved_count = (int)call->args[3];
	bool has_bits = (operation & FUTEX_CMD_MASK) >= FUTEX_WAIT_BITSET;
	uint32_t bits = has_bits ? (uint32_t)call->args[5] : FUTEX_BITSET_MATCH_ANY;
	if (!futex || (uintptr_t)futex % sizeof *futex != 0 ||
	    !sys_is_user_range(futex, sizeof *futex) || bits == 0)
		worker_defer_run();
	/* For a shared one, the kernel looks the page up. */
	if (!(call->args[1] & FUTEX_PRIVATE_FLAG))
		(void)*(const volatile int *)futex;
	switch (operation) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME:
		return wait_for_futex(call, bits, has_bits);
	case FUTEX_WAKE:
	case FUTEX_WAKE_BITSET:
		return threads_wake(futex, bits, count > 0 ? count : 1, NULL, 0);
	case FUTEX_CMP_REQUEUE:
	case FUTEX_REQUEUE:
		if (count < 0 || moved_count < 0)
			return -EINVAL;
		if (operation == FUTEX_CMP_REQUEUE && *futex != (int)call->args[5])
			return -EAGAIN;
		return threads_wake(futex, bits, count, (const int *)call->args[4], moved_count);
	default:
		worker_defer_run();
	}
}

static long go_to_sleep(const struct call *call)
{
	bool names_clock = call->number == SYS_clock_nanosleep;
	running_thread();
	threads_leave(THREAD_WAITING,
	              timeline_deadline_ns((const struct timespec *)call->args[names_clock ? 2 : 0],
	                                   names_clock && (call->args[1] & TIMER_ABSTIME),
	                                   names_clock ? call->args[0] : CLOCK_MONOTONIC),
	              0);
	return 0;
}

static long yield(const struct call *call)
{
	(void)call;
	if (threads_exist())
		threads_leave(THREAD_READY, 0, 0);
	return 0;
}

static long tell_id(const struct call *call)
{
	(void)call;
	return threads_own_id();
}

static long set_id_address(const struct call *call)
{
	running_thread()->id_to_clear = (int *)call->args[0];
	return threads_own_id();
}

static long set_robust_list(const struct call *call)
{
	running_thread()->robust_list = (void *const *)call->args[0];
	return 0;
}

/* libc insists on success. The area goes on saying that no processor is known, so its users take
 * their slow paths. */
static long register_sequences(const struct call *call)
{
	(void)call;
	running_thread();
	return 0;
}

static long set_pointer(const struct call *call)
{
	if ((int)call->args[0] != ARCH_SET_FS || !sys_is_user_range((void *)call->args[1], 1))
		worker_defer_run();
	threads_set_pointer((uintptr_t)call->args[1]);
	return 0;
}

call_handler *thread_handler_for(long number)
{
	switch (number) {
	case SYS_clone:
	case SYS_clone3:
		return make_thread;
	case SYS_exit:
		return end_thread;
	case SYS_futex:
		return use_futex;
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
		return go_to_sleep;
	case SYS_sched_yield:
		return yield;
	case SYS_gettid:
		return tell_id;
	case SYS_set_tid_address:
		return set_id_address;
	case SYS_set_robust_list:
		return set_robust_list;
	case SYS_rseq:
		return register_sequences;
	case SYS_arch_prctl:
		return set_pointer;
	case SYS_clock_gettime:
		return timeline_clock_gettime;
	case SYS_gettimeofday:
		return timeline_gettimeofday;
	case SYS_rt_sigprocmask:
		return signals_sigprocmask;
	case SYS_sigaltstack:
		return signals_sigaltstack;
	default:
		return NULL;
	}
}
