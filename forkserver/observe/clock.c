#include "forkserver/observe/clock.h"

#include <sys/mman.h>
#include <time.h>

#include "forkserver/inspect.h"
#include "forkserver/shim.h"

static const uint8_t fixed_time[] = {
	0xb8, 0x00, 0xf1, 0x53, 0x65, /* mov $1700000000, %eax */
	0x48, 0x85, 0xff,             /* test %rdi, %rdi */
	0x74, 0x03,                   /* je past the store */
	0x48, 0x89, 0x07,             /* mov %rax, (%rdi) */
	0xc3,                         /* ret */
};

static uint8_t original[sizeof fixed_time];
static bool is_pinned;

/* The function is mostly in the kernel's vDSO, whose protection can only be changed as a whole. */
static bool rewrite_time(const uint8_t *code)
{
	const struct region *region = inspect_regions() ? NULL : inspect_region_at((uintptr_t)time);
	if (!region || sys(SYS_mprotect, region->start, region->end - region->start,
	                   region->protection | PROT_WRITE))
		return false;
	memcpy((void *)(uintptr_t)time, code, sizeof fixed_time);
	sys(SYS_mprotect, region->start, region->end - region->start, region->protection);
	return true;
}

void clock_pin(void)
{
	if (!shim_shared->setup.pins_clock)
		return;
	memcpy(original, (const void *)(uintptr_t)time, sizeof original);
	is_pinned = rewrite_time(fixed_time);
}

void clock_unpin(void)
{
	if (is_pinned && !rewrite_time(original)) {
		/* The target has locked its code meanwhile. No run may see the false time. */
		shim_shared->observer.trouble = SHIM_TROUBLE_FORBIDDEN;
		shim_refuse(SHIM_REFUSAL_RESOURCES);
	}
	is_pinned = false;
}
