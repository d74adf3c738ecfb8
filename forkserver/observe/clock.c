#include "forkserver/observe/clock.h"

#include "forkserver/shim.h"
#include "forkserver/snapshot/vdso.h"

static const uint8_t fixed_time[] = {
	0xb8, 0x00, 0xf1, 0x53, 0x65, /* mov $1700000000, %eax */
	0x48, 0x85, 0xff,             /* test %rdi, %rdi */
	0x74, 0x03,                   /* je past the store */
	0x48, 0x89, 0x07,             /* mov %rax, (%rdi) */
	0xc3,                         /* ret */
};

static uint8_t original[sizeof fixed_time];
static uint8_t *function;
static bool is_pinned;

void clock_pin(void)
{
	if (!shim_shared->setup.pins_clock || !(function = vdso_find("__vdso_time")))
		return;
	memcpy(original, function, sizeof original);
	is_pinned = vdso_rewrite(function, fixed_time, sizeof fixed_time);
}

void clock_unpin(void)
{
	if (is_pinned && !vdso_rewrite(function, original, sizeof original)) {
		/* The target has locked its code meanwhile. No run may see the false time. */
		shim_shared->observer.trouble = SHIM_TROUBLE_FORBIDDEN;
		shim_refuse(SHIM_REFUSAL_RESOURCES);
	}
	is_pinned = false;
}
