/* executor.h: run a target on inputs, confined, and report what happened. */
#pragma once
#include "base/error.h"
#include "base/observation.h"
#include "executor/options.h"
#include "executor/refusals.h"

struct executor;
struct watcher;

/* Starts the target and tries the executors against spawn. NULL if the target cannot be run, or
 * if the kind asked for does not work on it. This forks helper processes, so call it before
 * starting threads or allocating much. They end with the caller, however it ends. */
struct executor *executor_create(const struct executor_options *options, struct error *err);

/* Ends every process that it started and removes the scratch folder. Accepts NULL. */
void executor_destroy(struct executor *executor);

/* As struct runner's run. A target that crashes, hangs or kills its server still gives true.
 * False means an interruption, a broken executor, or a named executor caught disagreeing with a
 * fresh process: err says which. */
bool executor_run(struct executor *executor, const struct bytes *inputs, size_t count,
                  enum run_mode mode, struct observation *observations, struct error *err);

/* While allowed, executor_run and executor_explore learn where a run's verdict is known, and end
 * most runs there; see cuts.h. The watcher's runs use whatever has been learned. */
void executor_allow_cuts(struct executor *executor, bool allowed);

/* Begins to observe the target, given a coverage in the options. Where that cannot work, now or
 * later, there is a notice and runs go on without. False as for executor_run. */
bool executor_observe(struct executor *executor, struct error *err);

/* NULL without a coverage. See observe/watcher.h. */
struct watcher *executor_watcher(struct executor *executor);

/* As executor_run, and adds the blocks that these inputs are the first to reach to the watcher's
 * hits. No other call uses up a first hit. */
bool executor_explore(struct executor *executor, const struct bytes *inputs, size_t count,
                      enum run_mode mode, struct observation *observations, struct error *err);

/* Takes a sample now, on this input, and updates the status. That ends the life of the outputs of
 * executor_run. False as for that function. */
bool executor_sample(struct executor *executor, struct bytes input, struct error *err);

/* Runs one input in a fresh process with no shim. The outputs are valid until the next call of
 * this function, and those of executor_run stay valid. setting may be NULL. */
bool executor_run_fresh(struct executor *executor, struct bytes input, uint32_t timeout_ms,
                        struct observation *observation, const struct run_setting *setting,
                        struct error *err);

/* What confinement refused in the last executor_run_fresh, in order. */
const struct refusals *executor_refusals(const struct executor *executor);

/* Whether the guarding allocator can be loaded into the target. */
bool executor_can_guard(const struct executor *executor);

/* As executor_run, under the guarding allocator, given `guards` in the options. These runs are not
 * audited, and leave the outputs of the others valid. */
bool executor_run_guarded(struct executor *executor, enum guard_layout layout,
                          const struct bytes *inputs, size_t count,
                          struct observation *observations, struct error *err);

/* What another launcher needs, to start the target as the setting would. Release variables with
 * bytes_list_finish; the rest is borrowed. */
struct launch_recipe {
	const char *program;
	const struct bytes_list *command; /* with "@@" wherever it names the input */
	const char *folder;               /* the user's working directory; NULL if it has gone */
	/* Entries of that folder which the target must not get at, as it would change them. */
	const struct bytes_list *private_names;
	const char *input_name;      /* where in the folder the input has to be; NULL if anywhere */
	const char *input_link;      /* a path outside it that has to lead there; may be NULL */
	struct bytes_list variables; /* "NAME=value", without those that name the scratch folder */
	uint64_t memory_bytes;       /* as in confinement_options */
	uint64_t data_bytes;         /* the limit that holds if that is 0 */
};

struct launch_recipe executor_recipe(const struct executor *executor,
                                     const struct run_setting *setting);

/* How many variables the usual environment has. */
size_t executor_count_variables(const struct executor *executor);

/* Changes the limit for later calls of executor_run. Persistent mode counts processor time, so
 * there a limit of a few milliseconds holds on a busy machine too. */
void executor_set_timeout(struct executor *executor, uint32_t timeout_ms);

/* What waiting means, as far as that is known. The second yields to the options. */
enum waiting executor_waiting(const struct executor *executor);
void executor_set_waiting(struct executor *executor, enum waiting meaning);

/* Kept up to date until executor_destroy. */
const struct executor_status *executor_status(const struct executor *executor);

/* As struct runner's input_path. */
const char *executor_input_path(const struct executor *executor);

/* Paths of the files that make up the target, as far as they are known: the program first, then
 * files named in its command, then its libraries and the files that it opens before its input. */
const struct bytes_list *executor_target_files(const struct executor *executor);
