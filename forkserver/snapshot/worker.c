#include "forkserver/snapshot/worker.h"

#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

#include "forkserver/arguments.h"
#include "forkserver/observe/observe.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/change_calls.h"
#include "forkserver/snapshot/descriptors.h"
#include "forkserver/snapshot/emulate.h"
#include "forkserver/snapshot/mappings.h"
#include "forkserver/snapshot/memory_calls.h"
#include "forkserver/snapshot/pages.h"
#include "forkserver/snapshot/patch.h"
#include "forkserver/snapshot/signals.h"
#include "forkserver/snapshot/threads.h"
#include "forkserver/snapshot/trail.h"
#include "forkserver/snapshot/worker_exits.h"

enum {
	STACK_BYTES = 64 << 10,
	SIGNAL_STACK_BYTES = 128 << 10,
	TICKS_PER_TIMEOUT = 4,
	/* A virtual machine's pause can pass for processor time, but it brings only one tick. */
	MIN_TICKS = 3,
	MAX_TICK_US = 50000,
};

static struct context snapshot;
static struct shim_command batch;
static struct shim_run *run;
static long current_call;

static struct {
	uint32_t timeout_ms;
	volatile bool running;
	volatile bool expired;
	volatile unsigned ticks; /* that have met this run */
	uint64_t first_tick_us;
} watch;

/* Of a call that came by gate_emulate, and goes on by gate_trap. */
static struct {
	uintptr_t return_address;
	long result;
} detour;

static long emulate(const struct call *call);

static void set_timeout(uint32_t timeout_ms)
{
	if (timeout_ms == watch.timeout_ms)
		return;
	watch.timeout_ms = timeout_ms;
	long tick_us = (long)timeout_ms * 1000 / TICKS_PER_TIMEOUT;
	struct timeval tick = { .tv_usec = tick_us < MAX_TICK_US ? tick_us : MAX_TICK_US };
	struct itimerval timer = { tick, tick };
	sys(SYS_setitimer, ITIMER_PROF, &timer, NULL);
}

static _Noreturn void start_run(void)
{
	if (batch.first == batch.end) {
		batch = shim_await_command();
		set_timeout(batch.timeout_ms);
		observe_start_batch();
	}
	shim_shared->current = batch.first;
	run = &shim_shared->runs[batch.first];
	descriptors_start_run(run, batch.trickle);
	arguments_deliver(run);
	observe_start_run(run);
	threads_start_run(batch.timeout_ms);
	trail_start_run(batch.first);
	context_load_vectors(&snapshot);

	watch.ticks = 0;
	watch.expired = false;
	watch.running = true;
	struct call pending = call_in(snapshot.registers);
	gate_resume(snapshot.registers, emulate(&pending));
}

static _Noreturn void restore_and_go_on(void)
{
	descriptors_end_run();
	memory_end_run();
	mappings_restore();
	pages_restore();
	signals_restore();
	change_restore_umask();
	observe_end_run();
	if (patch_noted_sites())
		snapshot.registers[REG_RIP] =
			(greg_t)patch_new_place((uintptr_t)snapshot.registers[REG_RIP]);
	if (++batch.first == batch.end) {
		observe_end_batch();
		shim_reply(SHIM_BATCH_DONE, 0);
	}
	start_run();
}

static _Noreturn void end_run(enum shim_run_end end, int code)
{
	watch.running = false;
	run->end = end;
	run->code = code;
	trail_end_run(end == SHIM_RUN_EXITED);
	gate_restart(restore_and_go_on);
}

static __attribute__((noreturn)) void exit_run(int status)
{
	end_run(SHIM_RUN_EXITED, status & 0xff);
}

static __attribute__((noreturn)) void defer_run(void)
{
	end_run(SHIM_RUN_DEFERRED, (int)current_call);
}

static _Noreturn void time_out_run(void)
{
	/* The target's own timer, or another of its threads, might have ended it in another way. */
	if (signals_timer_is_set() || threads_exist())
		end_run(SHIM_RUN_DEFERRED, -SIGALRM);
	end_run(SHIM_RUN_TIMED_OUT, 0);
}

static long emulate(const struct call *call)
{
	if (watch.expired)
		time_out_run();
	current_call = call->number;
	long result = emulate_call(call);
	const struct shim_cut *cut = trail_pass(call);
	if (cut)
		end_run(SHIM_RUN_CUT, cut->status);
	return result;
}

long worker_emulate_patched(const struct call *call, uintptr_t *return_address)
{
	long result = emulate(call);
	if (threads_must_switch()) {
		detour.return_address = *return_address;
		detour.result = result;
		*return_address = (uintptr_t)gate_trap;
	}
	return result;
}

static void on_call(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info;
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	struct call call = call_in(registers);
	if (registers[REG_RIP] == (greg_t)gate_trapped) {
		registers[REG_RIP] = (greg_t)detour.return_address;
		registers[REG_RAX] = detour.result;
	} else {
		patch_note_site((uintptr_t)registers[REG_RIP] - SYSCALL_INSTRUCTION_BYTES,
		                call.number);
		registers[REG_RAX] = emulate(&call);
	}
	if (threads_must_switch())
		threads_switch(context);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
	const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	uintptr_t address = (uintptr_t)info->si_addr;
	if (signal == SIGSEGV && info->si_code == SEGV_ACCERR &&
	    (registers[REG_ERR] & WRITE_FAULT) && !mappings_hide(address) && pages_admit(address))
		return;
	enum trap trap = signal == SIGTRAP ? observe_take_trap(info, context) : TRAP_FOREIGN;
	/* A first hit takes time that is not the target's. */
	if (trap == TRAP_FIRST_HIT)
		watch.ticks = 0;
	if (trap != TRAP_FOREIGN)
		return;
	/* A target that faults may have written anywhere first, so this process is not used again.
	 */
	if (watch.running)
		run->code = -signal;
	sys_exit(0);
}

static void on_tick(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info;
	if (!watch.running)
		return;
	struct timespec now;
	sys(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
	uint64_t now_us = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
	if (++watch.ticks == 1)
		watch.first_tick_us = now_us;
	watch.expired = watch.ticks >= MIN_TICKS &&
	                now_us - watch.first_tick_us >= (uint64_t)watch.timeout_ms * 1000;

	/* The shim's own work is not cut short; the target's next call ends the run instead. */
	if (gate_is_in_shim(context))
		return;
	if (watch.expired)
		time_out_run();
	if (threads_exist())
		threads_preempt(context);
}

static void take_over_signals(void)
{
	static uint8_t signal_stack[SIGNAL_STACK_BYTES];
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };

	stack_t stack = { .ss_sp = signal_stack, .ss_size = sizeof signal_stack };
	sys(SYS_sigaltstack, &stack, NULL);
	uint64_t handled = signal_bit(SIGSYS) | signal_bit(SIGPROF);
	gate_handle(SIGSYS, on_call, SA_ONSTACK, NULL);
	gate_handle(SIGPROF, on_tick, SA_ONSTACK | SA_RESTART, NULL);
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
		gate_handle(faults[i], on_fault, SA_ONSTACK, NULL);
		handled |= signal_bit(faults[i]);
	}
	sys(SYS_rt_sigprocmask, SIG_UNBLOCK, &handled, NULL, KERNEL_SIGSET_BYTES);
}

static _Noreturn void set_up(void)
{
	take_over_signals();
	descriptors_init();
	if (!pages_protect((uintptr_t)snapshot.registers[REG_RSP]))
		shim_refuse(SHIM_REFUSAL_RESOURCES);
	mappings_init();
	gate_dispatch(true);
	worker_exits_set((struct worker_exits){ exit_run, defer_run });
	shim_reply(SHIM_READY, 0);
	start_run();
}

void worker_run(const ucontext_t *stopped)
{
	static _Alignas(16) uint8_t stack[STACK_BYTES];

	sys(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
	context_save(&snapshot, stopped);
	signals_init(stopped, threads_exist());
	gate_stack_top = (uintptr_t)(stack + sizeof stack);
	gate_restart(set_up);
}
