/* patch.h: turn the target's busy syscall instructions into jumps to gate_emulate.
 * This is only for speed: an instruction that is left alone traps, and gets the same answer. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Notes that the syscall instruction at site trapped, for the call `number`. */
void patch_note_site(uintptr_t site, long number);

/* Patches what has been noted, and says whether there was any. Call between runs. */
bool patch_noted_sites(void);

/* Where a thread that stopped at this address has to go on, since code may have been moved. */
uintptr_t patch_new_place(uintptr_t address);
