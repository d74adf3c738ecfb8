#include "real_target.h"

#include <criterion/criterion.h>

static bool run(void *context, const struct bytes *inputs, size_t count, enum run_mode mode,
                struct observation *observations)
{
	struct real_target *target = context;
	struct error err;
	target->runs += count;
	bool ran = executor_run(target->executor, inputs, count, mode, observations, &err);
	cr_assert(ran, "%s", err.message);
	return ran;
}

void real_target_init(struct real_target *target, const char *const *argv, const char *adapter_name)
{
	*target = (struct real_target){ .options = { .argv = (char *const *)argv,

		                                     .timeout_ms = 5000 } };
	struct error err = { "inference stopped" };
	target->executor = executor_create(&target->options, &err);
	cr_assert_not_null(target->executor, "%s", err.message);
	struct runner runner = { run, target, executor_input_path(target->executor) };
	target->adapter = adapter_name ? adapter_load(adapter_name, &err)
	                               : adapter_infer(runner,
	                                               (struct inference_clues){
							       .samples = &(struct bytes_list){ 0 },
							       .words = &(struct bytes_list){ 0 } },
	                                               &target->report);
	cr_assert_not_null(target->adapter, "%s", err.message);
	target->notebook.runner = runner;
	target->judge = judge_create(target->adapter, notebook_runner(&target->notebook));
}

struct verdict real_target_judge(struct real_target *target, struct bytes input)
{
	struct validator validator = judge_validator(target->judge);
	struct verdict verdict;
	cr_assert(validator.validate(validator.context, &input, 1, &verdict));
	return verdict;
}

void real_target_finish(struct real_target *target)
{
	judge_destroy(target->judge);
	notebook_finish(&target->notebook);
	adapter_destroy(target->adapter);
	executor_destroy(target->executor);
}
