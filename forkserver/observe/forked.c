/* The shim keeps SIGTRAP and SIGSEGV for itself, and only notes what the target wishes for them.
 * When a wish would matter, it abandons the run, and the controller asks a fresh process. */
#include "forkserver/observe/forked.h"

#include <sys/mman.h>

#include "forkserver/observe/libc.h"
#include "forkserver/observe/modules.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"

enum {
	/* libc keeps these for its threads, and does not let them be changed or blocked. */
	FIRST_LIBC_SIGNAL = 32,
	LAST_LIBC_SIGNAL = 33,
};

typedef int sigaction_function(int, const struct sigaction *, struct sigaction *);

static sigaction_function *inner_sigaction;
static trap_taker *take_trap;
static long first_pid;
static bool lock;

static struct {
	struct sigaction trap_action;
	struct sigaction fault_action;
	bool blocks_traps;
} wished;

static struct shim_run *this_run(void)
{
	return &shim_shared->runs[0];
}

static _Noreturn void abandon_run(void)
{
	this_run()->is_abandoned = true;
	sys_exit(0);
}

static _Noreturn void abandon_for_intrusion(const struct module *module, enum shim_trouble trouble)
{
	this_run()->intrusion = (uint8_t)trouble;
	this_run()->intruded_module = (uint8_t)module->index;
	abandon_run();
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
	(void)signal;
	while (__atomic_test_and_set(&lock, __ATOMIC_ACQUIRE))
		sys(SYS_sched_yield);
	if (!take_trap(info, context))
		abandon_run();
	__atomic_clear(&lock, __ATOMIC_RELEASE);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
	static const struct kernel_sigaction default_action;
	const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	const struct module *module = module_at((uintptr_t)info->si_addr);
	if (info->si_code == SEGV_PKUERR && module && !(registers[REG_ERR] & WRITE_FAULT))
		abandon_for_intrusion(module, SHIM_TROUBLE_CODE_READ);
	if (wished.fault_action.sa_handler != SIG_DFL || info->si_code <= 0)
		abandon_run();
	/* The fault comes again by itself. */
	sys_sigaction(signal, &default_action, NULL);
}

static bool is_handled_by(int signal, void (*handler)(int, siginfo_t *, void *))
{
	struct kernel_sigaction action;
	return sys_sigaction(signal, NULL, &action) == 0 && action.handler == (uintptr_t)handler;
}

/* A target that makes its own system calls can still take the signals. */
static _Noreturn void stand_in_exit(int status)
{
	if (sys(SYS_getpid) == first_pid)
		this_run()->kept_handlers =
			is_handled_by(SIGTRAP, on_trap) && is_handled_by(SIGSEGV, on_fault);
	sys_exit(status);
}

/* A stand-in owes the target the errno that libc would have set. */
static int libc_result(long result)
{
	if (result < 0)
		errno = (int)-result;
	return result < 0 ? -1 : 0;
}

static int stand_in_sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
	if (signal < 1 || signal > KERNEL_SIGNALS ||
	    (signal >= FIRST_LIBC_SIGNAL && signal <= LAST_LIBC_SIGNAL))
		return libc_result(-EINVAL);
	if (signal != SIGTRAP && signal != SIGSEGV)
		return inner_sigaction(signal, action, old);
	struct sigaction *wish = signal == SIGTRAP ? &wished.trap_action : &wished.fault_action;
	struct sigaction before = *wish;
	if (action)
		*wish = *action;
	if (old)
		*old = before;
	return 0;
}

/* The call is made outside the gate, since a trickled run has to see it. */
static long change_mask(int how, const uint64_t *set, uint64_t *old)
{
	register long size __asm__("r10") = KERNEL_SIGSET_BYTES;
	long result = SYS_rt_sigprocmask;
	__asm__ volatile("syscall"
	                 : "+a"(result)
	                 : "D"((long)how), "S"(set), "d"(old), "r"(size)
	                 : "rcx", "r11", "memory");
	return result;
}

static int stand_in_pthread_sigmask(int how, const uint64_t *set, uint64_t *old)
{
	const uint64_t trap = signal_bit(SIGTRAP);
	uint64_t asked = set ? *set : 0;
	uint64_t granted =
		asked & ~(trap | signal_bit(FIRST_LIBC_SIGNAL) | signal_bit(LAST_LIBC_SIGNAL));
	long result = change_mask(how, set ? &granted : NULL, old);
	if (result < 0)
		return (int)-result;
	if (old && wished.blocks_traps)
		*old |= trap;
	if (set && (how == SIG_SETMASK || (asked & trap)))
		wished.blocks_traps = how != SIG_UNBLOCK && (asked & trap);
	return 0;
}

static int stand_in_mprotect(uintptr_t start, size_t size, int protection)
{
	const struct module *module = module_within(start, size);
	if (module)
		abandon_for_intrusion(module, SHIM_TROUBLE_CODE_CHANGED);
	return libc_result(sys(SYS_mprotect, start, size, protection));
}

void forked_prepare(trap_taker *taker)
{
	take_trap = taker;
	inner_sigaction = (sigaction_function *)libc_find("__libc_sigaction");
	libc_replace("_exit", (libc_function *)stand_in_exit);
	libc_replace("pthread_sigmask", (libc_function *)stand_in_pthread_sigmask);
	libc_replace("mprotect", (libc_function *)stand_in_mprotect);
	if (inner_sigaction)
		libc_replace("sigaction", (libc_function *)stand_in_sigaction);
	/* Their children run libc's code with no handlers, and would die unseen at a breakpoint. */
	if (module_at((uintptr_t)libc_find("posix_spawn"))) {
		libc_replace("posix_spawn", abandon_run);
		libc_replace("posix_spawnp", abandon_run);
	}
}

/* No other handler may run meanwhile: it could meet a breakpoint while the lock is held. */
static void take_signal(int signal, void (*handler)(int, siginfo_t *, void *),
                        struct sigaction *wish)
{
	struct kernel_sigaction old, action = gate_action(handler, SA_ONSTACK);
	action.mask = ~signal_bit(SIGSYS);
	sys_sigaction(signal, &action, &old);
	wish->sa_handler = (void (*)(int))old.handler;
	wish->sa_flags = (int)old.flags;
	memcpy(&wish->sa_mask, &old.mask, sizeof old.mask);
}

void forked_start_run(void)
{
	first_pid = sys(SYS_getpid);
	take_signal(SIGTRAP, on_trap, &wished.trap_action);
	take_signal(SIGSEGV, on_fault, &wished.fault_action);
	uint64_t mask, trap = signal_bit(SIGTRAP);
	sys(SYS_rt_sigprocmask, SIG_UNBLOCK, &trap, &mask, KERNEL_SIGSET_BYTES);
	wished.blocks_traps = mask & trap;
}
