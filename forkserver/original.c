#include "forkserver/original.h"

#include <signal.h>
#include <sys/time.h>

#include "forkserver/inspect.h"

enum {
	INTERVAL_TIMERS = 3,
	KNOWN_POSIX_TIMERS = 64,
};

static struct {
	uint64_t signal_mask;
	struct kernel_sigaction child_action;
	struct itimerval timers[INTERVAL_TIMERS];
	uint64_t posix_timers; /* a bit for each id */
	long process_id;
	long parent_id;
} original;

static bool is_armed(const struct itimerval *timer)
{
	return timer->it_value.tv_sec || timer->it_value.tv_usec;
}

bool original_has_timers(void)
{
	for (int which = 0; which < INTERVAL_TIMERS; which++)
		if (is_armed(&original.timers[which]))
			return true;
	return false;
}

bool original_has_posix_timer(long id)
{
	return (unsigned long)id < KNOWN_POSIX_TIMERS && (original.posix_timers >> id & 1);
}

long original_process_id(void)
{
	return original.process_id;
}

long original_parent_id(void)
{
	return original.parent_id;
}

const struct kernel_sigaction *original_child_action(void)
{
	return &original.child_action;
}

void original_set_aside(void)
{
	static const struct kernel_sigaction default_action;
	static const struct itimerval disarmed;

	sys(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){ UINT64_MAX }, &original.signal_mask,
	    KERNEL_SIGSET_BYTES);
	/* With SIGCHLD ignored, there would be no status to wait for. */
	sys_sigaction(SIGCHLD, &default_action, &original.child_action);
	for (int which = 0; which < INTERVAL_TIMERS; which++)
		sys(SYS_setitimer, which, &disarmed, &original.timers[which]);
	for (int id = 0; inventory.has_posix_timers && id < KNOWN_POSIX_TIMERS; id++)
		original.posix_timers |= (uint64_t)(sys(SYS_timer_getoverrun, id) >= 0) << id;
	original.process_id = sys(SYS_getpid);
	original.parent_id = sys(SYS_getppid);
}

void original_give_back(void)
{
	for (int which = 0; which < INTERVAL_TIMERS; which++)
		if (is_armed(&original.timers[which]))
			sys(SYS_setitimer, which, &original.timers[which], NULL);
	if (original.child_action.handler || original.child_action.flags)
		sys_sigaction(SIGCHLD, &original.child_action, NULL);
	sys(SYS_rt_sigprocmask, SIG_SETMASK, &original.signal_mask, NULL, KERNEL_SIGSET_BYTES);
}
