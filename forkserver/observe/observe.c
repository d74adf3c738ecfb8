#include "forkserver/observe/observe.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "forkserver/observe/breakpoints.h"
#include "forkserver/observe/comparisons.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"

static struct shim_run *run;
static uint32_t modules_seen;
static bool hooked;

/* A forked run has real signals, threads and children. */
static struct {
	long pid;
	struct kernel_sigaction fault_action; /* the target's */
	bool lock;
} forked;

static bool watches_blocks(void)
{
	return shim_shared->setup.watch < SHIM_BLOCK_WATCHES;
}

static void scan_modules(bool in_run)
{
	modules_scan(in_run, watches_blocks() ? breakpoints_prepare : comparisons_prepare);
}

void observe_init(void)
{
	if (shim_shared->setup.watch == SHIM_WATCH_NOTHING)
		return;
	plan = shim_map_at(0, sizeof *plan, PROT_READ, SHIM_FD_PLAN);
	if (!plan)
		shim_refuse(SHIM_REFUSAL_RESOURCES);
	modules_seen = plan->module_count;
	scan_modules(false);
}

enum trap observe_take_trap(const siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	uintptr_t address = (uintptr_t)registers[REG_RIP] - 1;
	if (!hooked || info->si_code != SI_KERNEL)
		return TRAP_FOREIGN;
	if (address == modules_loader_hook()) {
		scan_modules(true);
		/* The function is empty, so it returns at once. */
		registers[REG_RIP] = *(const greg_t *)registers[REG_RSP];
		registers[REG_RSP] += (greg_t)sizeof(greg_t);
		return TRAP_PASSED;
	}
	if (watches_blocks() && breakpoints_hit(address, run)) {
		registers[REG_RIP] = (greg_t)address;
		return TRAP_FIRST_HIT;
	}
	uintptr_t trampoline = comparisons_trampoline_for(address);
	if (!trampoline)
		return TRAP_FOREIGN;
	registers[REG_RIP] = (greg_t)trampoline;
	return TRAP_PASSED;
}

/* The controller does not trust a run that ends so, and asks a fresh process. */
static _Noreturn void abandon_run(void)
{
	sys_exit(0);
}

static void on_forked_trap(int signal, siginfo_t *info, void *context)
{
	(void)signal;
	while (__atomic_test_and_set(&forked.lock, __ATOMIC_ACQUIRE))
		sys(SYS_sched_yield);
	if (observe_take_trap(info, context) == TRAP_FOREIGN) {
		run->code = -SIGTRAP;
		abandon_run();
	}
	__atomic_clear(&forked.lock, __ATOMIC_RELEASE);
}

static void on_forked_fault(int signal, siginfo_t *info, void *context)
{
	(void)context;
	const struct module *module = module_at((uintptr_t)info->si_addr);
	if (info->si_code == SEGV_PKUERR && module) {
		module_report(module, SHIM_TROUBLE_CODE_READ);
		run->code = -SIGSEGV;
		abandon_run();
	}
	/* A real fault comes again by itself, and then goes where the target wants it. */
	sys_sigaction(signal, &forked.fault_action, NULL);
	if (info->si_code <= 0)
		sys(SYS_tgkill, sys(SYS_getpid), sys(SYS_gettid), signal);
}

/* Stands in for libc's _exit in a forked run. */
static _Noreturn void exit_observed(int status)
{
	struct kernel_sigaction action;
	sys_sigaction(SIGTRAP, NULL, &action);
	if (sys(SYS_getpid) == forked.pid)
		run->undisturbed = action.handler == (uintptr_t)on_forked_trap && run->code == 0;
	sys_exit(status);
}

static void hook_exit(void)
{
	uint8_t jump[] = { 0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0 }; /* through rax */
	uintptr_t target = (uintptr_t)exit_observed;
	memcpy(jump + 2, &target, sizeof target);
	/* The same function, by the name that sanitizers leave alone. */
	uint8_t *function = (uint8_t *)(uintptr_t)_Exit;
	if (code_write(function, jump, sizeof jump))
		breakpoints_avoid(function, sizeof jump);
}

void observe_catch_up(void)
{
	if (!plan || plan->module_count == 0)
		return;
	if (modules_seen != plan->module_count)
		scan_modules(false);
	modules_seen = plan->module_count;
	if (!hooked) {
		const uint8_t breakpoint = BREAKPOINT;
		if (modules_loader_hook())
			code_write((uint8_t *)modules_loader_hook(), &breakpoint, 1);
		if (shim_shared->setup.role == SHIM_ROLE_FORK)
			hook_exit();
		hooked = true;
	}
	if (watches_blocks())
		breakpoints_catch_up();
	else
		comparisons_catch_up();
}

static void set_focus(bool set)
{
	const struct shim_observer *observer = &shim_shared->observer;
	if (hooked && observer->focus_count <= SHIM_MAX_FOCUS)
		breakpoints_change(observer->focus, observer->focus_count, set);
}

void observe_start_batch(void)
{
	observe_catch_up();
	set_focus(true);
}

void observe_end_batch(void)
{
	set_focus(false);
}

void observe_start_run(struct shim_run *starting)
{
	if (!hooked)
		return;
	run = starting;
	run->log.offset = shim_shared->observer.log_used;
	if (!watches_blocks())
		comparisons_start_run(run);
}

void observe_end_run(void)
{
	if (!hooked)
		return;
	modules_forget_those_of_run();
	struct shim_observer *observer = &shim_shared->observer;
	size_t end = (size_t)run->log.offset + run->log.size;
	if (observer->rearms && end <= SHIM_MAX_HITS)
		breakpoints_change(observer->hits + run->log.offset, run->log.size, true);
	observer->log_used = (uint32_t)end;
}

/* No other handler may run meanwhile: it could meet a breakpoint while the lock is held. */
static void handle_exclusively(int signal, void (*handler)(int, siginfo_t *, void *),
                               struct kernel_sigaction *old)
{
	struct kernel_sigaction action = gate_action(handler, SA_ONSTACK);
	action.mask = ~signal_bit(SIGSYS);
	sys_sigaction(signal, &action, old);
}

void observe_start_forked_run(void)
{
	if (!hooked)
		return;
	forked.pid = sys(SYS_getpid);
	handle_exclusively(SIGTRAP, on_forked_trap, NULL);
	handle_exclusively(SIGSEGV, on_forked_fault, &forked.fault_action);
	set_focus(true);
	observe_start_run(&shim_shared->runs[0]);
}
