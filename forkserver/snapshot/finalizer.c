#include "forkserver/snapshot/finalizer.h"

#include <link.h>
#include <sys/mman.h>

#include "forkserver/host.h"
#include "forkserver/inspect.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"

enum {
	MAX_WATCHED = 64,
	/* Of the loader's record of an object. struct link_map is only its start. */
	OBJECT_RECORD_BYTES = 1280,
	MAX_SEARCHED_BYTES = 64 << 10,
	MAX_HANDLERS_IN_A_LIST = 32,
	CXA_FLAVOR = 4,
	MANGLING_ROTATION = 17,
	STUB_TEST_OPERAND = 13,
	STUB_TEST_END = 18,
};

/* The start of glibc's first list of exit handlers, and the oldest in it. */
struct handler_list {
	uintptr_t next;
	size_t count;
	long flavor;
	uintptr_t mangled_function;
	uintptr_t argument;
	uintptr_t owner;
};

static struct {
	uintptr_t start;
	uintptr_t end;
} watched[MAX_WATCHED];
static size_t watched_count;
static void (*run_destructors)(void);
static volatile bool is_needed;

/* In a pattern, ? stands for any byte. Returns the code past any landing pad, or NULL. */
static const char *match_code(uintptr_t address, const char *pattern)
{
	static const char landing_pad[] = "\xf3\x0f\x1e\xfa";
	const struct region *region = inspect_region_at(address);
	if (!region || region->protection != (PROT_READ | PROT_EXEC) ||
	    region->end - address < strlen(landing_pad) + strlen(pattern))
		return NULL;
	const char *code = (const char *)address;
	if (memcmp(code, landing_pad, strlen(landing_pad)) == 0)
		code += strlen(landing_pad);
	for (size_t i = 0; pattern[i]; i++)
		if (pattern[i] != '?' && pattern[i] != code[i])
			return NULL;
	return code;
}

/* The stub tests a pointer to __cxa_finalize, which a program may define for itself. */
static bool finalizes_in_c_library(const char *stub)
{
	int32_t distance;
	memcpy(&distance, stub + STUB_TEST_OPERAND, sizeof distance);
	const uintptr_t *function = (const uintptr_t *)(stub + STUB_TEST_END + distance);
	return inspect_region_at((uintptr_t)function) &&
	       inspect_region_at(*function) == inspect_region_at(host.stream_allocator);
}

/* An empty _fini, or GCC's __do_global_dtors_aux in either of its builds. That only runs exit
 * handlers that are left, and none is left once the oldest has its turn. */
static bool is_idle(uintptr_t function)
{
	const char *stub =
		match_code(function, "\x80\x3d?????\x75?\x55\x48\x83\x3d?????\x48\x89\xe5\x74\x0c"
	                             "\x48\x8b\x3d????\xe8????\xe8????\xc6\x05????\x01\x5d\xc3");
	if (stub)
		return finalizes_in_c_library(stub);
	return match_code(function, "\x48\x83\xec\x08\x48\x83\xc4\x08\xc3") ||
	       match_code(function, "\x80\x3d?????\x75?\x55\x48\x89\xe5"
	                            "\xe8????\xc6\x05????\x01\x5d\xc3");
}

static bool watch(const void *start, size_t size)
{
	if (watched_count == MAX_WATCHED)
		return false;
	watched[watched_count].start = page_floor((uintptr_t)start);
	watched[watched_count++].end = (uintptr_t)start + size;
	return true;
}

static bool watch_if_idle(const struct link_map *object)
{
	const uintptr_t *destructors = NULL;
	size_t size = 0;
	const ElfW(Dyn) *entry = object->l_ld;
	for (; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_FINI && !is_idle(object->l_addr + entry->d_un.d_ptr))
			return false;
		if (entry->d_tag == DT_FINI_ARRAY)
			destructors = (const uintptr_t *)(object->l_addr + entry->d_un.d_ptr);
		if (entry->d_tag == DT_FINI_ARRAYSZ)
			size = entry->d_un.d_val;
	}
	if (size > 0 && !(destructors && size == sizeof *destructors && is_idle(*destructors) &&
	                  watch(destructors, size)))
		return false;
	return watch(object, OBJECT_RECORD_BYTES) &&
	       watch(object->l_ld, (uintptr_t)entry - (uintptr_t)object->l_ld);
}

static uintptr_t pointer_guard(void)
{
	uintptr_t guard;
	__asm__("mov %%fs:0x30, %0" : "=r"(guard));
	return guard;
}

static uintptr_t mangle(uintptr_t pointer)
{
	pointer ^= pointer_guard();
	return pointer << MANGLING_ROTATION | pointer >> (64 - MANGLING_ROTATION);
}

static uintptr_t demangle(uintptr_t pointer)
{
	return (pointer >> MANGLING_ROTATION | pointer << (64 - MANGLING_ROTATION)) ^
	       pointer_guard();
}

static bool starts_with_loaders(const struct handler_list *list, const struct region *loader)
{
	return list->flavor == CXA_FLAVOR && !list->next && !list->argument && !list->owner &&
	       list->count >= 1 && list->count <= MAX_HANDLERS_IN_A_LIST &&
	       inspect_region_at(demangle(list->mangled_function)) == loader;
}

/* The list has no symbol. It is in the data that follows the C library's code. */
static struct handler_list *find_handlers(const struct region *loader)
{
	const struct region *region = inspect_region_at(host.stream_allocator);
	const struct region *end = inventory.regions + inventory.region_count;
	while (region && ++region < end && !(region->protection & PROT_EXEC)) {
		if (region->protection != (PROT_READ | PROT_WRITE) ||
		    region->end - region->start > MAX_SEARCHED_BYTES)
			continue;
		for (uintptr_t at = region->start; at + sizeof(struct handler_list) <= region->end;
		     at += sizeof at)
			if (starts_with_loaders((const struct handler_list *)at, loader))
				return (struct handler_list *)at;
	}
	return NULL;
}

static void finalize(void)
{
	if (is_needed)
		run_destructors();
}

void finalizer_init(void)
{
	/* Idle code still has blocks to observe. From glibc 2.35 on, which brought rseq, the
	 * version tells whether there are objects that this list leaves out. */
	const struct r_debug *objects = host.rseq_area ? *host.objects : NULL;
	if (shim_shared->setup.watch != SHIM_WATCH_NOTHING || !objects || objects->r_version != 1 ||
	    objects->r_state != RT_CONSISTENT)
		return;
	for (const struct link_map *object = objects->r_map; object; object = object->l_next)
		if (!watch_if_idle(object))
			return;
	const struct region *loader = inspect_region_at(objects->r_brk);
	struct handler_list *list = loader ? find_handlers(loader) : NULL;
	if (!list)
		return;
	run_destructors = (void (*)(void))demangle(list->mangled_function);
	list->mangled_function = mangle((uintptr_t)finalize);
}

void finalizer_note_write(uintptr_t page)
{
	for (size_t i = 0; run_destructors && i < watched_count; i++)
		if (page >= watched[i].start && page < watched[i].end)
			is_needed = true;
}
