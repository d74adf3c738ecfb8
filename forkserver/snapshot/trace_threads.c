#include "forkserver/snapshot/trace_threads.h"

#include "forkserver/shim.h"
#include "forkserver/snapshot/thread_calls.h"
#include "forkserver/snapshot/threads.h"
#include "forkserver/snapshot/timeline.h"

enum {
	TICK_NS = 1000 * 1000,
	SIGNAL_STACK_BYTES = 256 << 10,
	/* A thread that is always busy must not put the snapshot off for ever. */
	MAX_SETTLING_TURNS = 64,
};

static uint8_t signal_stack[SIGNAL_STACK_BYTES];
static int timer;

void trace_threads_start(ucontext_t *context, uint64_t mask)
{
	struct thread_signals *signals = signals_of_thread();
	signals->mask = mask;
	/* The stacks of a runtime's own threads may be too small for a signal's frame. */
	context->uc_stack = (stack_t){ .ss_sp = signal_stack, .ss_size = sizeof signal_stack };
	struct kernel_sigaction action;
	sys_sigaction(SIGSYS, NULL, &action);
	action.flags |= SA_ONSTACK;
	*(uint64_t *)&context->uc_sigmask =
		~(signal_bit(SIGSYS) | signal_bit(SIGSEGV) | signal_bit(SIGBUS) |
	          signal_bit(SIGILL) | signal_bit(SIGFPE) | signal_bit(SIGTRAP));

	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGSYS };
	const struct itimerspec ticks = { { 0, TICK_NS }, { 0, TICK_NS } };
	if (sys(SYS_sigaltstack, &context->uc_stack, &signals->stack) ||
	    sys_sigaction(SIGSYS, &action, NULL) ||
	    sys(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) ||
	    sys(SYS_timer_settime, timer, 0, &ticks, NULL))
		shim_refuse(SHIM_REFUSAL_THREADS);
}

/* The frames there would be written over by the next thread's. */
static bool is_in_a_handler(const ucontext_t *context)
{
	return (uintptr_t)context->uc_mcontext.gregs[REG_RSP] - (uintptr_t)signal_stack <
	       sizeof signal_stack;
}

void trace_threads_tick(ucontext_t *context)
{
	if (threads_exist() && !is_in_a_handler(context) && !gate_is_in_shim(context))
		threads_preempt(context);
}

/* Which argument is a time limit in milliseconds; 0 if none is. The kernel keeps other limits up to
 * date by itself, or the call waits for a signal. */
static size_t limit_argument(long number)
{
	return number == SYS_poll                                      ? 2
	       : number == SYS_epoll_wait || number == SYS_epoll_pwait ? 3
	                                                               : 0;
}

static void poll_again(const struct call *call, ucontext_t *context, uint64_t deadline_ns)
{
	int limit_ms =
		limit_argument(call->number) ? (int)call->args[limit_argument(call->number)] : -1;
	if (!deadline_ns)
		deadline_ns = limit_ms < 0 ? THREAD_NEVER
		                           : timeline_now_ns() + (uint64_t)limit_ms * 1000000;
	context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_INSTRUCTION_BYTES;
	threads_leave(THREAD_POLLING, deadline_ns, 0);
}

static long pass_beside_threads(const struct call *call, ucontext_t *context,
                                long (*pass)(const struct call *call, ucontext_t *context))
{
	struct call real = *call;
	switch (call->number) {
	case SYS_tgkill:
	case SYS_tkill:
		/* Runtimes send this one to hurry a thread, and it may come late in any case. */
		if ((int)call->args[call->number == SYS_tgkill ? 2 : 1] == SIGURG)
			return 0;
		shim_refuse(SHIM_REFUSAL_THREADS);
	case SYS_execve:
	case SYS_fork:
	case SYS_vfork:
		shim_refuse(SHIM_REFUSAL_THREADS);
	case SYS_sched_getaffinity:
	case SYS_sched_getparam:
	case SYS_sched_getscheduler:
		real.args[0] = threads_is_stand_in(call->args[0]) ? 0 : call->args[0];
		return call_kernel(&real);
	default:
		return pass(call, context);
	}
}

void trace_threads_call(const struct call *call, ucontext_t *context,
                        long (*pass)(const struct call *call, ucontext_t *context))
{
	uint64_t deadline_ns = 0; /* of an earlier try at this call */
	if (threads_exist()) {
		deadline_ns = threads_current()->deadline_ns;
		threads_current()->deadline_ns = 0;
	}
	call_handler *handler = thread_handler_for(call->number);
	long result = handler ? handler(call) : pass_beside_threads(call, context, pass);
	if (result == -EINTR)
		poll_again(call, context, deadline_ns);
	else
		context->uc_mcontext.gregs[REG_RAX] = result;
	if (!threads_must_switch())
		return;
	if (is_in_a_handler(context))
		shim_refuse(SHIM_REFUSAL_THREADS);
	threads_switch(context);
}

bool trace_threads_settle(ucontext_t *context)
{
	static int turns;
	if (is_in_a_handler(context))
		shim_refuse(SHIM_REFUSAL_THREADS);
	if (turns < MAX_SETTLING_TURNS && threads_have_work(turns == 0)) {
		turns++;
		context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_INSTRUCTION_BYTES;
		threads_switch(context);
		return false;
	}
	sys(SYS_timer_delete, timer);
	timeline_stop();
	return true;
}
