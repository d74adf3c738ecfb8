#include "forkserver/snapshot/signals.h"

#include "forkserver/inspect.h"
#include "forkserver/original.h"
#include "forkserver/snapshot/worker_exits.h"

/* The kernel drops the rest. The last two, SA_RESTORER and SA_EXPOSE_TAGBITS, libc does not name.
 */
#define KNOWN_ACTION_FLAGS                                                                 \
	(SA_NOCLDSTOP | SA_NOCLDWAIT | SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | \
	 SA_RESETHAND | 0x04000000UL | 0x800UL)

enum {
	MIN_SIGNAL_STACK_BYTES = 2048
};

struct signal_state {
	struct thread_signals thread;
	struct kernel_sigaction actions[KERNEL_SIGNALS + 1];
};

static struct signal_state original;
static struct signal_state current; /* of the actions, only those in changed_actions */
static uint64_t changed_actions;
static unsigned alarm_seconds;
static uint64_t deleted_timers; /* a bit for each id */

static uint64_t unblockable(void)
{
	return signal_bit(SIGKILL) | signal_bit(SIGSTOP);
}

struct thread_signals *signals_of_thread(void)
{
	return &current.thread;
}

void signals_init(const ucontext_t *snapshot, bool has_threads)
{
	original.thread = current.thread;
	if (!has_threads) {
		original.thread.mask = *(const uint64_t *)&snapshot->uc_sigmask;
		sys(SYS_sigaltstack, NULL, &original.thread.stack);
	}
	for (long signal = 1; signal <= KERNEL_SIGNALS; signal++)
		sys_sigaction(signal, NULL, &original.actions[signal]);
	original.actions[SIGCHLD] = *original_child_action();
	signals_restore();
}

void signals_restore(void)
{
	current.thread = original.thread;
	changed_actions = 0;
	alarm_seconds = 0;
	deleted_timers = 0;
}

bool signals_timer_is_set(void)
{
	return alarm_seconds || original_has_timers() || inventory.has_posix_timers;
}

/* Any other use of a timer is deferred, so nothing can see that it is still there. */
long signals_timer_delete(const struct call *call)
{
	int id = (int)call->args[0];
	if (!original_has_posix_timer(id) || (deleted_timers >> id & 1))
		worker_defer_run();
	deleted_timers |= (uint64_t)1 << id;
	return 0;
}

long signals_alarm(const struct call *call)
{
	if (original_has_timers())
		worker_defer_run();
	long left = alarm_seconds;
	alarm_seconds = (unsigned)call->args[0];
	return left;
}

long signals_sigaction(const struct call *call)
{
	long signal = (int)call->args[0];
	const struct kernel_sigaction *action = (const void *)call->args[1];
	if (call->args[3] != KERNEL_SIGSET_BYTES)
		return -EINVAL;
	/* A bad pointer counts before a bad signal. */
	if (action)
		(void)*(const volatile uint64_t *)&action->mask;
	if (signal < 1 || signal > KERNEL_SIGNALS ||
	    (action && (signal_bit(signal) & unblockable())))
		return -EINVAL;

	bool changed = changed_actions & signal_bit(signal);
	struct kernel_sigaction old = (changed ? &current : &original)->actions[signal];
	if (action) {
		current.actions[signal] = *action;
		current.actions[signal].mask &= ~unblockable();
		current.actions[signal].flags &= KNOWN_ACTION_FLAGS;
		changed_actions |= signal_bit(signal);
	}
	if (call->args[2])
		*(struct kernel_sigaction *)call->args[2] = old;
	return 0;
}

long signals_sigprocmask(const struct call *call)
{
	if (call->args[3] != KERNEL_SIGSET_BYTES)
		return -EINVAL;
	uint64_t old = current.thread.mask;
	if (call->args[1]) {
		uint64_t set = *(const uint64_t *)call->args[1] & ~unblockable();
		int how = (int)call->args[0];
		if (how == SIG_BLOCK)
			current.thread.mask |= set;
		else if (how == SIG_UNBLOCK)
			current.thread.mask &= ~set;
		else if (how == SIG_SETMASK)
			current.thread.mask = set;
		else
			return -EINVAL;
	}
	if (call->args[2])
		*(uint64_t *)call->args[2] = old;
	return 0;
}

long signals_sigaltstack(const struct call *call)
{
	const stack_t *stack = (const stack_t *)call->args[0];
	stack_t old = current.thread.stack;
	if (stack && stack->ss_flags == SS_DISABLE)
		current.thread.stack = (stack_t){ .ss_flags = SS_DISABLE };
	else if (stack && stack->ss_flags == 0 && stack->ss_size >= MIN_SIGNAL_STACK_BYTES)
		current.thread.stack = *stack;
	else if (stack)
		worker_defer_run();
	if (call->args[1])
		*(stack_t *)call->args[1] = old;
	return 0;
}
