/* short_trial.h: open executors with a trial of three inputs.
 *
 * The full trial costs more than most tests do, and is the same for every executor of one target.
 * So a test asks for it only where auto's choice is what it checks. */
#pragma once
#include "executor/executor.h"

/* As executor_create, with the trial that bfuzz itself runs. */
struct executor *create_after_full_trial(const struct executor_options *options, struct error *err);
