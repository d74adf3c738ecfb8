/* patch.h: turn the target's busy syscall instructions into jumps to gate_emulate.
 * This is only for speed: an instruction that is left alone traps, and gets the same answer. */
#pragma once
#include <stdint.h>
#include <ucontext.h>

/* Notes that the syscall instruction at site trapped, for the call `number`. */
void patch_note_site(uintptr_t site, long number);

/* Patches what has been noted. Call between runs. If the instruction at *resume_at is moved,
 * *resume_at follows it. */
void patch_noted_sites(greg_t *resume_at);
