/* hub.h: what the workers of a campaign share: the budget, the folder, the figures, the display. */
#pragma once
#include <pthread.h>

#include "campaign/responses.h"
#include "campaign/store/block_figures.h"
#include "campaign/store/store.h"
#include "campaign/ui/display.h"

/* The budget and valid_log_admit need no lock. Everything else, the functions below included, is
 * used only between hub_lock and hub_unlock once there are threads. It must not be moved. */
struct hub {
	pthread_mutex_t mutex;
	struct budget budget;
	struct store store;
	struct coverage *coverage; /* NULL for a black box */
	struct responses responses;
	struct status status;
	struct display display;
	const char *command_line;
	bool started;            /* the store is open and the status describes it */
	bool has_resumed_triage; /* one worker does */
	bool failed;
	struct error error;
	bool told_of_valid_cap;
	bool told_of_queue_cap;
	uint64_t next_checkpoint_us;
	/* This run's own counts, once they have caught up with an earlier run's; else all zeros. */
	struct block_counts blocks;
	struct block_counts summarised_blocks;
	unsigned checkpoints_until_summary;
	uint64_t speed_since_us;
	uint64_t speed_since_execs;
};

void hub_init(struct hub *hub, struct limits limits, const char *command_line, bool allow_screen);
void hub_finish(struct hub *hub);

/* Takes up the figures where the store's last run left them. Call it once the store is open. */
void hub_start(struct hub *hub);

/* The lock may be taken again by its holder. */
void hub_lock(struct hub *hub);
void hub_unlock(struct hub *hub);

/* These two take the lock themselves. The first failure is kept, and ends the work. */
__attribute__((format(printf, 2, 3))) void hub_notice(struct hub *hub, const char *format, ...);
void hub_fail(struct hub *hub, const struct error *cause);

/* The campaign's age and runs so far, over all the times that it was resumed. Need no lock. */
uint64_t hub_age_us(const struct hub *hub, uint64_t now_us);
uint64_t hub_execs(const struct hub *hub);

/* Appends both as fields of a file's name, in the manner of AFL++. Needs no lock. */
void hub_append_name_fields(const struct hub *hub, struct buffer *fields);

/* Brings the figures up to date, and shows and saves them when that is due. */
void hub_refresh(struct hub *hub, uint64_t now_us);

/* Saves and shows them a last time. */
void hub_end(struct hub *hub);
