/* watcher.h: observe one executor's target.
 *
 * The executor's own servers have breakpoints on the blocks that no input has reached. The watcher
 * adds three lanes of servers, which give no verdicts: one has breakpoints on the blocks that no
 * valid input has reached, one on those that watcher_reach asks about, and one logs comparisons. */
#pragma once
#include "base/observation.h"
#include "executor/observe/logs.h"

struct executor_options;
struct ladder;
struct watcher;

/* These are for the executor. */

/* Call it before the ladder's servers are made. It borrows both arguments. */
struct watcher *watcher_create(struct ladder *ladder, const struct executor_options *options,
                               struct error *err);

/* Accepts NULL. */
void watcher_destroy(struct watcher *watcher);

/* Makes the further servers, and has the ladder's report to it. It forks. */
bool watcher_attach(struct watcher *watcher, struct error *err);

/* Plans the loaded modules and runs the empty input. Does nothing but say so if that fails. */
bool watcher_start(struct watcher *watcher, struct error *err);

/* Says why, as a clause, and observes no more. Nor do those who share the coverage. */
void watcher_give_up(struct watcher *watcher, const char *reason);

/* While it is suspended, the target runs as if it had never been observed. */
void watcher_suspend(struct watcher *watcher, bool suspended);

/* If it explores, the ladder's runs in the batch retire the blocks that they hit, and add them to
 * watcher_hits. Other runs of the ladder leave no mark. */
void watcher_begin_batch(struct watcher *watcher, bool explores);

/* True if the batch explored, and should be run again because the observed modules have changed. */
bool watcher_end_batch(struct watcher *watcher);

/* These are for the executor's users. Those that run inputs take at most RUN_MAX_BATCH, and return
 * false as executor_run does. An input that they cannot run ends in RUN_SKIPPED. */

/* Accepts NULL. None of the functions below may be called otherwise. */
bool watcher_is_active(const struct watcher *watcher);

/* The first hits since the log was last cleared, which is for the caller to do. */
struct hit_log *watcher_hits(struct watcher *watcher);

/* Marks those in the coverage with some enum reached_by flags, and clears the log. */
void watcher_mark_hits(struct watcher *watcher, unsigned flags);

/* Runs inputs that are taken to be valid, and adds the blocks that no such input has reached to
 * watcher_hits. The outputs are valid until the watcher's next run. */
bool watcher_run_valid(struct watcher *watcher, const struct bytes *inputs, size_t count,
                       struct observation *observations, struct error *err);

/* As struct observer's reach. */
bool watcher_reach(struct watcher *watcher, const struct bytes *inputs, size_t count,
                   const uint32_t *blocks, size_t block_count, uint64_t *reached,
                   struct error *err);

/* As struct observer's trace, but leaves it to the caller to judge how each run ended. Only
 * functions that an explored or valid input has entered are sure to be logged. */
bool watcher_trace(struct watcher *watcher, const struct bytes *inputs, size_t count,
                   struct observation *observations, struct trace *traces, struct error *err);

/* As struct observer's mute. */
void watcher_mute(struct watcher *watcher, uint32_t site, bool muted);
