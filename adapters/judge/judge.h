/* judge.h: a validator made of an adapter and a runner. */
#pragma once
#include "adapters/rules/adapter.h"
#include "base/observation.h"
#include "base/verdict.h"

struct judge;

/* Borrows the adapter until judge_destroy. An inferred adapter goes on learning here. */
struct judge *judge_create(struct adapter *adapter, struct runner runner);

/* Accepts NULL. */
void judge_destroy(struct judge *judge);

/* Adds the adapter's prefix and suffix to each input, runs it, and gives indexes into the input
 * alone. A verdict may take more than one run. */
struct validator judge_validator(struct judge *judge);

/* Whether a [crash] rule matches this response of a run that exited. Runs nothing, and may be
 * called from within the runner. */
bool judge_finds_crash(struct judge *judge, struct bytes bytes_run,
                       const struct observation *observation);

/* Whether the adapter takes this response as a yes to the bytes that were run. Runs nothing. */
bool judge_accepts(struct judge *judge, struct bytes bytes_run,
                   const struct observation *observation);
