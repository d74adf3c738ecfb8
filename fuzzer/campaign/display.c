#include "campaign/display.h"

#include <unistd.h>

#include "base/file.h"
#include "campaign/text.h"

enum {
	FIRST_DIAGNOSIS_SECONDS = 4,
	MAX_SECONDS_BETWEEN_LINES = 60,
};

void display_init(struct display *display, bool allow_screen)
{
	(void)allow_screen;
	*display = (struct display){ 0 };
}

/* A closed or full standard error must not end a campaign. */
static void emit(struct buffer *text)
{
	file_write_all(STDERR_FILENO, buffer_view(text));
	buffer_finish(text);
}

void display_notice(struct display *display, const char *line)
{
	(void)display;
	struct buffer text = { 0 };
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
	if (status->elapsed_us < FIRST_DIAGNOSIS_SECONDS * US_PER_SECOND ||
	    status->elapsed_us < display->next_diagnosis_us)
		return;
	struct buffer text = { 0 };
	buffer_append_format(&text, "nothing is being found: ");
	if (status_diagnose(status, &text)) {
		display_notice(display, buffer_string(&text));
		display->next_diagnosis_us = status->elapsed_us * 10;
	}
	buffer_finish(&text);
}

void display_update(struct display *display, const struct status *status)
{
	if (status->elapsed_us < size_max(display->next_us, US_PER_SECOND))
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
	(void)display;
	print_line(status);
}
