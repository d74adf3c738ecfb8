/* tracer.h: run inputs in the lane that logs comparisons. */
#pragma once
#include "executor/observe/lane.h"
#include "executor/observe/logs.h"

#define TRACER_PROBES 2

struct tracer {
	struct planner *planner;
	struct ladder *ladder;
	struct lane lane;
	struct trace_log log;
};

/* Borrows both. Call tracer_finish whether or not this succeeds. */
bool tracer_init(struct tracer *tracer, struct ladder *ladder, struct planner *planner,
                 struct error *err);

/* Accepts all zeros. */
void tracer_finish(struct tracer *tracer);

/* As lane_run, for at most OBSERVER_MAX_TRACES inputs. Their traces are then in the log. */
bool tracer_run(struct tracer *tracer, const struct bytes *inputs, size_t count,
                struct observation *observations, struct error *err);

/* Two inputs that have nothing in common. */
void tracer_probes(struct bytes probes[TRACER_PROBES]);

/* Some targets do the same long work in every run before they look at the input, which would fill
 * the log. Has later runs skip most of that. The planner must know the functions that the probes
 * enter, or their traces would be alike beyond that point. */
bool tracer_skip_common_start(struct tracer *tracer, struct error *err);
