/* old_landlock.h: make this process take the kernel's Landlock for an older one. The executor then
 * asks only for what that version has, so the kernel leaves the same things open. */
#pragma once

/* Skips the test if the kernel's own version is older still. 0 ends the pretence. */
void pretend_landlock_abi(long abi);
