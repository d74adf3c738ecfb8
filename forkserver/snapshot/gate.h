/* gate.h: the border between the target and the shim.
 *
 * With syscall user dispatch on, the kernel turns every system call made outside the gate's few
 * instructions into a SIGSYS. That shows the shim all ways of reading and ending, with no hook. */
#pragma once
#include <signal.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include "forkserver/sys.h"

enum {
	PAGE_BYTES = 4096,
	SYSCALL_INSTRUCTION_BYTES = 2,
	WRITE_FAULT = 2, /* a bit of a page fault's error code */
};

/* A system call of the target's. gate_emulate builds one on the stack, in this order. */
struct call {
	long number;
	long args[6];
};

extern const char gate_start[], gate_end[];

/* The bounds of the shim's own image, from the linker. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));

/* Makes rt_sigreturn with the stack as it finds it. */
void gate_sigreturn(void);

/* Makes the call that is in the registers, then jumps to gate_native_return. */
void gate_native(void);
extern uintptr_t gate_native_return;

/* Makes a harmless system call from outside the gate. */
void gate_knock(void);

/* Makes a system call from outside the gate, only for the sake of the signal's context. */
extern const char gate_trap[], gate_trapped[];

/* Stands in for a syscall instruction, with the return address in rcx: calls worker_emulate_patched
 * on gate_stack_top. */
void gate_emulate(void);
extern uintptr_t gate_stack_top;

/* Calls function on a fresh stack at gate_stack_top. */
_Noreturn void gate_restart(void (*function)(void));

/* Loads the registers, with result in rax, and jumps to their rip. */
_Noreturn void gate_resume(const greg_t *registers, long result);

static inline bool gate_dispatch(bool on)
{
	if (!on)
		return sys(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF) == 0;
	return sys(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, gate_start,
	           gate_end - gate_start) == 0;
}

/* The handler may be entered again while it runs, and may leave without returning. */
static inline struct kernel_sigaction gate_action(void (*handler)(int, siginfo_t *, void *),
                                                  unsigned long flags)
{
	const unsigned long has_restorer = 0x04000000;
	return (struct kernel_sigaction){
		.handler = (uintptr_t)handler,
		.flags = flags | SA_SIGINFO | SA_NODEFER | has_restorer,
		.restorer = (uintptr_t)gate_sigreturn,
	};
}

static inline void gate_handle(int signal, void (*handler)(int, siginfo_t *, void *),
                               unsigned long flags, struct kernel_sigaction *old)
{
	struct kernel_sigaction action = gate_action(handler, flags);
	sys_sigaction(signal, &action, old);
}

static inline bool gate_is_in_shim(const ucontext_t *context)
{
	uintptr_t at = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
	return at >= (uintptr_t)__ehdr_start && at < (uintptr_t)_end;
}

static inline struct call call_in(const greg_t *registers)
{
	return (struct call){
		registers[REG_RAX],
		{ registers[REG_RDI], registers[REG_RSI], registers[REG_RDX], registers[REG_R10],
		  registers[REG_R8], registers[REG_R9] },
	};
}

static inline long call_kernel(const struct call *call)
{
	const long *args = call->args;
	return sys_call(call->number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

static inline uintptr_t page_floor(uintptr_t address)
{
	return address & ~(uintptr_t)(PAGE_BYTES - 1);
}

static inline uintptr_t page_ceiling(uintptr_t address)
{
	return page_floor(address + PAGE_BYTES - 1);
}
