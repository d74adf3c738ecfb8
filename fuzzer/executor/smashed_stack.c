#include "executor/smashed_stack.h"

#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "executor/functions.h"
#include "forkserver/x86.h"

/* All ones if it cannot be read. */
static uint64_t word_at(pid_t thread, uint64_t address)
{
	return (uint64_t)ptrace(PTRACE_PEEKDATA, thread, address, NULL);
}

static bool follows_a_call(pid_t thread, uint64_t address)
{
	uint8_t code[8];
	uint64_t word = word_at(thread, address - sizeof code);
	memcpy(code, &word, sizeof code);
	for (size_t size = 2; size < sizeof code; size++) {
		const uint8_t *call = code + sizeof code - size;
		if ((call[0] == OP_CALL && size == 5) ||
		    (call[0] == OP_INDIRECT && (call[1] >> 3 & 7) == 2))
			return true;
	}
	return false;
}

static bool can_be_unwound(struct frame frame)
{
	Dwarf_Addr bias;
	Dwarf_Frame *rules = NULL;
	Dwarf_CFI *table = frame.module ? dwfl_module_eh_cfi(frame.module, &bias) : NULL;
	bool has_rules = table && dwarf_cfi_addrframe(table, frame.address - bias, &rules) == 0;
	free(rules);
	return has_rules;
}

/* A coroutine's first function returns to the start of another. */
static bool is_return_address(pid_t thread, Dwfl_Module *module, uint64_t address)
{
	return follows_a_call(thread, address) ||
	       (can_be_unwound((struct frame){ address, module }) &&
	        function_start(module, address) == address);
}

/* For a thread that has come to no code. A bad call would have left a return address on top. */
static bool has_returned_astray(pid_t thread)
{
#ifdef __x86_64__
	struct user_regs_struct registers;
	return ptrace(PTRACE_GETREGS, thread, NULL, &registers) == 0 &&
	       !follows_a_call(thread, word_at(thread, registers.rsp));
#else
	(void)thread;
	return false;
#endif
}

static bool has_lost_its_caller(pid_t thread, const struct backtrace *trace, size_t index)
{
	if (index + 1 == trace->count)
		return trace->count < BACKTRACE_MAX_FRAMES;
	struct frame caller = trace->frames[index + 1];
	return !is_return_address(thread, caller.module, caller.address + 1);
}

bool stack_is_smashed(pid_t thread, const struct backtrace *trace, size_t first, uint64_t address,
                      struct buffer *place)
{
#ifndef __x86_64__
	return false;
#endif
	if (first >= trace->count)
		return false;
	size_t own = first;
	while (own + 1 < trace->count && can_be_unwound(trace->frames[own]) &&
	       frame_is_runtime(trace->frames[own]) && !has_lost_its_caller(thread, trace, own))
		own++;
	struct frame frame = trace->frames[own];
	if (!can_be_unwound(frame))
		return own == 0 && frame.address == address && has_returned_astray(thread);
	if (!has_lost_its_caller(thread, trace, own) || (own > first && frame_is_runtime(frame)))
		return false;
	frame.address = function_start(frame.module, frame.address);
	frame_print(frame, place);
	return true;
}
