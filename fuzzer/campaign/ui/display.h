/* display.h: show a campaign's progress on standard error: a live screen on a terminal, and plain
 * lines anywhere else. */
#pragma once
#include "campaign/ui/status.h"

/* All zeros shows plain lines. */
struct display {
	bool live;
	bool colour;
	size_t screen_rows; /* how much of the terminal the last screen took */
	uint64_t next_us;
	uint64_t next_diagnosis_us;
	uint64_t last_advice; /* a hash of what came with the last diagnosis */
};

/* Chooses the live screen if it is allowed and the terminal can show it. */
void display_init(struct display *display, bool allow_screen);

/* Prints a line that stays. Bytes that a terminal would act on are replaced. */
void display_notice(struct display *display, const char *line);

/* Shows the status, if it is time to. */
void display_update(struct display *display, const struct status *status);

/* Shows the status a last time, and leaves the cursor below it. */
void display_end(struct display *display, const struct status *status);
