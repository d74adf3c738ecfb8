#include "executor/backtrace.h"

#include <inttypes.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "base/alloc.h"
#include "base/hash_map.h"

enum {
	MAX_PRINTED_FRAMES = 20,
	MAX_NAME_BYTES = 64,
	MAX_CACHED_SYMBOLS = 4096,
};

static const char *const runtime_modules[] = {
	"libc.so",     "libc-",     "ld-",    "libasan",  "libubsan",   "libtsan", "liblsan",
	"libclang_rt", "libstdc++", "libc++", "libgcc_s", "libpthread", "[vdso",   "bfuzz-",
};
/* For runtimes that are linked statically. */
static const char *const sanitizer_functions[] = {
	"__asan",      "__msan",        "__lsan",         "__tsan",           "__ubsan",
	"__sanitizer", "__interceptor", "___interceptor", "_ZN6__asan",       "_ZN6__msan",
	"_ZN6__lsan",  "_ZN6__tsan",    "_ZN7__ubsan",    "_ZN11__sanitizer",
};
static const char *const runtime_functions[] = {
	"__pthread_kill", "pthread_kill", "gsignal",        "__assert",        "__libc_",
	"__fortify",      "__stack_chk",  "__chk_fail",     "malloc_printerr", "_int_free",
	"_int_malloc",    "__cxa_",       "_ZSt9terminate", "_ZN10__cxxabiv1", "_ZN9__gnu_cxx27",
};
static const char *const library_functions[] = {
	"_ZSt",           "_ZNS",    "_ZNKS",    "_ZN9__gnu_cxx",
	"_ZNK9__gnu_cxx", "_ZN3std", "_ZN4core", "_ZN5alloc",
};
/* In Rust's newer mangling, the first crate follows a hash and an underscore. */
static const char *const library_crates[] = { "_3std", "_4core", "_5alloc", "_7___rustc" };

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; name && i < count; i++)
		if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return false;
}

static const char *module_path(Dwfl_Module *module, Dwarf_Addr *base)
{
	return dwfl_module_info(module, NULL, base, NULL, NULL, NULL, NULL, NULL);
}

/* libdw goes through all symbols for each address, and a common crash asks for the same few over
 * and over, in processes that each have a new Dwfl. */
const char *frame_symbol(struct frame frame)
{
	static struct hash_map indexes;
	static struct bytes_list names;
	Dwarf_Addr base;
	if (!frame.module)
		return NULL;
	struct bytes path = bytes_of_string(module_path(frame.module, &base));
	uint64_t key = bytes_hash(path, frame.address - base);
	const uint64_t *index = hash_map_find(&indexes, key);
	if (index)
		return names.items[*index].size ? (const char *)names.items[*index].data : NULL;
	const char *name = dwfl_module_addrname(frame.module, frame.address);
	if (names.count < MAX_CACHED_SYMBOLS) {
		*hash_map_at(&indexes, key) = names.count;
		bytes_list_add(&names, bytes_of_string(name ? name : ""));
	}
	return name;
}

bool frame_is_runtime(struct frame frame)
{
	if (!frame.module || starts_with_any(basename(module_path(frame.module, NULL)),
	                                     runtime_modules, COUNT_OF(runtime_modules)))
		return true;
	const char *name = frame_symbol(frame);
	return starts_with_any(name, runtime_functions, COUNT_OF(runtime_functions)) ||
	       frame_is_sanitizer(frame) ||
	       (name && (strcmp(name, "raise") == 0 || strcmp(name, "abort") == 0));
}

bool frame_is_sanitizer(struct frame frame)
{
	return starts_with_any(frame_symbol(frame), sanitizer_functions,
	                       COUNT_OF(sanitizer_functions));
}

bool frame_is_library(struct frame frame)
{
	const char *name = frame_symbol(frame);
	if (name && strncmp(name, "_R", 2) == 0)
		return starts_with_any(strchr(name + 1, '_'), library_crates,
		                       COUNT_OF(library_crates));
	return starts_with_any(name, library_functions, COUNT_OF(library_functions));
}

static void append_name(struct buffer *text, const char *name)
{
	for (size_t i = 0; name[i] && i < MAX_NAME_BYTES; i++)
		buffer_append_byte(text,
		                   name[i] == '\n' || name[i] == ' ' ? '_' : (uint8_t)name[i]);
}

void frame_print(struct frame frame, struct buffer *text)
{
	if (!frame.module) {
		buffer_append_format(text, "0x%" PRIx64, frame.address);
		return;
	}
	Dwarf_Addr base;
	append_name(text, basename(module_path(frame.module, &base)));
	buffer_append_format(text, "+0x%" PRIx64, frame.address - base);
	const char *name = frame_symbol(frame);
	if (name) {
		buffer_append_byte(text, ' ');
		append_name(text, name);
	}
}

void backtrace_print(const struct backtrace *trace, size_t first, struct buffer *text)
{
	for (size_t i = first; i < size_min(trace->count, first + MAX_PRINTED_FRAMES); i++) {
		buffer_append_format(text, "  #%-2zu ", i - first);
		frame_print(trace->frames[i], text);
		buffer_append_byte(text, '\n');
	}
	if (trace->count > first + MAX_PRINTED_FRAMES)
		buffer_append_format(text, "  ...\n");
}

struct unwinding {
	Dwfl *modules;
	struct backtrace *trace;
};

static void add(struct backtrace *trace, Dwfl *modules, Dwarf_Addr address)
{
	Dwfl_Module *module = dwfl_addrmodule(modules, address);
	Dwarf_Addr start, end;
	/* libdw gives the module before an address that is in none. */
	if (module && dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL) &&
	    (address < start || address >= end))
		module = NULL;
	trace->frames[trace->count++] = (struct frame){ address, module };
}

static int add_frame(Dwfl_Frame *frame, void *context)
{
	struct unwinding *unwinding = context;
	struct backtrace *trace = unwinding->trace;
	Dwarf_Addr address;
	bool is_exact;
	if (!dwfl_frame_pc(frame, &address, &is_exact))
		return DWARF_CB_ABORT;
	/* Beyond the first, two frames are exact: a handler's trampoline, and what it interrupted.
	 */
	if (is_exact && trace->count > 0)
		trace->interrupted = trace->count;
	add(trace, unwinding->modules, is_exact ? address : address - 1);
	return trace->count == BACKTRACE_MAX_FRAMES ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* Symbols and unwinding tables come from the binaries alone, never from a debuginfod server. */
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                             const char *file, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
	*found = NULL;
	return -1;
}

/* A call through a bad pointer has no frame to unwind from. Its return address is on top of the
 * stack, so the thread is taken back into the call for a moment. */
static void unwind_bad_call(const struct unwinder *unwinder, struct backtrace *trace)
{
#ifdef __x86_64__
	struct user_regs_struct real;
	if (ptrace(PTRACE_GETREGS, unwinder->thread, NULL, &real) != 0)
		return;
	struct user_regs_struct caller = real;
	caller.rip = (uint64_t)ptrace(PTRACE_PEEKDATA, unwinder->thread, real.rsp, NULL) - 1;
	caller.rsp += sizeof caller.rip;
	struct backtrace callers = { .count = 0 };
	struct unwinding unwinding = { unwinder->modules, &callers };
	ptrace(PTRACE_SETREGS, unwinder->thread, NULL, &caller);
	dwfl_getthread_frames(unwinder->modules, unwinder->thread, add_frame, &unwinding);
	ptrace(PTRACE_SETREGS, unwinder->thread, NULL, &real);
	if (callers.count == 0 || !callers.frames[0].module)
		return;
	trace->count = size_min(callers.count + 1, BACKTRACE_MAX_FRAMES);
	memcpy(trace->frames + 1, callers.frames, (trace->count - 1) * sizeof *trace->frames);
#else
	(void)unwinder, (void)trace;
#endif
}

void unwinder_trace(struct unwinder *unwinder, pid_t thread, struct backtrace *trace)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_linux_proc_find_elf,
		                                  .find_debuginfo = find_no_debuginfo };
	dwfl_end(unwinder->modules);
	Dwfl *modules = dwfl_begin(&callbacks);
	*unwinder = (struct unwinder){ modules, thread };
	trace->count = trace->interrupted = 0;
	if (!modules || dwfl_linux_proc_report(modules, thread) != 0 ||
	    dwfl_report_end(modules, NULL, NULL) != 0 ||
	    dwfl_linux_proc_attach(modules, thread, true) != 0)
		return;
	struct unwinding unwinding = { modules, trace };
	dwfl_getthread_frames(modules, thread, add_frame, &unwinding);
	if (trace->count > 0 && !trace->frames[0].module)
		unwind_bad_call(unwinder, trace);
}

void unwinder_resolve(const struct unwinder *unwinder, const uint64_t *addresses, size_t capacity,
                      struct backtrace *trace)
{
	trace->count = trace->interrupted = 0;
	for (size_t i = 0; unwinder->modules && i < capacity && addresses[i]; i++)
		add(trace, unwinder->modules, addresses[i] - 1);
}
