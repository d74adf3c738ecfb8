/* sys.h: system calls that bypass the target's libc, its errno, and whatever is interposed on it.
 */
#pragma once
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

/* Returns the kernel's result: minus the error number on failure. */
long sys_call(long number, long a, long b, long c, long d, long e, long f);

#define SYS_PADDED(number, a, b, c, d, e, f, ...) \
	sys_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define sys(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

/* For calls that return an address, which may look negative. */
static inline bool sys_failed(long result)
{
	return (unsigned long)result > -4096UL;
}

/* Whether the range lies below the kernel's half. Calls check that even if they move no byte. */
static inline bool sys_is_user_range(const void *start, uint64_t size)
{
	const uint64_t end = ((uint64_t)1 << 47) - 4096;
	return size <= end && (uintptr_t)start <= end - size;
}

/* The kernel's form, which is not libc's. All zeros is the default action. */
struct kernel_sigaction {
	uintptr_t handler;
	unsigned long flags;
	uintptr_t restorer;
	uint64_t mask;
};

enum {
	KERNEL_SIGNALS = 64,
	KERNEL_SIGSET_BYTES = 8,
};

static inline uint64_t signal_bit(long signal)
{
	return (uint64_t)1 << (signal - 1);
}

static inline long sys_sigaction(long signal, const struct kernel_sigaction *action,
                                 struct kernel_sigaction *old)
{
	return sys(SYS_rt_sigaction, signal, action, old, KERNEL_SIGSET_BYTES);
}

static inline _Noreturn void sys_exit(int status)
{
	for (;;)
		sys(SYS_exit_group, status);
}
