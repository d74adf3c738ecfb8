#include "forkserver/guard/errors.h"

#include <execinfo.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#include "forkserver/guard/slots.h"

enum {
	WRITE_FAULT = 2 /* a bit of a page fault's error code */
};

/* The C library's own, under a name that is not replaced here. */
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

static struct sigaction wished;

static void print_frames(const char *heading, const uint64_t *frames)
{
	size_t count = 0;
	while (count < GUARD_FRAMES && frames[count])
		count++;
	if (count == 0 || dprintf(STDERR_FILENO, "%s\n", heading) < 0)
		return;
	backtrace_symbols_fd((void *const *)frames, (int)count, STDERR_FILENO);
}

void errors_report(enum guard_error error, const void *address, const struct guard_block *block,
                   bool is_late)
{
	static const struct sigaction default_action;
	struct guard_report *report = (struct guard_report *)GUARD_ARENA_ADDRESS;
	/* Printing may allocate, and meet the same error. */
	if (report->error == GUARD_NO_ERROR) {
		*report = (struct guard_report){ error, is_late, (uintptr_t)address, *block };
		dprintf(STDERR_FILENO,
		        "bfuzz-guard: %s at offset %" PRId64 " of a block of %" PRIu64 " bytes\n",
		        guard_error_name(error), (int64_t)(report->address - block->start),
		        block->size);
		print_frames("allocated at", report->block.allocated);
		print_frames("freed at", report->block.freed);
	}
	__sigaction(SIGABRT, &default_action, NULL);
	abort();
}

static void report_fault(const struct slot *slot, const void *address, bool is_write)
{
	uint64_t offset = (uintptr_t)address - slot->block.start;
	enum guard_error error = is_write ? GUARD_WRITE_PAST_END : GUARD_READ_PAST_END;
	if (slot->state == SLOT_FREED &&
	    (uintptr_t)address - (uintptr_t)slot->pages < slot->capacity)
		error = is_write ? GUARD_WRITE_AFTER_FREE : GUARD_READ_AFTER_FREE;
	else if ((int64_t)offset < 0)
		error = is_write ? GUARD_WRITE_BEFORE_START : GUARD_READ_BEFORE_START;
	else if (offset < slot->block.size)
		return; /* the target has protected its own block */
	errors_report(error, address, &slot->block, false);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
	static const struct sigaction default_action;
	const struct slot *slot =
		info->si_code > 0 && slots_hold(info->si_addr) ? slots_find(info->si_addr) : NULL;
	if (slot)
		report_fault(slot, info->si_addr,
		             ((ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & WRITE_FAULT);
	if (wished.sa_handler != SIG_DFL && wished.sa_handler != SIG_IGN) {
		wished.sa_sigaction(number, info, context);
		return;
	}
	/* A fault comes again by itself. */
	__sigaction(number, &default_action, NULL);
	if (info->si_code <= 0)
		raise(number);
}

static int take_faults(void)
{
	struct sigaction action = wished;
	action.sa_sigaction = on_fault;
	action.sa_flags |= SA_SIGINFO;
	return __sigaction(SIGSEGV, &action, NULL);
}

void errors_watch_faults(void)
{
	struct sigaction old;
	if (__sigaction(SIGSEGV, NULL, &old) == 0 && old.sa_sigaction != on_fault)
		wished = old;
	take_faults();
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	if (number != SIGSEGV)
		return __sigaction(number, action, old);
	struct sigaction before = wished;
	if (action)
		wished = *action;
	if (old)
		*old = before;
	return action ? take_faults() : 0;
}

/* The C library's signal does not go through the sigaction above. */
EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
	struct sigaction old, action = { .sa_handler = handler, .sa_flags = SA_RESTART };
	return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}
