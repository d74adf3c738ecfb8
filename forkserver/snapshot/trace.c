/* trace.c: watch the target's system calls while the kernel carries them out, to stop it at its
 * input or to trickle that input. */
#include "forkserver/snapshot/trace.h"

#include <sched.h>
#include <unistd.h>

#include "forkserver/inspect.h"
#include "forkserver/observe/clock.h"
#include "forkserver/observe/observe.h"
#include "forkserver/server.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/touch.h"

const ucontext_t *trace_snapshot;

static bool trickling;

/* A trap with SIGSYS blocked or handled elsewhere would kill the target, so its wishes about that
 * signal are put off until tracing ends. */
static struct {
	struct kernel_sigaction action;
	bool blocked;
	uint64_t blocked_in_handlers; /* a bit for each signal whose handler blocks it */
} wished;

static uint64_t *mask_after_return(ucontext_t *context)
{
	return (uint64_t *)&context->uc_sigmask;
}

static void set_mask(uint64_t mask)
{
	sys(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, KERNEL_SIGSET_BYTES);
}

/* Takes SIGSYS out of the mask that is in force, and returns that mask. */
static uint64_t keep_sigsys_unblocked(void)
{
	uint64_t sigsys = signal_bit(SIGSYS);
	uint64_t mask;
	sys(SYS_rt_sigprocmask, SIG_UNBLOCK, &sigsys, &mask, KERNEL_SIGSET_BYTES);
	wished.blocked = mask & sigsys;
	return mask & ~sigsys;
}

/* Changes whether a signal's handler blocks SIGSYS, and returns whether it did. */
static bool block_sigsys_in_handler(long signal, bool blocked)
{
	struct kernel_sigaction action;
	if (signal == SIGSYS || sys_sigaction(signal, NULL, &action))
		return false;
	bool was_blocked = action.mask & signal_bit(SIGSYS);
	if (was_blocked != blocked) {
		action.mask ^= signal_bit(SIGSYS);
		sys_sigaction(signal, &action, NULL);
	}
	return was_blocked;
}

static void put_off_handler_mask(long signal)
{
	wished.blocked_in_handlers &= ~signal_bit(signal);
	if (block_sigsys_in_handler(signal, false))
		wished.blocked_in_handlers |= signal_bit(signal);
}

static void grant_handler_mask(long signal)
{
	if (wished.blocked_in_handlers & signal_bit(signal))
		block_sigsys_in_handler(signal, true);
}

static long pass_sigaction(const struct call *call)
{
	long signal = (int)call->args[0];
	if (signal < 1 || signal > KERNEL_SIGNALS)
		return -EINVAL;
	if (signal == SIGSYS) {
		struct kernel_sigaction old = wished.action;
		if (call->args[1])
			wished.action = *(const struct kernel_sigaction *)call->args[1];
		if (call->args[2])
			*(struct kernel_sigaction *)call->args[2] = old;
		return 0;
	}
	grant_handler_mask(signal);
	long result = call_kernel(call);
	put_off_handler_mask(signal);
	return result;
}

static long pass_sigprocmask(const struct call *call, ucontext_t *context)
{
	if (wished.blocked)
		set_mask(*mask_after_return(context) | signal_bit(SIGSYS));
	long result = call_kernel(call);
	*mask_after_return(context) = keep_sigsys_unblocked();
	return result;
}

/* sigsuspend runs handlers under the mask that it is given. */
static long pass_sigsuspend(const struct call *call)
{
	uint64_t mask = *(const uint64_t *)call->args[0] & ~signal_bit(SIGSYS);
	return sys(SYS_rt_sigsuspend, &mask, call->args[1]);
}

static void stop_tracing(ucontext_t *context)
{
	gate_dispatch(false);
	sys_sigaction(SIGSYS, &wished.action, NULL);
	for (long signal = 1; signal <= KERNEL_SIGNALS; signal++)
		grant_handler_mask(signal);
	if (wished.blocked)
		*mask_after_return(context) |= signal_bit(SIGSYS);
}

static void repeat_call(ucontext_t *context)
{
	context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_INSTRUCTION_BYTES;
}

static bool is_shim_fd(long fd)
{
	return !trickling && (int)fd >= SHIM_FD_FIRST && (int)fd <= SHIM_FD_LIBRARY;
}

static long pass_close_range(const struct call *call)
{
	unsigned first = (unsigned)call->args[0];
	unsigned last = (unsigned)call->args[1];
	if (trickling || last < SHIM_FD_FIRST || first > SHIM_FD_LIBRARY)
		return call_kernel(call);
	long result = 0;
	if (first < SHIM_FD_FIRST)
		result = sys(SYS_close_range, first, SHIM_FD_FIRST - 1, call->args[2]);
	if (result == 0 && last > SHIM_FD_LIBRARY)
		result = sys(SYS_close_range, SHIM_FD_LIBRARY + 1, last, call->args[2]);
	return result;
}

static long pass_execve(const struct call *call)
{
	char *const *environment = (char *const *)call->args[2];
	if (trickling)
		shim_shared->runs[0].read_extent = SHIM_EXTENT_UNKNOWN;
	else if (!(environment = shim_environment(environment)))
		shim_refuse(SHIM_REFUSAL_RESOURCES);
	return sys(SYS_execve, call->args[0], call->args[1], environment);
}

static long pass(const struct call *call, ucontext_t *context)
{
	long result;
	switch (call->number) {
	case SYS_rt_sigaction:
		return pass_sigaction(call);
	case SYS_rt_sigprocmask:
		return pass_sigprocmask(call, context);
	case SYS_rt_sigsuspend:
		return pass_sigsuspend(call);
	case SYS_sigaltstack:
		/* Returning from this handler would bring the old stack back. */
		result = call_kernel(call);
		sys(SYS_sigaltstack, NULL, &context->uc_stack);
		return result;
	case SYS_execve:
		return pass_execve(call);
	case SYS_close_range:
		return pass_close_range(call);
	case SYS_close:
	case SYS_fcntl:
		return is_shim_fd(call->args[0]) ? -EBADF : call_kernel(call);
	case SYS_dup2:
	case SYS_dup3:
		if (is_shim_fd(call->args[1]))
			shim_refuse(SHIM_REFUSAL_DESCRIPTOR);
		return call_kernel(call);
	default:
		return call_kernel(call);
	}
}

static long trickle(const struct call *call)
{
	struct shim_run *run = &shim_shared->runs[0];
	uint32_t extent = run->input.size + 1;
	long result;
	if (call->number == SYS_read && call->args[2] != 0) {
		long offset = sys(SYS_lseek, call->args[0], 0, SEEK_CUR);
		result = sys(SYS_read, call->args[0], call->args[1],
		             offset < run->trickled ? 1 : call->args[2]);
		extent = result > 0 ? (uint32_t)(offset + result) : extent;
	} else {
		result = call_kernel(call);
	}
	if (extent > run->read_extent)
		run->read_extent = extent;
	return result;
}

static bool is_snapshot_point(const struct call *call)
{
	switch (shim_shared->setup.point) {
	case SHIM_POINT_FIRST_TOUCH:
		return touch_of(call) != TOUCH_NONE;
	case SHIM_POINT_FIRST_READ:
		return touch_of(call) == TOUCH_READ;
	default:
		return true;
	}
}

static void serve_from(ucontext_t *context)
{
	stop_tracing(context);
	clock_unpin();
	trace_snapshot = context;
	bool trickles = server_run();
	*mask_after_return(context) &= ~observe_needed_signals();
	if (trickles) {
		set_mask(*mask_after_return(context));
		trace_trickle();
		*mask_after_return(context) &= ~signal_bit(SIGSYS);
	}
	repeat_call(context);
}

static bool makes_thread(const struct call *call)
{
	if (call->number == SYS_clone3)
		return *(const uint64_t *)call->args[0] & CLONE_THREAD;
	return call->number == SYS_clone && (call->args[0] & CLONE_THREAD);
}

/* A child may get another stack, or borrow this one, so the call is made after this handler has
 * returned. Dispatch does not pass to children. */
static void pass_clone(const struct call *call, ucontext_t *context)
{
	greg_t *registers = context->uc_mcontext.gregs;
	if (!makes_thread(call)) {
		gate_native_return = (uintptr_t)registers[REG_RIP];
		registers[REG_RIP] = (greg_t)gate_native;
		return;
	}
	if (!trickling)
		shim_refuse(SHIM_REFUSAL_THREADS);
	shim_shared->runs[0].read_extent = SHIM_EXTENT_UNKNOWN;
	stop_tracing(context);
	repeat_call(context);
}

static void on_call(int signal, siginfo_t *info, void *opaque)
{
	(void)signal, (void)info;
	ucontext_t *context = opaque;
	greg_t *registers = context->uc_mcontext.gregs;
	struct call call = call_in(registers);

	if (!trickling && is_snapshot_point(&call))
		serve_from(context);
	else if (call.number == SYS_rt_sigreturn)
		registers[REG_RIP] = (greg_t)gate_sigreturn;
	else if (call.number == SYS_clone || call.number == SYS_clone3 || call.number == SYS_fork ||
	         call.number == SYS_vfork)
		pass_clone(&call, context);
	else if (trickling && touch_of(&call) == TOUCH_READ)
		registers[REG_RAX] = trickle(&call);
	else
		registers[REG_RAX] = pass(&call, context);
}

static bool start_tracing(void)
{
	if (!gate_dispatch(true))
		return false;
	gate_handle(SIGSYS, on_call, 0, &wished.action);
	for (long signal = 1; signal <= KERNEL_SIGNALS; signal++)
		put_off_handler_mask(signal);
	keep_sigsys_unblocked();
	return true;
}

bool trace_to_snapshot(void)
{
	if (!start_tracing())
		return false;
	clock_pin();
	if (shim_shared->setup.point == SHIM_POINT_BEFORE_MAIN)
		gate_knock();
	return true;
}

void trace_trickle(void)
{
	trickling = true;
	if (start_tracing())
		shim_shared->runs[0].read_extent = 0;
}
