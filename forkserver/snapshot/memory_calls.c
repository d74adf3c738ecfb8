#include "forkserver/snapshot/memory_calls.h"

#include <sys/mman.h>

#include "forkserver/snapshot/descriptors.h"
#include "forkserver/snapshot/mappings.h"
#include "forkserver/snapshot/worker_exits.h"

/* Covers every mapping of the input in this run. Those are anonymous copies, which cannot grow,
 * be read in again or refuse writes as a file's pages do. */
static struct {
	uintptr_t start;
	uintptr_t end;
	bool has_shared;
} input_span;

static bool meets_input(const struct call *call)
{
	uintptr_t start = (uintptr_t)call->args[0];
	return start < input_span.end && start + (uintptr_t)call->args[1] > input_span.start;
}

static long map_input(const struct call *call)
{
	const long harmless = MAP_FIXED | MAP_POPULATE | MAP_NORESERVE | MAP_DENYWRITE;
	long type = call->args[3] & ~harmless;
	if ((type != MAP_PRIVATE && type != MAP_SHARED) ||
	    (call->args[2] & ~(PROT_READ | PROT_WRITE)) || call->args[5] < 0)
		worker_defer_run();
	uintptr_t start = (uintptr_t)mappings_mmap(call);
	uintptr_t end = page_ceiling(start + (uintptr_t)call->args[1]);
	if (!input_span.end || start < input_span.start)
		input_span.start = start;
	if (end > input_span.end)
		input_span.end = end;
	input_span.has_shared |= type == MAP_SHARED;
	return (long)start;
}

long memory_mmap(const struct call *call)
{
	long flags = call->args[3];
	if (call->args[5] % PAGE_BYTES != 0 || (flags & (MAP_HUGETLB | MAP_LOCKED)))
		worker_defer_run();
	if (flags & MAP_ANONYMOUS)
		return mappings_mmap(call);
	const struct description *file = descriptors_find(call->args[4]);
	if (!file || file->kind == FILE_OTHER)
		worker_defer_run();
	return file->kind == FILE_INPUT && call->args[1] ? map_input(call) : mappings_mmap(call);
}

long memory_mremap(const struct call *call)
{
	if (meets_input(call))
		worker_defer_run();
	return mappings_mremap(call);
}

long memory_mprotect(const struct call *call)
{
	long allowed = PROT_READ | (input_span.has_shared ? 0 : PROT_WRITE);
	if ((call->args[2] & ~allowed) && meets_input(call))
		worker_defer_run();
	return mappings_mprotect(call);
}

/* msync changes nothing here, and fails as madvise does on a range that is not all mapped. */
static bool is_mapped(uintptr_t start, size_t size)
{
	if (sys(SYS_msync, start, size, MS_ASYNC) != 0)
		return false;
	for (uintptr_t at = start; at < start + size; at += PAGE_BYTES)
		if (mappings_hide(at))
			return false;
	return true;
}

long memory_madvise(const struct call *call)
{
	int advice = (int)call->args[2];
	if ((advice == MADV_DONTNEED || advice == MADV_FREE) && meets_input(call))
		worker_defer_run();
	if (advice == MADV_DONTNEED)
		return mappings_madvise(call);
	const struct region *region = inspect_region_at((uintptr_t)call->args[0]);
	bool frees_file = advice == MADV_FREE && region && !region->is_anonymous;
	/* An empty range shows whether this kernel knows the advice. */
	if (frees_file || sys(SYS_madvise, 0, 0, advice) != 0 ||
	    !is_mapped((uintptr_t)call->args[0], (size_t)call->args[1]))
		worker_defer_run();
	return mappings_madvise(call);
}

void memory_end_run(void)
{
	input_span.start = input_span.end = 0;
	input_span.has_shared = false;
}
