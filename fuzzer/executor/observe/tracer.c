#include "executor/observe/tracer.h"

enum {
	MAX_SKIP_ROUNDS = 256
};

static void on_run(void *context, const struct server *server, const struct shim_run *run,
                   size_t input)
{
	struct tracer *tracer = context;
	trace_log_add(&tracer->log, tracer->planner, server->shared, run, input);
	tracer->log.traces[input].was_deferred =
		server->role == SHIM_ROLE_FORK && tracer->ladder->persistent.shared;
}

bool tracer_init(struct tracer *tracer, struct ladder *ladder, struct planner *planner,
                 struct error *err)
{
	*tracer = (struct tracer){ .planner = planner, .ladder = ladder };
	return lane_init(&tracer->lane, ladder, SHIM_WATCH_COMPARISONS,
	                 (struct server_listener){ on_run, tracer }, err);
}

void tracer_finish(struct tracer *tracer)
{
	lane_finish(&tracer->lane);
	trace_log_finish(&tracer->log);
}

bool tracer_run(struct tracer *tracer, const struct bytes *inputs, size_t count,
                struct observation *observations, struct error *err)
{
	planner_add_comparisons(tracer->planner);
	trace_log_clear(&tracer->log);
	return lane_run(&tracer->lane, tracer->ladder, inputs, count, observations, err);
}

void tracer_probes(struct bytes probes[TRACER_PROBES])
{
	probes[0] = bytes_of_string("1");
	probes[1] =
		bytes_of_string("A \x81<{[(0\n#zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz"
	                        "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz");
}

static bool are_alike(const struct comparison *a, const struct comparison *b)
{
	if (a->site != b->site)
		return false;
	if (a->kind != COMPARISON_STRINGS)
		return a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1];
	return bytes_equal(operand_text_view(&a->texts[0]), operand_text_view(&b->texts[0])) &&
	       bytes_equal(operand_text_view(&a->texts[1]), operand_text_view(&b->texts[1]));
}

static size_t count_alike(const struct trace *a, const struct trace *b)
{
	size_t count = 0;
	while (count < size_min(a->count, b->count) &&
	       are_alike(&a->comparisons[count], &b->comparisons[count]))
		count++;
	return count;
}

bool tracer_skip_common_start(struct tracer *tracer, struct error *err)
{
	struct bytes probes[TRACER_PROBES];
	struct observation seen[TRACER_PROBES];
	tracer_probes(probes);
	for (size_t round = 0; round < MAX_SKIP_ROUNDS; round++) {
		if (!tracer_run(tracer, probes, TRACER_PROBES, seen, err))
			return false;
		/* Runs that were abandoned are alike to their end, whatever the input. */
		if (seen[0].end == RUN_SKIPPED || seen[1].end == RUN_SKIPPED)
			break;
		size_t common = count_alike(&tracer->log.traces[0], &tracer->log.traces[1]);
		/* A little is not worth the risk that other inputs differ sooner. */
		if (common < SHIM_MAX_VISITS)
			break;
		tracer->lane.persistent.shared->observer.skipped_comparisons +=
			(uint32_t)common / 2;
		tracer->lane.fork.shared->observer.skipped_comparisons += (uint32_t)common / 2;
	}
	return true;
}
