#include "executor/crash_site.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"

enum {
	MAX_FRAMES = 256,
	/* An overflow is put down to its cycle of calls, wherever in that the stack gave out. */
	CYCLE_REPEATS = 4,
	FRAME_REACH_BYTES = 64 << 10,
};

struct backtrace {
	Dwarf_Addr frames[MAX_FRAMES];
	size_t count;
};

/* Code that reports a crash, or crashes on its caller's behalf. */
static const char *const runtime_modules[] = {
	"libc.so",     "libc-",     "ld-",    "libasan",  "libubsan",   "libtsan",
	"libclang_rt", "libstdc++", "libc++", "libgcc_s", "libpthread", "[vdso",
};
static const char *const runtime_functions[] = {
	"__asan",           "__msan",         "__ubsan",      "__sanitizer",
	"__interceptor",    "_ZN6__asan",     "_ZN6__msan",   "_ZN7__ubsan",
	"_ZN11__sanitizer", "__pthread_kill", "pthread_kill", "raise",
	"gsignal",          "abort",          "__assert",     "__libc_",
	"__fortify",        "__stack_chk",    "__chk_fail",
};

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; name && i < count; i++)
		if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return false;
}

static int add_frame(Dwfl_Frame *frame, void *context)
{
	struct backtrace *trace = context;
	Dwarf_Addr address;
	bool is_exact;
	if (!dwfl_frame_pc(frame, &address, &is_exact))
		return DWARF_CB_ABORT;
	trace->frames[trace->count++] = is_exact ? address : address - 1;
	return trace->count == MAX_FRAMES ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* Writes the place, unless it is in no module or is the runtime's. */
static bool describe(Dwfl *modules, Dwarf_Addr address, struct crash_site *site)
{
	Dwfl_Module *module = dwfl_addrmodule(modules, address);
	if (!module)
		return false;
	Dwarf_Addr base;
	const char *path = dwfl_module_info(module, NULL, &base, NULL, NULL, NULL, NULL, NULL);
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	const char *function = dwfl_module_addrname(module, address);
	if (starts_with_any(name, runtime_modules, COUNT_OF(runtime_modules)) ||
	    starts_with_any(function, runtime_functions, COUNT_OF(runtime_functions)))
		return false;
	snprintf(site->place, sizeof site->place, "%s+0x%llx%s%s", name,
	         (unsigned long long)(address - base), function ? " " : "",
	         function ? function : "");
	return true;
}

/* The lowest address that recurs in a full backtrace, or 0. */
static Dwarf_Addr cycle_anchor(const struct backtrace *trace)
{
	Dwarf_Addr lowest = 0;
	for (size_t i = 0; trace->count == MAX_FRAMES && i < trace->count; i++) {
		size_t repeats = 0;
		for (size_t j = 0; j < trace->count; j++)
			repeats += trace->frames[j] == trace->frames[i];
		if (repeats >= CYCLE_REPEATS && (!lowest || trace->frames[i] < lowest))
			lowest = trace->frames[i];
	}
	return lowest;
}

/* Symbols and unwinding tables come from the binaries alone, never from a debuginfod server. */
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                             const char *file, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
	*found = NULL;
	return -1;
}

/* /proc gives a stopped thread's stack pointer in the same way on every processor. */
static bool is_at_stack_end(pid_t thread, const void *address)
{
	char *path = alloc_format("/proc/%d/syscall", thread);
	struct buffer text = { 0 };
	struct error ignored;
	const char *field =
		file_read(path, 256, &text, &ignored) ? strchr(buffer_string(&text), ' ') : NULL;
	uintptr_t stack_pointer = field ? strtoull(field, NULL, 16) : 0;
	buffer_finish(&text);
	free(path);
	return stack_pointer &&
	       (uintptr_t)address + FRAME_REACH_BYTES - stack_pointer < 2 * FRAME_REACH_BYTES;
}

static void locate(pid_t process, pid_t thread, bool overflowed, struct crash_site *site)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_linux_proc_find_elf,
		                                  .find_debuginfo = find_no_debuginfo };
	struct backtrace trace = { .count = 0 };
	Dwfl *modules = dwfl_begin(&callbacks);
	if (modules && dwfl_linux_proc_report(modules, process) == 0 &&
	    dwfl_report_end(modules, NULL, NULL) == 0 &&
	    dwfl_linux_proc_attach(modules, process, true) == 0)
		dwfl_getthread_frames(modules, thread, add_frame, &trace);

	site->place[0] = '\0';
	Dwarf_Addr anchor = overflowed ? cycle_anchor(&trace) : 0;
	bool described = anchor && describe(modules, anchor, site);
	for (size_t i = 0; i < trace.count && !described; i++)
		described = describe(modules, trace.frames[i], site);
	dwfl_end(modules);
}

static bool may_be_crash(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGABRT || signal == SIGTRAP;
}

void crash_watch_stop(struct crash_watch *watch, pid_t process, pid_t thread, int wait_status)
{
	ptrace(PTRACE_SETOPTIONS, thread, NULL,
	       (long)(PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL));
	long signal = WSTOPSIG(wait_status);
	siginfo_t info;
	bool is_event = wait_status >> 16 || ptrace(PTRACE_GETSIGINFO, thread, NULL, &info) != 0;
	/* The first exec and each new thread stop with a signal that is not the target's. */
	if (is_event || signal == SIGSTOP || (signal == SIGTRAP && info.si_code == SI_USER)) {
		signal = 0;
	} else if (may_be_crash((int)signal)) {
		/* A handler that raises its signal again must not hide the fault. */
		bool is_fault = info.si_code > 0;
		if (is_fault) {
			watch->fault_signal = (int)signal;
			watch->overflowed =
				signal == SIGSEGV && is_at_stack_end(thread, info.si_addr);
		}
		if (is_fault || (signal != watch->fault_signal && !watch->overflowed))
			locate(process, thread, watch->overflowed, &watch->site);
	}
	ptrace(PTRACE_CONT, thread, NULL, signal);
}
