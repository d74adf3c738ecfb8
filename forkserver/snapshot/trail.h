/* trail.h: note the points that a run passes, and end it at one where its verdict is known.
 * The controller learns which those are; see fuzzer/executor/cuts.h. */
#pragma once
#include "forkserver/protocol.h"
#include "forkserver/snapshot/gate.h"

void trail_start_run(size_t index);

/* Call once the call has been carried out. The cut to end the run at, or NULL. */
const struct shim_cut *trail_pass(const struct call *call);

void trail_end_run(bool has_exited);
