#include "campaign/ui/display.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "campaign/ui/screen.h"

enum {
	SCREEN_EVERY_US = 200 * 1000,
	MIN_COLUMNS = 40,
	MIN_ROWS = 10,
	MAX_SECONDS_BETWEEN_LINES = 60,
};

void display_init(struct display *display, bool allow_screen)
{
	const char *terminal = getenv("TERM");
	const char *no_colour = getenv("NO_COLOR");
	*display = (struct display){
		.live = allow_screen && isatty(STDERR_FILENO) && terminal &&
		        strcmp(terminal, "dumb") != 0,
		.colour = !no_colour || !*no_colour,
	};
}

/* A closed or full standard error must not end a campaign. */
static void emit(struct buffer *text)
{
	file_write_all(STDERR_FILENO, buffer_view(text));
	buffer_finish(text);
}

/* The screen is drawn in place, below what was printed before it. It changes none of the
 * terminal's modes, so a kill leaves nothing to restore. */
static void erase_screen(struct display *display, struct buffer *text)
{
	if (display->screen_rows)
		buffer_append_format(text, "\r\033[%zuA\033[J", display->screen_rows);
	display->screen_rows = 0;
}

/* False if the terminal is too small, or belongs to another job for now. */
static bool draw_screen(struct display *display, const struct status *status)
{
	struct winsize size = { 0 };
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	struct screen_shape shape = { size.ws_col ? size.ws_col : 80,
		                      size.ws_row ? size.ws_row : 24, display->colour };
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	if (shape.columns < MIN_COLUMNS || shape.rows < MIN_ROWS ||
	    (foreground >= 0 && foreground != getpgrp())) {
		display->screen_rows = 0;
		return false;
	}
	struct buffer text = { 0 };
	erase_screen(display, &text);
	display->screen_rows = screen_print(status, shape, &text);
	emit(&text);
	return true;
}

void display_notice(struct display *display, const char *line)
{
	struct buffer text = { 0 };
	erase_screen(display, &text);
	text_append_message(&text, line);
	emit(&text);
}

static void print_line(const struct status *status)
{
	const struct stats *stats = &status->stats;
	struct buffer text = { 0 };
	buffer_append_format(
		&text, "[%s] %s runs (%s/s), %s%s valid, %s queued, %s tokens",
		text_of_duration(stats->run_time).text, text_of_count(stats->execs_done).text,
		text_of_count((uint64_t)stats->recent_execs_per_sec).text,
		status->valid_is_estimate ? "about " : "", text_of_count(stats->valid_inputs).text,
		text_of_count(stats->corpus_count).text, text_of_count(stats->tokens).text);
	if (status_has_blocks(status))
		buffer_append_format(&text, ", %s rejected kept, blocks: %s valid, %s any, of %s",
		                     text_of_count(stats->rejected_count).text,
		                     text_of_count(stats->blocks_valid).text,
		                     text_of_count(stats->blocks_any).text,
		                     text_of_count(stats->blocks_total).text);
	if (stats->saved_crashes || stats->saved_hangs)
		buffer_append_format(&text, ", crashes: %s, hangs: %s",
		                     text_of_count(stats->saved_crashes).text,
		                     text_of_count(stats->saved_hangs).text);
	const char *newest = recent_lines_at(&status->inputs, 0);
	if (newest)
		buffer_append_format(&text, "; newest: %.60s", newest);
	buffer_append_byte(&text, '\n');
	emit(&text);
}

static void print_diagnosis(struct display *display, const struct status *status)
{
	/* What the target says may become clear only after the first diagnosis. */
	uint64_t advice = bytes_hash(bytes_of_string(status->responses.advice), 0);
	if (status_is_patient(status) ||
	    (status->elapsed_us < display->next_diagnosis_us && advice == display->last_advice))
		return;
	struct buffer text = { 0 };
	buffer_append_format(&text, "nothing is being found: ");
	if (status_diagnose(status, &text)) {
		display_notice(display, buffer_string(&text));
		display->last_advice = advice;
		display->next_diagnosis_us = status->elapsed_us * 10;
	}
	buffer_finish(&text);
}

void display_update(struct display *display, const struct status *status)
{
	if (status->elapsed_us < display->next_us)
		return;
	display->next_us = status->elapsed_us + SCREEN_EVERY_US;
	if ((display->live && draw_screen(display, status)) || status->elapsed_us < US_PER_SECOND)
		return;
	/* A line a second at first, and then ever fewer, so that a night's log stays short. */
	uint64_t seconds = status->elapsed_us / US_PER_SECOND;
	seconds += size_min(1 + seconds / 10, MAX_SECONDS_BETWEEN_LINES);
	display->next_us = seconds * US_PER_SECOND;
	print_line(status);
	print_diagnosis(display, status);
}

void display_end(struct display *display, const struct status *status)
{
	if (!display->live || !draw_screen(display, status))
		print_line(status);
	display->screen_rows = 0;
}
