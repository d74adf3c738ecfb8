/* trace.c: watch the target's system calls while the kernel carries them out, to stop it at its
 * input or to trickle that input. */
#include "forkserver/snapshot/trace.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "forkserver/host.h"
#include "forkserver/inspect.h"
#include "forkserver/observe/clock.h"
#include "forkserver/observe/observe.h"
#include "forkserver/server.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/image.h"
#include "forkserver/snapshot/thread_calls.h"
#include "forkserver/snapshot/threads.h"
#include "forkserver/snapshot/touch.h"
#include "forkserver/snapshot/trace_threads.h"

enum {
	STREAM_ALLOCATOR_BYTES = 256 /* at least */
};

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
	const char *path = (const char *)call->args[0];
	path = host_is_own_link(path) ? host.program : path;
	if (trickling || !image_needs_loader(path))
		return sys(SYS_execve, path, call->args[1], environment);
	memcpy(shim_shared->setup.program, path, strlen(path) + 1);
	return sys(SYS_execveat, SHIM_FD_LOADER, "", call->args[1], environment, AT_EMPTY_PATH);
}

/* For a call whose path is this argument, and is followed by a buffer if it reads a link. */
static long pass_path(const struct call *call, size_t index, bool reads_link)
{
	struct call real = *call;
	if (!host_is_own_link((const char *)call->args[index]))
		return call_kernel(call);
	real.args[index] = (long)host.program;
	if (!reads_link)
		return call_kernel(&real);
	size_t size = strlen(host.program), room = (size_t)call->args[index + 2];
	size = size < room ? size : room;
	memcpy((void *)call->args[index + 1], host.program, size);
	return (long)size;
}

/* Notes the file, whose words may be tokens of the language. */
static long pass_open(const struct call *call, size_t index)
{
	long fd = pass_path(call, index, false);
	if (trickling || fd < 0 || call->args[index + 1] & (O_ACCMODE | O_DIRECTORY))
		return fd;
	char link[] = "/proc/self/fd/0000000000", *end = link + sizeof "/proc/self/fd/";
	for (long rest = fd; rest >= 10; rest /= 10)
		end++;
	*end = '\0';
	for (long rest = fd; end[-1] != '/'; rest /= 10)
		*--end = (char)('0' + rest % 10);
	uint32_t used = shim_shared->opened_size;
	long room = SHIM_OPENED_BYTES - (long)used;
	long size = sys(SYS_readlink, link, shim_shared->opened + used, room);
	if (size > 0 && size < room) {
		shim_shared->opened[used + size] = '\0';
		shim_shared->opened_size = used + (uint32_t)size + 1;
	}
	return fd;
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
	case SYS_open:
	case SYS_openat:
		return pass_open(call, call->number == SYS_openat);
	case SYS_stat:
	case SYS_readlink:
		return pass_path(call, 0, call->number == SYS_readlink);
	case SYS_newfstatat:
	case SYS_readlinkat:
		return pass_path(call, 1, call->number == SYS_readlinkat);
	case SYS_rseq:
		result = call_kernel(call);
		host.rseq_area = result == 0 ? (uintptr_t)call->args[0] : host.rseq_area;
		return result;
	case SYS_madvise:
		/* Runs are made in copies of this process, which need all its memory. */
		return (int)call->args[2] == MADV_DONTFORK && !trickling ? 0 : call_kernel(call);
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

/* The C library asks a stream's type and block size as it makes the buffer, and not its length.
 * Past that, the heap has been set up too. */
static bool is_sizing_a_buffer(const struct call *call, const greg_t *registers)
{
	return (call->number == SYS_fstat || call->number == SYS_newfstatat) &&
	       host.stream_allocator &&
	       *(const uintptr_t *)registers[REG_RSP] - host.stream_allocator <
	               STREAM_ALLOCATOR_BYTES;
}

static bool is_snapshot_point(const struct call *call, const greg_t *registers)
{
	switch (shim_shared->setup.point) {
	case SHIM_POINT_FIRST_TOUCH:
		return touch_of(call) != TOUCH_NONE && !is_sizing_a_buffer(call, registers);
	case SHIM_POINT_FIRST_READ:
		return touch_of(call) == TOUCH_READ;
	default:
		return true;
	}
}

static void serve_from(ucontext_t *context)
{
	if (threads_exist() && !trace_threads_settle(context))
		return;
	stop_tracing(context);
	clock_unpin();
	bool trickles = server_run(context);
	*mask_after_return(context) &= ~observe_needed_signals();
	if (trickles) {
		set_mask(*mask_after_return(context));
		trace_trickle();
		*mask_after_return(context) &= ~signal_bit(SIGSYS);
	}
	repeat_call(context);
}

/* A child may get another stack, or borrow this one, so the call is made after this handler has
 * returned. Dispatch does not pass to children. */
static void pass_clone(const struct call *call, ucontext_t *context)
{
	greg_t *registers = context->uc_mcontext.gregs;
	if (!thread_is_made_by(call)) {
		gate_native_return = (uintptr_t)registers[REG_RIP];
		registers[REG_RIP] = (greg_t)gate_native;
		return;
	}
	if (shim_shared->setup.role == SHIM_ROLE_PERSISTENT) {
		trace_threads_start(context, *mask_after_return(context) |
		                                     (wished.blocked ? signal_bit(SIGSYS) : 0));
		trace_threads_call(call, context, pass);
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
	(void)signal;
	ucontext_t *context = opaque;
	greg_t *registers = context->uc_mcontext.gregs;
	struct call call = call_in(registers);

	if (info->si_code == SI_TIMER)
		trace_threads_tick(context);
	else if (!trickling && is_snapshot_point(&call, registers))
		serve_from(context);
	else if (call.number == SYS_rt_sigreturn)
		registers[REG_RIP] = (greg_t)gate_sigreturn;
	else if (threads_exist())
		trace_threads_call(&call, context, pass);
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
	if (shim_shared->setup.role == SHIM_ROLE_PERSISTENT && !threads_init())
		shim_refuse(SHIM_REFUSAL_RESOURCES);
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
