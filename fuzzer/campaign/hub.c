#include "campaign/hub.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum {
	/* The figures are saved every second at first, and then as often as afl-fuzz plots. */
	EARLY_SECONDS = 60,
	LATE_CHECKPOINT_SECONDS = 5,
	/* Just under a second, so that each second's line has a speed of its own. */
	SPEED_WINDOW_US = 850 * 1000,
	HOPELESS_AFTER_SECONDS = 15,
	CHECKPOINTS_PER_SUMMARY = 3,
	/* A library counts only once an input enters it, so until a resumed campaign has replayed
	 * its inputs, a lower total does not show that other code is being observed. */
	REPLAY_SECONDS = 30,
};

void hub_init(struct hub *hub, struct limits limits, const char *command_line, bool allow_screen)
{
	*hub = (struct hub){ .mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
		             .command_line = command_line };
	budget_init(&hub->budget, limits);
	display_init(&hub->display, allow_screen);
	hub->status.limits = limits;
}

void hub_finish(struct hub *hub)
{
	store_finish(&hub->store);
	responses_finish(&hub->responses);
	coverage_destroy(hub->coverage);
	pthread_mutex_destroy(&hub->mutex);
}

void hub_start(struct hub *hub)
{
	struct stats *stats = &hub->status.stats;
	*stats = hub->store.earlier;
	stats->start_time = (uint64_t)time(NULL);
	stats->fuzzer_pid = (uint64_t)getpid();
	store_count(&hub->store, stats);
	hub->status.folder = hub->store.instance.folder.text;
	hub->started = true;
}

void hub_lock(struct hub *hub)
{
	pthread_mutex_lock(&hub->mutex);
}

void hub_unlock(struct hub *hub)
{
	pthread_mutex_unlock(&hub->mutex);
}

void hub_notice(struct hub *hub, const char *format, ...)
{
	char line[2048];
	va_list args;
	va_start(args, format);
	vsnprintf(line, sizeof line, format, args);
	va_end(args);
	hub_lock(hub);
	display_notice(&hub->display, line);
	hub_unlock(hub);
}

void hub_fail(struct hub *hub, const struct error *cause)
{
	hub_lock(hub);
	if (!hub->failed)
		hub->error = *cause;
	hub->failed = true;
	budget_stop(&hub->budget, STOP_FAILED);
	hub_unlock(hub);
}

uint64_t hub_age_us(const struct hub *hub, uint64_t now_us)
{
	return hub->store.earlier.run_time_ms * 1000 + now_us - hub->budget.start_us;
}

uint64_t hub_execs(const struct hub *hub)
{
	return hub->store.earlier.execs_done + hub->budget.execs;
}

void hub_append_name_fields(const struct hub *hub, struct buffer *fields)
{
	buffer_append_format(fields, "time:%" PRIu64 ",execs:%" PRIu64,
	                     hub_age_us(hub, clock_now_us()) / 1000, hub_execs(hub));
}

static double per_second(uint64_t count, uint64_t span_us)
{
	return span_us ? (double)count * US_PER_SECOND / (double)span_us : 0;
}

static void update_blocks(struct hub *hub)
{
	struct status *status = &hub->status;
	struct block_counts none = { 0 };
	struct block_counts own = hub->coverage ? coverage_totals(hub->coverage) : none;
	bool is_ahead =
		block_figures_combine(&status->stats, block_figures_of(&hub->store.earlier), own,
	                              status->elapsed_us < REPLAY_SECONDS * US_PER_SECOND);
	hub->blocks = is_ahead ? own : none;
	status->blocks_are_old = own.any == 0;
}

static void update_figures(struct hub *hub)
{
	struct status *status = &hub->status;
	struct stats *stats = &status->stats;
	uint64_t now_us = clock_now_us();
	uint64_t age_us = hub_age_us(hub, now_us);
	status->elapsed_us = now_us - hub->budget.start_us;
	status->execs = hub->budget.execs;
	status->valid_is_estimate = hub->store.valid.overflowed;
	stats->last_update = (uint64_t)time(NULL);
	stats->run_time = age_us / US_PER_SECOND;
	stats->run_time_ms = age_us / 1000;
	stats->execs_done = hub_execs(hub);
	stats->execs_per_sec = per_second(stats->execs_done, age_us);
	store_count(&hub->store, stats);
	update_blocks(hub);
	responses_tabulate(&hub->responses, &status->responses);

	uint64_t span_us = status->elapsed_us - hub->speed_since_us;
	if (span_us >= SPEED_WINDOW_US || hub->speed_since_us == 0)
		stats->recent_execs_per_sec =
			per_second(status->execs - hub->speed_since_execs, span_us);
	if (span_us >= SPEED_WINDOW_US) {
		hub->speed_since_us = status->elapsed_us;
		hub->speed_since_execs = status->execs;
	}
}

static void tell_of_caps(struct hub *hub)
{
	const struct valid_log *valid = &hub->store.valid;
	if (valid->state != VALID_LOG_OPEN && !hub->told_of_valid_cap) {
		hub->told_of_valid_cap = true;
		hub_notice(hub,
		           VALID_LOG_NAME " has reached its cap at %s inputs; raise it with %s. "
		                          "queue/ goes on, and so does the count, as an estimate",
		           text_of_count(valid->lines).text,
		           valid->state == VALID_LOG_AT_DISK_CAP ? "--disk-cap" : "--memory-cap");
	}
	if (queue_is_full(&hub->store.queue) && !hub->told_of_queue_cap) {
		hub->told_of_queue_cap = true;
		hub_notice(hub, "queue/ is full at %s inputs; the search goes on",
		           text_of_count(hub->store.queue.names.count).text);
	}
}

static bool summarise_blocks(struct hub *hub, struct error *err)
{
	if (hub->checkpoints_until_summary > 0)
		hub->checkpoints_until_summary--;
	if (hub->checkpoints_until_summary > 0 || hub->blocks.any == 0 ||
	    memcmp(&hub->blocks, &hub->summarised_blocks, sizeof hub->blocks) == 0)
		return true;
	hub->summarised_blocks = hub->blocks;
	hub->checkpoints_until_summary = CHECKPOINTS_PER_SUMMARY;
	return store_summarise_blocks(&hub->store, hub->coverage, err);
}

static void checkpoint(struct hub *hub)
{
	struct error err;
	const struct stats *stats = &hub->status.stats;
	if (!store_checkpoint(&hub->store, stats, hub->command_line, &err) ||
	    !store_plot(&hub->store, stats, &err) || !summarise_blocks(hub, &err) ||
	    !store_responses(&hub->store, &hub->status.responses, &err))
		hub_fail(hub, &err);
	uint64_t seconds = hub->status.elapsed_us / US_PER_SECOND;
	seconds += seconds < EARLY_SECONDS ? 1 : LATE_CHECKPOINT_SECONDS;
	hub->next_checkpoint_us = seconds * US_PER_SECOND;
}

/* With no limit to end it, such a campaign would run all night for nothing. */
static bool is_hopeless(const struct status *status)
{
	return !status->limits.seconds && !status->limits.execs && !status->responses_vary &&
	       status->stats.valid_inputs == 0 &&
	       status->elapsed_us > HOPELESS_AFTER_SECONDS * US_PER_SECOND;
}

void hub_refresh(struct hub *hub, uint64_t now_us)
{
	if (!hub->started)
		return;
	update_figures(hub);
	tell_of_caps(hub);
	if (now_us - hub->budget.start_us >= hub->next_checkpoint_us)
		checkpoint(hub);
	display_update(&hub->display, &hub->status);
	if (is_hopeless(&hub->status))
		budget_stop(&hub->budget, STOP_HOPELESS);
}

void hub_end(struct hub *hub)
{
	update_figures(hub);
	tell_of_caps(hub);
	hub->checkpoints_until_summary = 0;
	checkpoint(hub);
	display_end(&hub->display, &hub->status);
}
