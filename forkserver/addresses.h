/* addresses.h: where bfuzz's own memory lies in a target, on x86-64.
 *
 * Among the target's libraries it would fill holes and move neighbours, and a stray access that
 * faults in a fresh process would succeed. Nothing lives in this stretch just below where programs
 * are loaded, and every sanitizer allows it. The shim's image is linked at 0x551000000000. */
#pragma once
#include <stdint.h>

#define SHIM_MAPPINGS_ADDRESS UINT64_C(0x552000000000)
#define GUARD_ARENA_ADDRESS UINT64_C(0x553000000000)
/* For memory of the snapshot that a run has unmapped. */
#define SHIM_PARKING_ADDRESS UINT64_C(0x554000000000)
