#include "campaign/ui/screen.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

enum {
	LABEL_COLUMNS = 15,
	FIELD_COLUMNS = 39,
	MAX_COLUMNS = 120,
	SHOWN_FINDINGS = 3,
	SHOWN_RESPONSES = 4,
	EXAMPLE_COLUMNS = 14,
	/* With one field to a line, fewer rows than this cannot hold the figures and a diagnosis.
	 */
	NARROW_ROOMY_ROWS = 32,
};

/* Parameters of the terminal's "select graphic rendition". */
#define PLAIN NULL
#define BOLD "1"
#define FAINT "2"
#define HEADING "1;36"
#define GOOD "1;32"
#define WARNING "33"
#define ALARM "1;31"

struct canvas {
	struct buffer *text;
	struct screen_shape shape;
	size_t column;
	size_t row;
};

static void put(struct canvas *canvas, const char *style, const char *words)
{
	if (canvas->row + 1 >= canvas->shape.rows)
		return;
	bool styled = style && canvas->shape.colour;
	if (styled)
		buffer_append_format(canvas->text, "\033[%sm", style);
	for (; *words && canvas->column + 1 < canvas->shape.columns; words++, canvas->column++)
		buffer_append_byte(canvas->text,
		                   text_is_printable((uint8_t)*words) ? (uint8_t)*words : '?');
	if (styled)
		buffer_append_format(canvas->text, "\033[m");
}

static void pad_to(struct canvas *canvas, size_t column)
{
	for (size_t at = canvas->column; at < column; at++)
		put(canvas, PLAIN, " ");
}

static void end_line(struct canvas *canvas)
{
	if (canvas->row + 1 >= canvas->shape.rows)
		return;
	buffer_append_byte(canvas->text, '\n');
	canvas->row++;
	canvas->column = 0;
}

static bool is_narrow(const struct canvas *canvas)
{
	return canvas->shape.columns <= 2 * FIELD_COLUMNS;
}

/* Fields go two to a line, or one where the terminal is narrow. */
__attribute__((format(printf, 4, 5))) static void
put_field(struct canvas *canvas, const char *label, const char *style, const char *format, ...)
{
	char value[FIELD_COLUMNS - LABEL_COLUMNS + 1];
	va_list args;
	va_start(args, format);
	vsnprintf(value, sizeof value, format, args);
	va_end(args);

	size_t start = canvas->column ? FIELD_COLUMNS : 0;
	pad_to(canvas, start + 2);
	put(canvas, FAINT, label);
	pad_to(canvas, start + LABEL_COLUMNS);
	put(canvas, style, value);
	if (start > 0 || is_narrow(canvas))
		end_line(canvas);
}

static void put_setup(struct canvas *canvas, const struct status *status)
{
	const struct stats *stats = &status->stats;
	const char *style = stats->step_downs ? WARNING : PLAIN;
	uint64_t left;
	if (stats->workers > 1)
		put_field(canvas, "executor", style, "%s, %s workers", stats->target_mode,
		          text_of_count(stats->workers).text);
	else
		put_field(canvas, "executor", style, "%s", stats->target_mode);
	put_field(canvas, "run time", PLAIN, "%s", text_of_duration(stats->run_time).text);
	put_field(canvas, "adapter", PLAIN, "%s", stats->adapter);
	put_field(canvas, "time left", PLAIN, "%s",
	          status_seconds_left(status, &left) ? text_of_duration(left).text
	                                             : "until Ctrl-C");
	put_field(canvas, "speed", BOLD, "%s runs/s",
	          text_of_count((uint64_t)stats->recent_execs_per_sec).text);
	put_field(canvas, "runs", PLAIN, "%s", text_of_count(stats->execs_done).text);
	put_field(canvas, "stability", stats_stability(stats) < 90 ? WARNING : PLAIN,
	          "%.1f%% of %s", stats_stability(stats), text_of_count(stats->samples).text);
	put_field(canvas, "time-out", PLAIN, "%s ms", text_of_count(stats->exec_timeout).text);
}

static void put_finds(struct canvas *canvas, const char *label, uint64_t saved, uint64_t runs)
{
	if (runs)
		put_field(canvas, label, saved ? ALARM : PLAIN, "%s (%s run%s)",
		          text_of_count(saved).text, text_of_count(runs).text,
		          runs == 1 ? "" : "s");
	else
		put_field(canvas, label, saved ? ALARM : PLAIN, "%s", text_of_count(saved).text);
}

static void put_blocks(struct canvas *canvas, const struct stats *stats)
{
	put_field(canvas, "valid blocks", stats->blocks_valid ? GOOD : WARNING, "%s",
	          text_of_count(stats->blocks_valid).text);
	put_field(canvas, "any blocks", PLAIN, "%s", text_of_count(stats->blocks_any).text);
	put_field(canvas, "total blocks", PLAIN, "%s (%.1f%% hit)",
	          text_of_count(stats->blocks_total).text, stats_block_share(stats));
	put_field(canvas, "rejected", PLAIN, "%s kept", text_of_count(stats->rejected_count).text);
}

static void put_results(struct canvas *canvas, const struct status *status)
{
	const struct stats *stats = &status->stats;
	uint64_t since_find = stats->last_update - size_min(stats->last_find, stats->last_update);
	put_field(canvas, "valid inputs", stats->valid_inputs ? GOOD : WARNING, "%s%s",
	          status->valid_is_estimate ? "about " : "",
	          text_of_count(stats->valid_inputs).text);
	put_field(canvas, "queue", PLAIN, "%s", text_of_count(stats->corpus_count).text);
	put_field(canvas, "tokens", PLAIN, "%s", text_of_count(stats->tokens).text);
	put_field(canvas, "last queued", PLAIN, "%s%s",
	          stats->last_find ? text_of_duration(since_find).text : "never",
	          stats->last_find ? " ago" : "");
	put_finds(canvas, "crashes", stats->saved_crashes, stats->total_crashes);
	put_finds(canvas, "hangs", stats->saved_hangs, stats->total_timeouts);
	if (status_has_blocks(status))
		put_blocks(canvas, stats);
}

static void put_heading(struct canvas *canvas, const char *heading)
{
	put(canvas, HEADING, heading);
	end_line(canvas);
}

static void put_recent(struct canvas *canvas, const char *heading, const char *style,
                       const struct recent_lines *recent, size_t most)
{
	if (recent->total)
		put_heading(canvas, heading);
	const char *line;
	for (size_t age = 0; age < most && (line = recent_lines_at(recent, age)); age++) {
		pad_to(canvas, 2);
		put(canvas, style, line);
		end_line(canvas);
	}
}

static void put_tokens(struct canvas *canvas, const struct recent_lines *tokens)
{
	if (tokens->total == 0)
		return;
	put_heading(canvas, "Newest tokens");
	const char *token;
	for (size_t age = 0; (token = recent_lines_at(tokens, age)); age++) {
		pad_to(canvas, canvas->column + 2);
		put(canvas, PLAIN, token);
	}
	end_line(canvas);
}

/* Keeps the end, where a message has its point, at the cost of the middle. */
static void put_fitted(struct canvas *canvas, const char *style, const char *words)
{
	size_t room =
		canvas->shape.columns - 1 - size_min(canvas->column, canvas->shape.columns - 1);
	size_t size = strlen(words);
	if (size > room && room > 2 * strlen("...")) {
		char start[MAX_COLUMNS];
		snprintf(start, sizeof start, "%.*s...", (int)(room / 4), words);
		put(canvas, style, start);
		words += size - (room - strlen(start));
	}
	put(canvas, style, words);
}

static void put_responses(struct canvas *canvas, const struct response_table *table)
{
	if (table->count == 0)
		return;
	put(canvas, HEADING, "What the target said");
	put(canvas, FAINT, "  inputs, status, example; * the furthest");
	end_line(canvas);
	for (size_t i = 0; i < size_min(table->count, SHOWN_RESPONSES); i++) {
		const struct response_row *row = &table->rows[i];
		const char *status = strncmp(row->ending, "exit ", strlen("exit ")) == 0
		                             ? strrchr(row->ending, ' ') + 1
		                             : "-";
		const char *words = row->words[0]    ? row->words
		                    : *status == '-' ? row->ending
		                                     : "(no output)";
		bool is_cut = strlen(row->example) > EXAMPLE_COLUMNS - 2;
		char start[MAX_COLUMNS];
		snprintf(start, sizeof start, "%c %11s %3s  `%.*s%s", row->is_furthest ? '*' : ' ',
		         text_of_count(row->count).text, status, EXAMPLE_COLUMNS - (is_cut ? 4 : 2),
		         row->example, is_cut ? "..." : "`");
		put(canvas, row->is_furthest ? BOLD : PLAIN, start);
		pad_to(canvas, (size_t)(strchr(start, '`') - start) + EXAMPLE_COLUMNS + 1);
		put_fitted(canvas, row->is_furthest ? BOLD : PLAIN, words);
		end_line(canvas);
	}
}

static void put_diagnosis(struct canvas *canvas, const struct status *status)
{
	struct buffer why = { 0 };
	struct buffer wrapped = { 0 };
	if (!status_is_patient(status) && status_diagnose(status, &why)) {
		put_heading(canvas, "Nothing is being found");
		text_append_wrapped(&wrapped, buffer_string(&why), 0, canvas->shape.columns - 3);
		buffer_string(&wrapped);
		for (char *rest = (char *)wrapped.data; rest && *rest;) {
			pad_to(canvas, 2);
			put(canvas, WARNING, strsep(&rest, "\n"));
			end_line(canvas);
		}
	}
	buffer_finish(&why);
	buffer_finish(&wrapped);
}

size_t screen_print(const struct status *status, struct screen_shape shape, struct buffer *text)
{
	struct canvas canvas = { .text = text, .shape = shape };
	canvas.shape.columns = size_min(shape.columns, MAX_COLUMNS);
	end_line(&canvas);
	put(&canvas, HEADING, "bfuzz " BFUZZ_VERSION " on ");
	put(&canvas, HEADING, status->stats.banner);
	put(&canvas, FAINT, "  ");
	put(&canvas, FAINT, status->folder);
	end_line(&canvas);
	bool is_cramped = is_narrow(&canvas) && shape.rows < NARROW_ROOMY_ROWS;
	if (!is_cramped)
		put_setup(&canvas, status);
	/* Figures that are all zero must not push out the advice. */
	bool leads_with_diagnosis = is_cramped && status->stats.valid_inputs == 0;
	if (leads_with_diagnosis)
		put_diagnosis(&canvas, status);
	put_results(&canvas, status);
	if (!leads_with_diagnosis)
		put_diagnosis(&canvas, status);
	put_recent(&canvas, "Findings", ALARM, &status->findings, SHOWN_FINDINGS);
	put_responses(&canvas, &status->responses);
	if (is_cramped) {
		put_heading(&canvas, "Running");
		put_setup(&canvas, status);
	}
	put_tokens(&canvas, &status->tokens);
	put_recent(&canvas, "Newest inputs", PLAIN, &status->inputs, STATUS_RECENT);
	return canvas.row;
}
