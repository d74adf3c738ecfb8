/* persistent.h: many inputs in one process, which the shim restores after each. */
#pragma once
#include "executor/cuts.h"
#include "executor/server.h"

struct run_batch {
	const struct bytes *inputs;
	size_t count;
	enum run_mode mode;
	uint32_t timeout_ms;
	struct observation *observations;
	bool *answered; /* false at first, and left so for a run that needs a process of its own */
	const struct cuts *cuts; /* NULL if every run is to be whole */
	bool wants_trails;
};

/* Answers what it can, also with SERVER_DOWN. The outputs are valid until the server's next batch.
 * If it leaves a run, *deferred_for is the system call that it made, or minus its signal. */
enum server_result persistent_run(struct server *server, const struct run_batch *batch,
                                  int *deferred_for, struct error *err);
