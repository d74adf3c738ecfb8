#include "tests/executor/old_landlock.h"

#include <criterion/criterion.h>
#include <linux/landlock.h>
#include <sys/syscall.h>

/* The linker's --wrap gives these names. */
long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f);

static long pretended_abi;

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	if (pretended_abi && number == SYS_landlock_create_ruleset &&
	    (unsigned)c == LANDLOCK_CREATE_RULESET_VERSION)
		return pretended_abi;
	return __real_syscall(number, a, b, c, d, e, f);
}

void pretend_landlock_abi(long abi)
{
	if (abi && __real_syscall(SYS_landlock_create_ruleset, NULL, 0,
	                          LANDLOCK_CREATE_RULESET_VERSION) < abi)
		cr_skip_test("this kernel has no Landlock of version %ld", abi);
	pretended_abi = abi;
}
