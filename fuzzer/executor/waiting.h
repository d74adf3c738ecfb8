/* waiting.h: runs that neither end nor work, as when a viewer has opened a good file.
 *
 * Unless the options say, waiting counts as accepting once a fresh process has sat out the full
 * time limit with no complaint, and only for as long as no run has exited with status 0. */
#pragma once
#include "executor/process_tree.h"

/* As tree_wait, for one run. Gives TREE_AT_REST for a run that waits, if that counts as its answer.
 * The run's processes are then ending, and under a shim their server reports that as usual. */
enum tree_event waiting_watch_run(struct process_tree *tree, struct launch *launch, int fd,
                                  uint32_t timeout_ms);

/* That answer, as tree_observe gives one: status 0, or 1 if the output reads as a complaint. */
struct observation waiting_observe(const struct process_tree *tree);

/* Call this for the runs that give verdicts. */
void waiting_learn(struct launch *launch, const struct observation *observations, size_t count);
