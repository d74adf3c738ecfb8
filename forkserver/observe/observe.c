#include "forkserver/observe/observe.h"

#include <sys/mman.h>

#include "forkserver/observe/breakpoints.h"
#include "forkserver/observe/comparisons.h"
#include "forkserver/observe/forked.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"
#include "forkserver/x86.h"

static struct shim_run *run;
static uint32_t modules_seen;
static bool hooked;

static bool watches_blocks(void)
{
	return shim_shared->setup.watch != SHIM_WATCH_COMPARISONS;
}

static bool watches_focus(void)
{
	return shim_shared->setup.watch == SHIM_WATCH_FOCUS;
}

static void set_focus(bool set)
{
	const struct shim_observer *observer = &shim_shared->observer;
	if (hooked && watches_focus() && observer->focus_count <= SHIM_MAX_FOCUS)
		breakpoints_change(observer->focus, observer->focus_count, set);
}

static void scan_modules(bool in_run)
{
	modules_scan(in_run, watches_blocks() ? breakpoints_prepare : comparisons_prepare);
}

void observe_init(void)
{
	if (shim_shared->setup.watch == SHIM_WATCH_NOTHING)
		return;
	plan = shim_map(sizeof *plan, PROT_READ, SHIM_FD_PLAN);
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
		set_focus(true);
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

static bool take_own_trap(const siginfo_t *info, void *context)
{
	return observe_take_trap(info, context) != TRAP_FOREIGN;
}

void observe_catch_up(void)
{
	if (!plan || plan->module_count == 0)
		return;
	if (modules_seen != plan->module_count)
		scan_modules(false);
	modules_seen = plan->module_count;
	if (!hooked) {
		const uint8_t breakpoint = OP_BREAKPOINT;
		if (modules_loader_hook())
			code_replace((uint8_t *)modules_loader_hook(), &breakpoint, 1);
		if (shim_shared->setup.role == SHIM_ROLE_FORK)
			forked_prepare(take_own_trap);
		hooked = true;
	}
	if (!watches_blocks())
		comparisons_catch_up();
	else if (!watches_focus())
		breakpoints_catch_up();
}

/* Puts back the breakpoints of a stretch of the log. */
static void rearm(size_t start, size_t end)
{
	end = end < SHIM_MAX_HITS ? end : SHIM_MAX_HITS;
	if (hooked && watches_blocks() && start < end)
		breakpoints_change(shim_shared->observer.hits + start, end - start, true);
}

void observe_start_batch(void)
{
	observe_catch_up();
	set_focus(true);
}

void observe_end_batch(void)
{
	if (shim_shared->observer.rearms && !watches_focus())
		rearm(0, shim_shared->observer.log_used);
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
	size_t end = (size_t)run->log.offset + run->log.size;
	/* The log of a deferred run is not read, and its next run may not get as far. */
	if (watches_focus() || run->end == SHIM_RUN_DEFERRED)
		rearm(run->log.offset, end);
	shim_shared->observer.log_used = (uint32_t)end;
}

void observe_start_forked_run(void)
{
	if (!hooked)
		return;
	forked_start_run();
	set_focus(true);
	observe_start_run(&shim_shared->runs[0]);
}

uint64_t observe_needed_signals(void)
{
	return hooked ? signal_bit(SIGTRAP) : 0;
}
