/* real_target.h: a judge for a real program, with a named or an inferred adapter. */
#pragma once
#include "adapters/infer/infer.h"
#include "adapters/infer/notebook.h"
#include "adapters/judge/judge.h"
#include "executor/executor.h"

struct real_target {
	struct executor_options options;
	struct executor *executor;
	struct adapter *adapter;
	struct judge *judge;
	struct notebook notebook; /* the tests ask about each input many times */
	struct inference_report report;
	size_t runs;
};

/* adapter_name is as for adapter_load, or NULL to infer one. Any failure fails the test. */
void real_target_init(struct real_target *target, const char *const *argv,
                      const char *adapter_name);

struct verdict real_target_judge(struct real_target *target, struct bytes input);

void real_target_finish(struct real_target *target);
