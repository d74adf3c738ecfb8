/* patch.h: turn the target's busy syscall instructions into jumps to gate_emulate.
 * This is only for speed: an instruction that is left alone traps, and gets the same answer. */
#pragma once
#include <stdint.h>

/* Notes that the syscall instruction at site trapped, for the call `number`. */
void patch_note_site(uintptr_t site, long number);

/* Patches what has been noted. Call between runs. */
void patch_noted_sites(void);
