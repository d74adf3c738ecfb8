#include "executor/crash_watch.h"

#include <bsd/string.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"
#include "executor/crash_place.h"
#include "executor/smashed_stack.h"
#include "forkserver/guard.h"

#define FOLLOW_ALL                                                                             \
	(PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | \
	 PTRACE_O_EXITKILL)

enum {
	/* How far below the stack pointer a function may first touch its frame. */
	FRAME_REACH_BYTES = 64 << 10,
	/* Nothing is mapped below this, so a fault there comes of a null pointer. */
	NULL_REACH_BYTES = 64 << 10,
	MAX_PROC_FILE_BYTES = 16 << 10,
};

/* The number after the first `label` in a file of /proc/THREAD, or 0. */
static uint64_t proc_number(pid_t thread, const char *file, const char *label, int base)
{
	char *path = alloc_format("/proc/%d/%s", thread, file);
	struct buffer text = { 0 };
	struct error ignored;
	const char *field = file_read(path, MAX_PROC_FILE_BYTES, &text, &ignored)
	                            ? strstr(buffer_string(&text), label)
	                            : NULL;
	uint64_t number = field ? strtoull(field + strlen(label), NULL, base) : 0;
	buffer_finish(&text);
	free(path);
	return number;
}

static bool has_signal(pid_t thread, const char *set, int signal)
{
	return proc_number(thread, "status", set, 16) >> (signal - 1) & 1;
}

static bool read_memory(pid_t thread, uintptr_t address, void *copy, size_t size)
{
	struct iovec here = { copy, size }, there = { (void *)address, size };
	return process_vm_readv(thread, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* /proc gives a stopped thread's stack pointer in the same way on every processor. */
static bool is_at_stack_end(pid_t thread, uintptr_t address)
{
	uintptr_t stack_pointer = proc_number(thread, "syscall", " ", 16);
	char byte;
	return stack_pointer && (stack_pointer - address < FRAME_REACH_BYTES ||
	                         !read_memory(thread, stack_pointer, &byte, 1));
}

static void describe_block(const struct crash_watch *watch, const struct guard_report *report,
                           const struct backtrace *trace, size_t first, struct buffer *place,
                           struct buffer *details)
{
	struct backtrace allocated, freed;
	unwinder_resolve(&watch->unwinder, report->block.allocated, GUARD_FRAMES, &allocated);
	unwinder_resolve(&watch->unwinder, report->block.freed, GUARD_FRAMES, &freed);
	/* Where a write is noticed says nothing of where it was made. */
	if (report->is_late)
		place_of_crash(&allocated, 0, place);
	else
		place_of_heap_error(trace, first, &allocated, place);
	buffer_append_format(details, "The block was allocated at:\n");
	backtrace_print(&allocated, 0, details);
	if (freed.count)
		buffer_append_format(details, "It was freed at:\n");
	backtrace_print(&freed, 0, details);
}

static bool describe_heap_error(const struct crash_watch *watch, const struct backtrace *trace,
                                size_t first, struct buffer *place, struct buffer *details)
{
	struct crash_site *site = &watch->notes->site;
	struct guard_report report;
	if (!watch->is_guarded ||
	    !read_memory(watch->unwinder.thread, GUARD_ARENA_ADDRESS, &report, sizeof report) ||
	    report.error == GUARD_NO_ERROR || report.error >= GUARD_ERRORS)
		return false;
	uint64_t offset = report.address - report.block.start;
	site->guard_error = (char)report.error;
	site->is_in_slack =
		offset - report.block.size < -report.block.size % GUARD_MALLOC_ALIGNMENT;
	strlcpy(site->what, guard_error_name(report.error), sizeof site->what);
	if (report.is_late)
		strlcat(site->what, " of a block made", sizeof site->what);
	buffer_append_format(details,
	                     "The guarding allocator met a %s at offset %" PRId64
	                     " of a block of %" PRIu64 " bytes.\n%s at:\n",
	                     guard_error_name(report.error), (int64_t)offset, report.block.size,
	                     report.is_late ? "That was noticed only later," : "It happened");
	backtrace_print(trace, first, details);
	describe_block(watch, &report, trace, first, place, details);
	return true;
}

static void describe_signal(const struct crash_watch *watch, const struct caught_signal *cause,
                            const struct backtrace *trace, size_t first, struct buffer *place,
                            struct buffer *details)
{
	struct crash_site *site = &watch->notes->site;
	const char *name = sigabbrev_np(cause->signal);
	if (cause->is_overflow && place_of_recursion(trace, first, place)) {
		strlcpy(site->what, SITE_STACK_OVERFLOW, sizeof site->what);
	} else if (cause->is_fault && (cause->signal == SIGSEGV || cause->signal == SIGBUS) &&
	           stack_is_smashed(cause->thread, trace, first, cause->address, place)) {
		strlcpy(site->what, SITE_SMASHED_STACK, sizeof site->what);
		site->is_wild = true;
	} else {
		site->is_wild = cause->is_wild;
		snprintf(site->what, sizeof site->what, "SIG%s", name);
		place_of_crash(trace,
		               cause->signal == SIGABRT ? place_skip_raising(trace, first) : first,
		               place);
	}
	buffer_append_format(details, "SIG%s", name);
	if (cause->is_fault && (cause->signal == SIGSEGV || cause->signal == SIGBUS))
		buffer_append_format(details, ", for address 0x%" PRIxPTR ",", cause->address);
	buffer_append_format(details, " came at:\n");
	backtrace_print(trace, first, details);
}

/* The trace is of the thread that `cause` came to, and starts to matter at first. */
static void note_site(const struct crash_watch *watch, const struct caught_signal *cause,
                      const struct backtrace *trace, size_t first, const char *ending)
{
	struct crash_site *site = &watch->notes->site;
	struct buffer place = { 0 }, details = { 0 };
	*site = (struct crash_site){ .guard_error = GUARD_NO_ERROR };
	if (!describe_heap_error(watch, trace, first, &place, &details)) {
		describe_signal(watch, cause, trace, first, &place, &details);
		buffer_append(&details, bytes_of_string(ending));
	}
	pid_t process = (pid_t)proc_number(cause->thread, "status", "\nTgid:", 10);
	if (watch->first_process && process != watch->first_process)
		buffer_append_format(&details,
		                     "That was not in the target's first process, whose exit "
		                     "status may not show it.\n`strace -f -e trace=none` shows how "
		                     "each process ends.\n");
	strlcpy(site->place, buffer_string(&place), sizeof site->place);
	strlcpy(site->details, buffer_string(&details), sizeof site->details);
	watch->notes->has_site = true;
	buffer_finish(&place);
	buffer_finish(&details);
}

static struct caught_signal *find_caught(struct crash_watch *watch, pid_t thread)
{
	for (size_t i = 0; i < MAX_CAUGHT_SIGNALS; i++)
		if (watch->caught[i].thread == thread)
			return &watch->caught[i];
	return NULL;
}

static void on_fatal_signal(struct crash_watch *watch, struct caught_signal fatal)
{
	struct caught_signal *caught = find_caught(watch, fatal.thread);
	struct caught_signal earlier = caught ? *caught : fatal;
	if (caught)
		caught->thread = 0;
	if (watch->notes->signal)
		return;
	watch->notes->signal = fatal.signal;
	if (watch->tracing != TRACE_SITES)
		return;
	struct backtrace trace;
	unwinder_trace(&watch->unwinder, fatal.thread, &trace);
	/* A handler that dies must not hide the fault, nor one that there was no stack left for. */
	fatal.is_overflow |= earlier.is_overflow;
	/* A signal that its own handler raises again comes only once that has returned. */
	bool is_raised_again = !fatal.is_fault && fatal.signal == earlier.signal;
	if (caught && trace.interrupted)
		note_site(watch, &earlier, &trace, trace.interrupted, "");
	else
		note_site(watch, is_raised_again ? &earlier : &fatal, &trace, 0, "");
}

static void on_crash_signal(struct crash_watch *watch, pid_t thread, const siginfo_t *info)
{
	struct caught_signal signal = { .thread = thread,
		                        .signal = info->si_signo,
		                        .is_fault = info->si_code > 0,
		                        .address = (uintptr_t)info->si_addr };
	bool is_caught = has_signal(thread, "\nSigCgt:", signal.signal);
	/* A trap with a handler is a breakpoint, the shim's or the target's own. */
	if (is_caught ? signal.signal == SIGTRAP : has_signal(thread, "\nSigIgn:", signal.signal))
		return;
	signal.is_overflow = signal.is_fault && signal.signal == SIGSEGV &&
	                     is_at_stack_end(thread, signal.address);
	/* The kernel gives no address for a pointer that could never be valid. */
	signal.is_wild = signal.is_fault && (signal.signal == SIGSEGV || signal.signal == SIGBUS) &&
	                 (info->si_code == SI_KERNEL || signal.address >= NULL_REACH_BYTES);
	if (!is_caught) {
		on_fatal_signal(watch, signal);
		return;
	}
	struct caught_signal *slot = find_caught(watch, thread);
	/* A handler that raises a signal in its turn has the fault to thank for it. */
	if (slot && !signal.is_fault)
		return;
	*(slot ? slot : &watch->caught[watch->caught_count++ % MAX_CAUGHT_SIGNALS]) = signal;
	ptrace(PTRACE_SETOPTIONS, thread, NULL, (long)(FOLLOW_ALL | PTRACE_O_TRACEEXIT));
}

/* Whether the dying thread is in a call that exits, or that sends or unblocks a signal. */
static bool has_ended_itself(pid_t thread)
{
	uint64_t call = proc_number(thread, "syscall", "", 10);
	return call == SYS_exit || call == SYS_exit_group || call == SYS_kill ||
	       call == SYS_tgkill || call == SYS_tkill || call == SYS_rt_sigprocmask;
}

static void on_exit_of(struct crash_watch *watch, pid_t thread)
{
	struct caught_signal *slot = find_caught(watch, thread);
	unsigned long message;
	if (!slot || ptrace(PTRACE_GETEVENTMSG, thread, NULL, &message) != 0)
		return;
	struct caught_signal caught = *slot;
	slot->thread = 0;
	int status = (int)message;
	bool is_first_thread = proc_number(thread, "status", "\nTgid:", 10) == (uint64_t)thread;
	/* Another thread or process may end a sound run just as this one handles a fault. */
	bool may_be_chance =
		WIFSIGNALED(status) ? !watch->notes->signal : status == 0 && !is_first_thread;
	if (may_be_chance && !has_ended_itself(thread))
		return;

	struct backtrace trace;
	unwinder_trace(&watch->unwinder, thread, &trace);
	if (!trace.interrupted) {
		watch->notes->carried_on |= caught.is_fault;
	} else if (WIFSIGNALED(status)) {
		if (!watch->notes->signal)
			watch->notes->signal = caught.signal;
		note_site(watch, &caught, &trace, trace.interrupted, "");
	} else if (!watch->notes->signal) {
		char *ending = alloc_format("The target caught it, and exited with status %d.\n",
		                            WEXITSTATUS(status));
		watch->notes->signal = caught.signal;
		note_site(watch, &caught, &trace, trace.interrupted, ending);
		free(ending);
	}
}

static bool may_be_crash(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGABRT || signal == SIGTRAP;
}

void crash_watch_stop(struct crash_watch *watch, pid_t thread, int wait_status)
{
	long signal = WSTOPSIG(wait_status);
	siginfo_t info;
	if (wait_status >> 16) {
		if (wait_status >> 16 == PTRACE_EVENT_EXIT)
			on_exit_of(watch, thread);
		signal = 0;
	} else if (ptrace(PTRACE_GETSIGINFO, thread, NULL, &info) != 0) {
		/* The target has stopped itself. Only untraced can it wait for SIGCONT. */
		ptrace(PTRACE_DETACH, thread, NULL, NULL);
		return;
	} else if (!watch->has_started) {
		/* The first exec stops with a signal that is not the target's. */
		ptrace(PTRACE_SETOPTIONS, thread, NULL, (long)FOLLOW_ALL);
		watch->has_started = watch->notes->is_traced = true;
		signal = 0;
	} else if (signal == SIGSTOP && info.si_pid == 0) {
		signal = 0; /* and so does each new thread and process */
	} else if (may_be_crash((int)signal)) {
		on_crash_signal(watch, thread, &info);
	}
	ptrace(PTRACE_CONT, thread, NULL, signal);
}

void crash_watch_finish(struct crash_watch *watch)
{
	dwfl_end(watch->unwinder.modules);
}
