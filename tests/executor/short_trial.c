#include "tests/executor/short_trial.h"

#include "base/alloc.h"
#include "executor/trial.h"

/* The linker's --wrap gives these names. */
bool __real_trial_run_fresh(struct trial *trial, struct ladder *ladder, struct error *err);
bool __wrap_trial_run_fresh(struct trial *trial, struct ladder *ladder, struct error *err);

static bool wants_full_trial;

bool __wrap_trial_run_fresh(struct trial *trial, struct ladder *ladder, struct error *err)
{
	/* One for each response of the hazard programs. */
	static const char *const texts[] = { "1\n", ")", "(" };
	if (wants_full_trial)
		return __real_trial_run_fresh(trial, ladder, err);
	trial_finish(trial);
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		bytes_list_add(&trial->inputs, bytes_of_string(texts[i]));
	return trial_run_inputs(trial, ladder, err);
}

struct executor *create_after_full_trial(const struct executor_options *options, struct error *err)
{
	wants_full_trial = true;
	struct executor *executor = executor_create(options, err);
	wants_full_trial = false;
	return executor;
}
